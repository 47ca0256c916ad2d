#include "common/settings.h"

#include "common/base/numbers.h"
#include "common/base/text.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

const char *const cb_start_names[] = {"",     "auto",   "clock", "barrier", "double-barrier", "dissemination",
                                      "none", "window", NULL};
const char *const cb_touch_names[] = {"", "write", "cold", "none", NULL};
const char *const cb_timer_names[] = {"", "monotonic", "tsc", "wtime", NULL};
const char *const cb_layer_names[] = {"mpi", "ofi", "ucx", NULL};
const char *const cb_pairs_names[] = {"default", "inter-node", "intra-node", NULL};
const char *const cb_policy_names[] = {"",        "adaptive", "fixed",       "time", "precision", "volume",
                                       "dynamic", "off",      "multiple_np", "auto", NULL};
const char *const cb_expected_names[] = {
    "inter-node", "intra-node", "shm", "tcp",  "rdma",   "infiniband", "roce", "device", "gpu-direct",
    "",           "ucx",        "ofi", "coll", "device", "rails",      "rate", NULL};
const char *const cb_vendor_titles[] = {"", "CUDA", "ROCM"};
const char *const cb_memory_names[] = {"", "host", "cuda", "rocm", NULL};
const char *const cb_accelerator_names[] = {"", "cuda", "rocm", "managed", NULL};
const char *const cb_imb_memory_names[] = {"", "cpu", "device", "host", "shared", NULL};
const char *const cb_compute_names[] = {"cpu", "gpu", "both", NULL};
const char *const cb_type_names[] = {"byte", "char", "int", "float", "double", NULL};

const char *const cb_reduction_names[] = {"",     "sum", "prod", "min", "max",
                                          "band", "bor", "land", "lor", NULL};
const char *const cb_run_time_names[] = {"", "average", "local", "global", NULL};

const char *const cb_modes_names[] = {"multi", "aggregate", "non_aggregate", NULL};
const char *const cb_like_names[] = {"", "osu-7.5", "osu-7.4", "osu-5", "imb", NULL};

const char *const cb_layout_names[] = {"base", "base_vec", "resize", "resize_vec", NULL};
const char *const cb_win_names[] = {"", "create", "allocate", "dynamic", NULL};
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
             expectation->name[0] && expectation->kind != CB_EXPECT_FABRIC ? ":" : "", expectation->name);
}

void cb_settings_init(struct cb_settings *settings)
{
    *settings = (struct cb_settings){
        .timeout_s = CB_DEFAULT_TIMEOUT_S,
        .sizes = {.min_bytes = CB_UNSET,
                  .max_bytes = CB_UNSET,
                  .factor = 2,
                  .with_zero = true,
                  .list_option = "--sizes",
                  .osu_limit_bytes = 512 * CB_MIB,
                  .imb_limit_gib = 1},
        .data = {.reduced_type = CB_FLOAT},
        .topology = {.dimensions = 1, .radius = 1},
        .call = {.window = CB_UNSET,
                 .senders = CB_UNSET,
                 .receivers = 2,
                 .partitions = 8,
                 .array_length = 32,
                 .writes = true,
                 .reads = true},
        .ranks = {.pair_count = CB_UNSET, .min_ranks = 2, .multi = CB_UNSET, .map_rows = 1, .map_columns = 1},
        .method = {.cache_bytes = CB_UNSET,
                   .cache_line_bytes = 64,
                   .imb_sync = true,
                   .pause_us = CB_UNSET,
                   .shuffle_seed = CB_UNSET,
                   .validation_repeats = CB_UNSET},
        .policy = {.iterations = {.otherwise = CB_UNSET},
                   .warmup = {.otherwise = CB_UNSET},
                   .imb_iterations = CB_UNSET,
                   .imb_volume_mib = CB_UNSET,
                   .imb_non_aggregate_iterations = 100,
                   .imb_seconds = CB_UNSET,
                   .imb_warmup = true},
        .output = {.print_rate = true},
    };
}

void cb_settings_free(struct cb_settings *settings)
{
    free(settings->layout.blocks.pairs);
    free(settings->topology.edges.pairs);
    free(settings->arrival.delays_ns);
    settings->arrival.delays_ns = NULL;
    free(settings->own);
    settings->own = settings->layout.blocks.pairs = settings->topology.edges.pairs = NULL;
}

struct cb_word cb_start_word(const struct cb_method_settings *method)
{
    struct cb_word word = {""};
    cb_text_append(word.text, sizeof word.text, "%s", cb_start_names[method->start]);
    if (method->start == CB_START_PERIODIC)
        cb_text_append(word.text, sizeof word.text, ":%.10g", method->start_period_us);
    return word;
}

struct cb_word cb_root_word(const struct cb_method_settings *method)
{
    struct cb_word word = {""};
    if (method->root == CB_ROOT_FIXED)
        cb_text_append(word.text, sizeof word.text, "fixed:%" PRId64, method->root_rank);
    else
        cb_text_append(word.text, sizeof word.text, "%s", method->root == CB_ROOT_ROTATE ? "rotate" : "none");
    return word;
}

struct cb_word cb_policy_word(const struct cb_policy_settings *policy)
{
    struct cb_word word = {""};
    cb_text_append(word.text, sizeof word.text, "%s", cb_policy_names[policy->kind]);
    if (policy->value > 0)
        cb_text_append(word.text, sizeof word.text, ":%.10g", policy->value);
    return word;
}

const char *cb_places_text(const struct cb_gpu_settings *gpu)
{
    static const char *const names[] = {"host", "device", "managed", "managed on host", "pinned host"};
    static char text[48];
    snprintf(text, sizeof text, gpu->places[0] == gpu->places[1] ? "%s" : "%s to %s", names[gpu->places[0]],
             names[gpu->places[1]]);
    return text;
}
