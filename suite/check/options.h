/* cb_check's own options. */
#ifndef CB_CHECK_OPTIONS_H
#define CB_CHECK_OPTIONS_H

#include "common/cli/option.h"

enum cb_raw_layer { CB_RAW_AUTO, CB_RAW_OFI, CB_RAW_UCX, CB_RAW_NONE };

struct cb_check_settings {
    int raw_layer; /* enum cb_raw_layer */
    bool quick, local;
    unsigned require_same;                        /* a bit for each enum cb_aspect */
    char reference[CB_MAX_PATH];                  /* a host list */
    double min_mb_per_s, min_pct, max_latency_us; /* 0 is no limit */
    double tolerance_pct, latency_factor;
    double load_s; /* CB_UNSET for the default */
    double trial_ms;
    char baseline[CB_MAX_PATH], topology[CB_MAX_PATH], bad_nodes[CB_MAX_PATH], capture[CB_MAX_PATH];
};

extern const struct cb_option cb_check_options[];
extern const struct cb_check_settings cb_check_defaults;

static inline struct cb_check_settings *cb_check_own(const struct cb_settings *settings)
{
    return settings->own;
}

static inline int64_t cb_trial_ns(const struct cb_check_settings *own)
{
    return (int64_t)(own->trial_ms * 1e6);
}

#endif
