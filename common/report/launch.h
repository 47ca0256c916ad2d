/* What is known of a launch before anything is measured. Held by rank 0. */
#ifndef CB_REPORT_LAUNCH_H
#define CB_REPORT_LAUNCH_H

#include "common/measure/table.h"
#include "common/probe/survey.h"
#include "common/ranks/contention.h"

#include <stdio.h>
#include <time.h>

enum { CB_MAX_NOTES = 16, CB_MAX_NOTE = 400 };

/* Sentences for people. */
struct cb_notes {
    int count;
    char text[CB_MAX_NOTES][CB_MAX_NOTE];
};

void cb_notes_add(struct cb_notes *notes, const char *format, ...) CB_PRINTF(2, 3);

struct cb_launch {
    const struct cb_program *program;
    char **argv;
    const struct cb_settings *settings;
    const struct cb_placement *placement;
    const struct cb_table *tables;
    int table_count;
    struct cb_reach pairs; /* over all tables of paired benchmarks */
    struct cb_survey survey;
    struct cb_contention contention;

    /* From cb_launch_describe */
    char run_id[17];
    time_t date;
    char utc_date[32];
    char mpi[64], mpi_version[512];   /* the library in a word, and in its own words */
    struct cb_method_settings method; /* these three with their defaults decided, */
    struct cb_policy_settings policy; /* if the program has one method */
    struct cb_call_settings call;
    const char *pair_kind; /* NULL without pairs */
    int fact_count;
    struct cb_fact {
        const char *key;
        char value[300];
    } facts[18]; /* of the transport; a benchmark's first is the path */
    struct cb_notes warnings;
};

/* Adds a value to the fact with this key, unless it is there; several are joined by '+'. */
void cb_launch_add_fact(struct cb_launch *launch, const char *key, const char *value, const char *basis);

/* The "# cb:" lines of a table's header. */
void cb_launch_print(FILE *out, const struct cb_launch *launch);

#endif
