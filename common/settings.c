#include "common/settings.h"

#include "common/base/numbers.h"

#include <stdio.h>

const char *const cb_start_names[] = {"",     "auto",   "clock", "barrier", "double-barrier", "dissemination",
                                      "none", "window", NULL};
const char *const cb_touch_names[] = {"", "write", "cold", "none", NULL};
const char *const cb_timer_names[] = {"", "monotonic", "tsc", "wtime", NULL};
const char *const cb_pairs_names[] = {"default", "inter-node", "intra-node", NULL};
const char *const cb_policy_names[] = {"",        "adaptive", "fixed",       "time", "precision", "volume",
                                       "dynamic", "off",      "multiple_np", "auto", NULL};
const char *const cb_expected_names[] = {"inter-node", "intra-node", "shm", "tcp", "rdma", "efa",  "psm2",
                                         "opa",        "ib",         "cxi", "ucx", "ofi",  "coll", NULL};
const char *const cb_type_names[] = {"byte", "char", "int", "float", "double", NULL};

void cb_expectation_word(const struct cb_expectation *expectation, char word[CB_MAX_EXPECTATION])
{
    snprintf(word, CB_MAX_EXPECTATION, "%s%s%s", cb_expected_names[expectation->kind],
             expectation->name[0] ? ":" : "", expectation->name);
}

void cb_settings_init(struct cb_settings *settings)
{
    *settings = (struct cb_settings){
        .timeout_s = CB_DEFAULT_TIMEOUT_S,
        .min_bytes = CB_UNSET,
        .max_bytes = CB_UNSET,
        .zero_size = true,
        .window = CB_UNSET,
        .osu_limit_bytes = 512 * CB_MIB,
        .imb_limit_gib = 1,
        .pair_count = CB_UNSET,
        .min_ranks = 2,
        .multi = CB_UNSET,
        .map_rows = 1,
        .map_columns = 1,
        .cache_bytes = CB_UNSET,
        .cache_line_bytes = 64,
        .shuffle_seed = CB_UNSET,
        .validation_repeats = CB_UNSET,
        .rounds = CB_UNSET,
        .warmup = CB_UNSET,
        .imb_rounds = CB_UNSET,
        .imb_volume_mib = 40,
        .imb_seconds = CB_UNSET,
        .imb_warmup = true,
        .print_rate = true,
    };
}
