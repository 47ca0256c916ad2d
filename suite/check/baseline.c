#include "suite/check/baseline.h"

#include "common/base/alloc.h"
#include "common/base/json_scan.h"
#include "common/base/watchdog.h"
#include "suite/check/quantiles.h"

#include <errno.h>
#include <math.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>

void cb_baseline_free(struct cb_baseline *baseline)
{
    cb_hosts_free(&baseline->ends);
    free(baseline->speeds);
    *baseline = (struct cb_baseline){0};
}

/* Adds it if it is new. */
static int end_number(struct cb_baseline *baseline, int rail, const char *host)
{
    char key[CB_MAX_HOST] = "";
    cb_text_append(key, sizeof key, "%d %s", rail, host);
    int known = baseline->ends.count, number = cb_hosts_number(&baseline->ends, key);
    if (number == known) {
        baseline->speeds = cb_room_for_one_more(baseline->speeds, known, sizeof *baseline->speeds);
        memset(baseline->speeds[number], 0, sizeof *baseline->speeds);
    }
    return number;
}

static bool add_test(struct cb_baseline *baseline, const char *line)
{
    double rail = cb_json_find_number(line, "rail"), latency_us = cb_json_find_number(line, "latency_us");
    double mb_per_s[] = {cb_json_find_number(line, "a_to_b_mb_per_s"),
                         cb_json_find_number(line, "b_to_a_mb_per_s")};
    for (int end = 0; end < 2; end++) {
        char host[CB_MAX_HOST];
        if (!cb_json_find_text(line, end ? "host_b" : "host_a", host, sizeof host) ||
            !(latency_us > 0 && latency_us < 1e12 && mb_per_s[end] >= 0 && mb_per_s[end] < 1e12))
            return false;
        int number = end_number(baseline, rail > 0 && rail < 1e6 ? (int)rail : 0, host);
        float(*speeds)[2] = baseline->speeds[number];
        for (int way = 0; way < 2; way++) {
            speeds[CB_BY_BANDWIDTH][way] = fmaxf(speeds[CB_BY_BANDWIDTH][way], (float)mb_per_s[end ^ way]);
            speeds[CB_BY_LATENCY][way] = fmaxf(speeds[CB_BY_LATENCY][way], (float)(1 / latency_us));
        }
    }
    return true;
}

/* A check replaces the baseline when its verdict comes. False for a damaged line of the current check. */
static bool take_line(struct cb_baseline *baseline, struct cb_baseline *current, const char *line)
{
    char type[32], run_id[sizeof current->run_id], program[32];
    if (!cb_json_find_text(line, "type", type, sizeof type) ||
        !cb_json_find_text(line, "run_id", run_id, sizeof run_id))
        return true;
    if (strcmp(type, "run") == 0 && cb_json_find_text(line, "program", program, sizeof program) &&
        strcmp(program, "cb_check") == 0) {
        cb_baseline_free(current);
        memcpy(current->run_id, run_id, sizeof run_id);
        cb_json_find_text(line, "date", current->date, sizeof current->date);
        cb_text_one_line(current->date);
    }
    if (strcmp(run_id, current->run_id) != 0)
        return true;
    if (strcmp(type, "verdict") == 0 && current->ends.count > 0) {
        cb_baseline_free(baseline);
        *baseline = *current;
        *current = (struct cb_baseline){0};
    }
    return !cb_text_lists("pair retest rail_pair rail_retest", type) || add_test(current, line);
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
    struct cb_baseline current = {0};
    char *line = NULL;
    size_t capacity = 0;
    long number = 0;
    bool ok = true;
    while (ok && getline(&line, &capacity, file) > 0) {
        const char *unmarked = cb_text_after(line, "\xEF\xBB\xBF");
        ok = take_line(baseline, &current, unmarked ? unmarked : line);
        number++;
        cb_watchdog_feed();
    }
    free(line);
    fclose(file);
    cb_baseline_free(&current);
    if (!ok)
        return cb_fail(error, "--baseline '%.300s': line %ld is a damaged test record", path, number);
    return baseline->ends.count > 0 || cb_fail(error,
                                               "--baseline '%.300s' holds no finished check. It takes what "
                                               "cb_check --json wrote: UTF-8, a record on each line",
                                               path);
}

int cb_baseline_for(struct cb_baseline *baseline, const struct cb_placement *placement, int rail,
                    struct cb_earlier *earlier)
{
    int known = 0;
    earlier->nodes = cb_alloc(placement->nodes, sizeof *earlier->nodes);
    float *speeds = cb_alloc(baseline->ends.count, sizeof *speeds);
    for (int measure = 0; measure < CB_MEASURES; measure++) {
        int count = 0;
        for (int i = 0; i < baseline->ends.count; i++)
            if (strtol(baseline->ends.names[i], NULL, 10) == rail && baseline->speeds[i][measure][0] > 0)
                speeds[count++] = cb_slower(baseline->speeds[i][measure][0], baseline->speeds[i][measure][1]);
        earlier->usual[measure] = cb_median_of(speeds, count);
    }
    free(speeds);
    for (int node = 0; node < placement->nodes; node++) {
        int number = end_number(baseline, rail, placement->hosts[node]);
        for (int measure = 0; measure < CB_MEASURES; measure++)
            earlier->nodes[node][measure] =
                cb_slower(baseline->speeds[number][measure][0], baseline->speeds[number][measure][1]);
        known += earlier->nodes[node][CB_BY_LATENCY] > 0;
    }
    return known;
}
