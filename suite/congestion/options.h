/* The options of cb_congestion, cb_network_load_test and cb_network_test. */
#ifndef CB_CONGESTION_OPTIONS_H
#define CB_CONGESTION_OPTIONS_H

#include "common/cli/option.h"

enum cb_congestor { CB_ALLTOALL, CB_INCAST, CB_PUT_INCAST, CB_GET_BCAST, CB_CONGESTORS };
extern const char *const cb_congestor_names[];

/* Which option gives a message size. */
enum cb_size_kind { CB_LATENCY_SIZE, CB_BANDWIDTH_SIZE, CB_ALLREDUCE_SIZE, CB_CONGESTOR_SIZE, CB_SIZE_KINDS };

struct cb_congestion_settings {
    unsigned congestors; /* a bit for each that the user named; 0 for as many as there are nodes for */
    double victims_pct;
    int64_t bytes[CB_SIZE_KINDS];
    int64_t seed; /* CB_UNSET for a new one in each launch */
    double seconds;
    double max_impact; /* or 0 */
};

/* GPCNeT's definitions, with this seed. */
#define CB_CONGESTION_DEFAULTS(SEED)                                                                         \
    {                                                                                                        \
        .victims_pct = 20, .bytes = {8, 131072, 8, 4096}, .seed = (SEED), .seconds = 30                      \
    }

/* The table begins with the options that only a program with congestors takes. */
enum { CB_OPTIONS_OF_CONGESTORS = 4 };
extern const struct cb_option cb_congestion_options[];

static inline struct cb_congestion_settings *cb_congestion_own(const struct cb_settings *settings)
{
    return settings->own;
}

#endif
