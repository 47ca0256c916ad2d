#include "suite/check/stored.h"

#include "common/base/alloc.h"
#include "common/base/json_scan.h"
#include "common/base/watchdog.h"

#include <errno.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

/* No real test comes near these values, and anything below them is safe to convert to a float or an int. */
#define MAX_RESULT 1e12
#define MAX_RAIL 1024

static void free_node(struct cb_stored_node *node)
{
    for (int aspect = 0; aspect < CB_ASPECTS; aspect++)
        free(node->facts[aspect]);
    free(node->damage);
    free(node->speeds);
}

void cb_stored_free(struct cb_stored_nodes *stored)
{
    for (int i = 0; i < stored->names.count; i++)
        free_node(&stored->node[i]);
    free(stored->node);
    cb_hosts_free(&stored->names);
    *stored = (struct cb_stored_nodes){0};
}

const struct cb_stored_node *cb_stored_find(const struct cb_stored_nodes *stored, const char *name)
{
    int number = cb_hosts_find(&stored->names, name);
    return number < 0 ? NULL : &stored->node[number];
}

/* Adds the node if it is new. The pointer lasts until the next call. */
static struct cb_stored_node *node_named(struct cb_stored_nodes *stored, const char *name)
{
    int known = stored->names.count, number = cb_hosts_number(&stored->names, name);
    if (number == known) {
        stored->node = cb_room_for_one_more(stored->node, known, sizeof *stored->node);
        stored->node[number] = (struct cb_stored_node){0};
    }
    return &stored->node[number];
}

struct reading {
    struct cb_stored_nodes *stored;
    const struct cb_hosts *wanted;
    bool with_speeds;
    const char *path;
    long line_number;

    /* The check that is being read */
    char run_id[40], date[CB_MAX_DATE];
    bool matters; /* it may be the newest of a wanted node */
    long damaged_line;
    struct cb_stored_nodes nodes;
};

static bool is_impossible(double result)
{
    return result < 0 || result >= MAX_RESULT;
}

static struct cb_stored_speeds *speeds_on(struct cb_stored_node *node, int rail)
{
    if (rail >= node->rails)
        node->speeds = cb_resize(node->speeds, rail + 1, sizeof *node->speeds);
    while (node->rails <= rail)
        node->speeds[node->rails++] = (struct cb_stored_speeds){0};
    return &node->speeds[rail];
}

/* Returns false if the record is damaged. A result that was not measured is NaN, which fmaxf ignores. */
static bool add_test(struct cb_stored_nodes *nodes, const char *line)
{
    double rail = cb_json_find_number(line, "rail"), latency_us = cb_json_find_number(line, "latency_us");
    double sent[] = {cb_json_find_number(line, "a_to_b_mb_per_s"),
                     cb_json_find_number(line, "b_to_a_mb_per_s")};
    bool damaged = is_impossible(sent[0]) || is_impossible(sent[1]) || is_impossible(latency_us) ||
                   is_impossible(1 / latency_us) || (isnan(sent[0]) && isnan(sent[1]) && isnan(latency_us));
    for (int side = 0; side < 2; side++) {
        char name[CB_MAX_HOST];
        if (!cb_json_find_text(line, side ? "host_b" : "host_a", name, sizeof name))
            return false;
        struct cb_stored_speeds *best =
            speeds_on(node_named(nodes, name), rail > 0 && rail < MAX_RAIL ? (int)rail : 0);
        if (damaged)
            continue;
        best->send_mb_per_s = fmaxf(best->send_mb_per_s, (float)sent[side]);
        best->receive_mb_per_s = fmaxf(best->receive_mb_per_s, (float)sent[1 - side]);
        best->inverse_latency = fmaxf(best->inverse_latency, (float)(1 / latency_us));
    }
    return !damaged;
}

static void add_inventory(struct cb_stored_nodes *nodes, const char *line)
{
    char text[CB_MAX_ASPECT];
    if (!cb_json_find_text(line, "host", text, sizeof text))
        return;
    struct cb_stored_node *node = node_named(nodes, text);
    for (int aspect = 0; aspect < CB_ASPECTS; aspect++) {
        if (node->facts[aspect] || !cb_json_find_text(line, cb_aspect_names[aspect], text, sizeof text))
            continue;
        cb_text_one_line(text);
        node->facts[aspect] = cb_copy_of_text(text);
    }
}

