#include "suite/check/baseline.h"

#include "common/base/alloc.h"
#include "common/base/json_scan.h"
#include "common/base/watchdog.h"
#include "common/stats/median.h"
#include "suite/check/host_list.h"

#include <errno.h>
#include <math.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>

/* No real test comes near these values, and anything below them is safe to convert to a float or an int. */
#define MAX_RESULT 1e12
#define MAX_RAIL 1e6

void cb_baseline_free(struct cb_baseline *baseline)
{
    cb_hosts_free(&baseline->ends);
    free(baseline->speeds);
    *baseline = (struct cb_baseline){0};
}

/* Returns a node's speeds on a rail, and adds them as unknown if the node is new. The pointer lasts until the
 * next call. */
static struct cb_baseline_end *end_of(struct cb_baseline *baseline, int rail, const char *node)
{
    char key[CB_MAX_HOST] = "";
    cb_text_append(key, sizeof key, "%d %s", rail, node);
    int known = baseline->ends.count, number = cb_hosts_number(&baseline->ends, key);
    if (number == known) {
        baseline->speeds = cb_room_for_one_more(baseline->speeds, known, sizeof *baseline->speeds);
        baseline->speeds[number] = (struct cb_baseline_end){0};
    }
    return &baseline->speeds[number];
}

static bool is_impossible(double result)
{
    return result < 0 || result >= MAX_RESULT;
}

/* Returns false if the record is damaged. A result that was not measured is NaN, which fmaxf ignores. */
static bool add_test(struct cb_baseline *baseline, const char *line)
{
    double rail = cb_json_find_number(line, "rail"), latency_us = cb_json_find_number(line, "latency_us");
    double sent[] = {cb_json_find_number(line, "a_to_b_mb_per_s"),
                     cb_json_find_number(line, "b_to_a_mb_per_s")};
    if (is_impossible(sent[0]) || is_impossible(sent[1]) || is_impossible(latency_us) ||
        is_impossible(1 / latency_us) || (isnan(sent[0]) && isnan(sent[1]) && isnan(latency_us)))
        return false;
    for (int side = 0; side < 2; side++) {
        char node[CB_MAX_HOST];
        if (!cb_json_find_text(line, side ? "host_b" : "host_a", node, sizeof node))
            return false;
        struct cb_baseline_end *end = end_of(baseline, rail > 0 && rail < MAX_RAIL ? (int)rail : 0, node);
        end->send_mb_per_s = fmaxf(end->send_mb_per_s, (float)sent[side]);
        end->receive_mb_per_s = fmaxf(end->receive_mb_per_s, (float)sent[1 - side]);
        end->inverse_latency = fmaxf(end->inverse_latency, (float)(1 / latency_us));
    }
    return true;
}

/* A check of the file, and its first damaged line or 0. Damage matters only in the check that is used. */
struct check {
    struct cb_baseline speeds;
    long damaged_line;
};

struct reading {
    struct check current, last_passed;
    long line_number;
    int checks, failed, unconfirmed;
};

static void begin_check(struct reading *reading, const char *line)
{
    struct cb_baseline *speeds = &reading->current.speeds;
    cb_baseline_free(speeds);
    reading->current.damaged_line = 0;
    reading->checks++;
    cb_json_find_text(line, "run_id", speeds->run_id, sizeof speeds->run_id);
    cb_json_find_text(line, "date", speeds->date, sizeof speeds->date);
    cb_text_one_line(speeds->date);
}

static bool has_text(const char *line, const char *key, const char *expected)
{
    char text[64];
    return cb_json_find_text(line, key, text, sizeof text) && strcmp(text, expected) == 0;
}

static void take_verdict(struct reading *reading, const char *line)
{
    reading->failed += has_text(line, "result", "fail");
    reading->unconfirmed += has_text(line, "result", "unconfirmed");
    if (!has_text(line, "result", "pass") ||
        (reading->current.speeds.ends.count == 0 && !reading->current.damaged_line))
        return;
    cb_baseline_free(&reading->last_passed.speeds);
    reading->last_passed = reading->current;
    reading->current = (struct check){0};
}

/* The file may hold the records of other programs too. */
static void take_line(struct reading *reading, const char *line)
{
    struct check *current = &reading->current;
    char type[32];
    if (!cb_json_find_text(line, "type", type, sizeof type))
        return;
    if (strcmp(type, "run") == 0 && has_text(line, "program", "cb_check"))
        begin_check(reading, line);
    if (!has_text(line, "run_id", current->speeds.run_id))
        return;
    if (strcmp(type, "verdict") == 0)
        take_verdict(reading, line);
    else if (cb_text_lists("pair retest rail_pair rail_retest", type) && !current->damaged_line &&
             !add_test(&current->speeds, line))
        current->damaged_line = reading->line_number;
}

