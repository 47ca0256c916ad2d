/* What is known about a launch before anything is measured: the subject of the "# cb:" lines in a table's
 * header and of the run record. Only rank 0 has it. */
#ifndef CB_REPORT_LAUNCH_H
#define CB_REPORT_LAUNCH_H

#include "common/measure/table.h"
#include "common/probe/conditions.h"
#include "common/probe/survey.h"
#include "common/ranks/contention.h"

#include <stdio.h>
#include <time.h>

enum { CB_MAX_WARNINGS = 16, CB_MAX_WARNING = 512 };

/* Sentences for the user. Starts zeroed. */
struct cb_warnings {
    int count;
    char text[CB_MAX_WARNINGS][CB_MAX_WARNING];
};

/* Appends a warning. Those beyond CB_MAX_WARNINGS are dropped. */
void cb_warn(struct cb_warnings *warnings, const char *format, ...) CB_PRINTF(2, 3);

struct cb_launch {
    /* Set by the caller */
    const struct cb_program *program;
    char **argv;
    const struct cb_settings *settings;
    const struct cb_placement *placement;
    const struct cb_table *tables;
    int table_count;
    struct cb_locality pairs; /* how many pairs of ranks cross nodes, over all tables that have pairs */
    struct cb_survey survey;  /* what the transport probes found */
    /* With --layer. `survey` is then the first layer's, and the other layers' are in `further_surveys`. */
    int layer_count;
    struct cb_layer_use layers[CB_MAX_LAYERS];
    struct cb_survey further_surveys[CB_MAX_LAYERS - 1];
    struct cb_contention contention; /* whether other work competes for the ranks' cores */
    struct cb_conditions conditions;

    /* Set by cb_launch_describe() */
    char run_id[17]; /* 16 hexadecimal digits, which tie the launch's records together */
    time_t date;
    char utc_date[32];
    char mpi[64];          /* the MPI library in one word, such as "Open_MPI-4.1.4" */
    char mpi_version[512]; /* as MPI_Get_library_version() gives it */

    /* Copies of three parts of the settings. If all tables share one method, its defaults are filled in. */
    struct cb_method_settings method;
    struct cb_policy_settings policy;
    struct cb_call_settings call;

    const char *pair_kind; /* "inter-node", "intra-node" or "mixed"; NULL without pairs */

    /* What was found out about the transport, as it is printed: path=tcp(measured), for example. If the
     * launch has tables, the first fact is "path". */
    int fact_count;
    struct cb_fact {
        const char *key;
        char value[300];
    } facts[21];
    struct cb_warnings warnings;
};

static inline struct cb_survey *cb_survey_of_layer(struct cb_launch *launch, int layer)
{
    return layer ? &launch->further_surveys[layer - 1] : &launch->survey;
}

/* Adds a value to the fact with this key, unless the fact has that value already. Several values are joined
 * by '+'. `basis` is appended to say how the value is known, such as "(library)", and may be empty. */
void cb_launch_add_fact(struct cb_launch *launch, const char *key, const char *value, const char *basis);

/* Prints the "# cb:" lines of a table's header. Under --like there are none. */
void cb_launch_print(FILE *out, const struct cb_launch *launch);

#endif