/* Of two checks with one date, the later in the file counts. */
static bool would_replace(const struct reading *reading, const char *name)
{
    const struct cb_stored_node *known = cb_stored_find(reading->stored, name);
    return (!reading->wanted || cb_hosts_find(reading->wanted, name) >= 0) &&
           (!known || strcmp(reading->date, known->date) >= 0);
}

static void note_host(const char *name, void *context)
{
    struct reading *reading = context;
    reading->matters |= would_replace(reading, name);
}

static void begin_check(struct reading *reading, const char *line)
{
    cb_stored_free(&reading->nodes);
    reading->damaged_line = 0;
    reading->stored->checks++;
    cb_json_find_text(line, "run_id", reading->run_id, sizeof reading->run_id);
    cb_json_find_text(line, "date", reading->date, sizeof reading->date);
    cb_text_one_line(reading->date);
    reading->matters = false;
    if (!cb_json_each_text(line, "hosts", note_host, reading))
        reading->matters = true;
}

/* Moves a node that passed from the present check to the store. */
static void keep_node(const char *name, void *context)
{
    struct reading *reading = context;
    int number = cb_hosts_find(&reading->nodes.names, name);
    if (number < 0 || !would_replace(reading, name))
        return;
    struct cb_stored_node *from = &reading->nodes.node[number], *to = node_named(reading->stored, name);
    free_node(to);
    *to = *from;
    *from = (struct cb_stored_node){0};
    memcpy(to->date, reading->date, sizeof to->date);
    if (reading->damaged_line) {
        char place[400];
        snprintf(place, sizeof place, "'%.300s': line %ld", reading->path, reading->damaged_line);
        to->damage = cb_copy_of_text(place);
    }
}

static bool has_text(const char *line, const char *key, const char *expected)
{
    char text[64];
    return cb_json_find_text(line, key, text, sizeof text) && strcmp(text, expected) == 0;
}

/* In the files of earlier releases, a verdict does not list the nodes that passed. */
static void take_verdict(struct reading *reading, const char *line)
{
    reading->stored->failed += has_text(line, "result", "fail");
    reading->stored->unconfirmed += has_text(line, "result", "unconfirmed");
    if (!cb_json_each_text(line, "passed_hosts", keep_node, reading) && has_text(line, "result", "pass"))
        for (int i = 0; i < reading->nodes.names.count; i++)
            keep_node(reading->nodes.names.names[i], reading);
    cb_stored_free(&reading->nodes);
}

static void take_line(struct reading *reading, const char *line)
{
    char type[32];
    if (!cb_json_find_text(line, "type", type, sizeof type))
        return;
    if (strcmp(type, "run") == 0 && has_text(line, "program", "cb_check"))
        begin_check(reading, line);
    if (!reading->matters || !has_text(line, "run_id", reading->run_id))
        return;
    if (strcmp(type, "verdict") == 0)
        take_verdict(reading, line);
    else if (strcmp(type, "node") == 0)
        add_inventory(&reading->nodes, line);
    else if (reading->with_speeds && cb_text_lists("pair retest rail_pair rail_retest", type) &&
             !add_test(&reading->nodes, line) && !reading->damaged_line)
        reading->damaged_line = reading->line_number;
}

bool cb_stored_read(struct cb_stored_nodes *stored, const char *path, const struct cb_hosts *wanted,
                    bool with_speeds, struct cb_error *error)
{
    FILE *file = fopen(path, "r");
    if (!file)
        return cb_fail(error, "--baseline: cannot open '%.300s': %s", path, strerror(errno));
    struct reading reading = {stored, wanted, with_speeds, .path = path};
    char *line = NULL;
    for (size_t capacity = 0; getline(&line, &capacity, file) > 0; cb_watchdog_feed()) {
        const char *after_byte_order_mark = cb_text_after(line, "\xEF\xBB\xBF");
        reading.line_number++;
        take_line(&reading, after_byte_order_mark ? after_byte_order_mark : line);
    }
    bool ok = !ferror(file) || cb_fail(error, "--baseline: cannot read '%.300s': %s", path, strerror(errno));
    free(line);
    fclose(file);
    cb_stored_free(&reading.nodes);
    return ok;
}
