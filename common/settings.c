#include "common/settings.h"

#include "common/base/numbers.h"

#include <stdio.h>
#include <stdlib.h>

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

const char *const cb_reduction_names[] = {"",     "sum", "prod", "min", "max",
                                          "band", "bor", "land", "lor", NULL};
const char *const cb_run_time_names[] = {"", "average", "local", "global", NULL};
const char *const cb_summary_names[] = {"mean", "median", "min", "max", "variance", "deviation", NULL};
const char *const cb_test_names[] = {"mann-whitney", "welch", NULL};

const char *const cb_layout_names[] = {"base", "base_vec", "resize", "resize_vec", NULL};
const char *const cb_window_names[] = {"", "create", "allocate", "dynamic", NULL};
const char *const cb_epoch_names[] = {"", "flush", "flush_local", "lock", "lock_all", "pscw", "fence", NULL};
const char *const cb_thread_names[] = {"single", "funneled", "serialized", "multiple", NULL};

int64_t cb_count_for(const struct cb_counts *counts, int64_t bytes)
{
    for (int i = 0; i < counts->rule_count; i++)
        if (counts->rules[i].from_bytes <= bytes && bytes <= counts->rules[i].to_bytes)
            return counts->rules[i].count;
    return counts->otherwise;
}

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
        .rounds = {.otherwise = CB_UNSET},
        .warmup = {.otherwise = CB_UNSET},
        .size_factor = 2,
        .reduced_type = CB_FLOAT,
        .senders = CB_UNSET,
        .receivers = 2,
        .partitions = 8,
        .array_length = 32,
        .dimensions = 1,
        .radius = 1,
        .imb_sync = true,
        .imb_rounds = CB_UNSET,
        .imb_volume_mib = 40,
        .imb_seconds = CB_UNSET,
        .imb_warmup = true,
        .print_rate = true,
        .relevance_pct = 10,
        .alpha = 0.05,
        .blocks = CB_UNSET,
    };
}

void cb_settings_free(struct cb_settings *settings)
{
    free(settings->listed);
    free(settings->edges);
    settings->listed = settings->edges = NULL;
}