static void read_lines(struct reading *reading, FILE *file)
{
    char *line = NULL;
    for (size_t capacity = 0; getline(&line, &capacity, file) > 0; cb_watchdog_feed()) {
        const char *after_byte_order_mark = cb_text_after(line, "\xEF\xBB\xBF");
        reading->line_number++;
        take_line(reading, after_byte_order_mark ? after_byte_order_mark : line);
    }
    free(line);
    cb_baseline_free(&reading->current.speeds);
}

bool cb_baseline_read(struct cb_baseline *baseline, const char *path, struct cb_error *error)
{
    cb_watchdog_doing("reading the baseline");
    struct stat about;
    if (stat(path, &about) == 0 && !S_ISREG(about.st_mode))
        return cb_fail(error, "--baseline '%.300s' is not a plain file", path);
    FILE *file = fopen(path, "r");
    if (!file)
        return cb_fail(error, "--baseline: cannot open '%.300s': %s", path, strerror(errno));
    struct reading reading = {0};
    read_lines(&reading, file);
    fclose(file);
    *baseline = reading.last_passed.speeds;

    if (reading.last_passed.damaged_line)
        return cb_fail(error, "--baseline '%.300s': line %ld is a damaged test record", path,
                       reading.last_passed.damaged_line);
    if (reading.checks == 0)
        return cb_fail(error,
                       "--baseline '%.300s' holds no finished check. It takes what cb_check --json wrote: "
                       "UTF-8, a record on each line",
                       path);
    return baseline->ends.count > 0 ||
           cb_fail(
               error,
               "--baseline '%.300s' holds no check that passed (%d failed, %d unconfirmed, %d unfinished), "
               "and no other can be the baseline. Leave --baseline out until a check passes",
               path, reading.failed, reading.unconfirmed,
               reading.checks - reading.failed - reading.unconfirmed);
}

/* A node's bandwidth is that of its slower direction. */
static float speed_of(const struct cb_baseline_end *end, enum cb_measure measure)
{
    return measure == CB_BY_LATENCY ? end->inverse_latency : fminf(end->send_mb_per_s, end->receive_mb_per_s);
}

static bool is_known(const struct cb_baseline_end *end)
{
    return speed_of(end, CB_BY_BANDWIDTH) > 0 || speed_of(end, CB_BY_LATENCY) > 0;
}

/* Returns 0 if the baseline lacks the rail. */
static float median_speed(const struct cb_baseline *baseline, int rail, enum cb_measure measure)
{
    double *speeds = cb_alloc(baseline->ends.count, sizeof *speeds);
    int count = 0;
    for (int i = 0; i < baseline->ends.count; i++)
        if (strtol(baseline->ends.names[i], NULL, 10) == rail && speed_of(&baseline->speeds[i], measure) > 0)
            speeds[count++] = speed_of(&baseline->speeds[i], measure);
    float median = count > 0 ? (float)cb_median(speeds, count) : 0;
    free(speeds);
    return median;
}

/* A check that was launched without Slurm, or by an earlier release, lists host names. */
static struct cb_baseline_end find_node(struct cb_baseline *baseline, const struct cb_placement *placement,
                                        int rail, int node)
{
    char aliases[CB_NODE_ALIASES][CB_MAX_HOST];
    cb_node_aliases(placement, node, aliases);
    struct cb_baseline_end end = {0};
    for (int i = 0; i < CB_NODE_ALIASES && !is_known(&end); i++)
        end = *end_of(baseline, rail, aliases[i]);
    return end;
}

int cb_baseline_for(struct cb_baseline *baseline, const struct cb_placement *placement, int rail,
                    struct cb_earlier *earlier)
{
    *earlier = (struct cb_earlier){.nodes = cb_alloc(placement->nodes, sizeof *earlier->nodes)};
    earlier->usual[CB_BY_BANDWIDTH] = median_speed(baseline, rail, CB_BY_BANDWIDTH);
    earlier->usual[CB_BY_LATENCY] = median_speed(baseline, rail, CB_BY_LATENCY);
    int known = 0;
    for (int node = 0; node < placement->nodes; node++) {
        struct cb_baseline_end end = find_node(baseline, placement, rail, node);
        earlier->nodes[node][CB_BY_BANDWIDTH] = speed_of(&end, CB_BY_BANDWIDTH);
        earlier->nodes[node][CB_BY_LATENCY] = speed_of(&end, CB_BY_LATENCY);
        known += is_known(&end);
    }
    return known;
}
