/* The options that programs share. option.h explains the fields of a row.
 *
 * --help lists the options in the order of this table. docs/reference/options.md states the ranges of their
 * values. */
#include "common/cli/option.h"

#include "common/base/numbers.h"
#include "common/base/text.h"
#include "common/cli/applies.h"
#include "common/cli/readers.h"
#include "common/cli/writers.h"
#include "common/fabric/fabrics.h"

#include <ctype.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>

/* Shorthands that choose a generic reader and the member of cb_settings that it fills. */
#define AT CB_AT
#define FLAG(member) CB_AS_FLAG, AT(member)
#define SWITCH(member) .value = "on|off", FLAG(member)
#define COUNT(member, low, high) CB_AS_COUNT(low, high), AT(member)
#define REAL(member, low, high) CB_AS_REAL(low, high), AT(member)
#define CHOICE(member, list) CB_AS_CHOICE(list), AT(member)
#define PATH(member) .value = "PATH", .read = cb_read_result_path, AT(member), .takes = "a file or a folder"

/* Shorthands for how an option is recorded. A row without one has the effect CB_CHANGES_RESULT. */
#define UNSTORED .effect = CB_UNSTORED
#define REFINES .effect = CB_REFINES
#define NOTED .effect = CB_NOTED
#define ALWAYS .always_stored = true
#define A_DIGIT "0 1 2 3 4 5 6 7 8 9"

/* The value of -i and -x. */
#define COUNTS(member, low)                                                                                  \
    .value = "N", .read = cb_read_counts, AT(member), .minimum = (low),                                      \
    .takes = "a whole number from " #low " to 1000000000, CUT:SMALL:LARGE or SIZE:N,SIZE:N,..."
#define NAMES .value = "NAME,...", .no_variable = true, .takes = "names of benchmarks"

/* The texts of --expect list the known fabrics, so describe_expect() composes them at run time. */
static char expect_takes[400], expect_help[400];

/* clang-format off */
static const struct cb_option options[] = {
    /* OSU's options. -t has two rows, because its meaning depends on the benchmark. */
    {"message-size", 'm', CB_OSU_OPTION, .in_imb_too = true, .value = "[MIN:]MAX", .read = cb_read_size_range,
     .takes = "MAX, MIN:, MIN:MAX or MIN:MAX:FACTOR with MIN at most MAX, in bytes such as 8, 64K or 4M",
     .excludes = "sizes msglog msglen msgsize msgsz zero_size", .help = "sizes, doubling from MIN up to MAX", UNSTORED},
    {"iterations", 'i', CB_OSU_OPTION, .in_imb_too = true, COUNTS(policy.iterations, 1),
     .excludes = "iter iter_policy time", .help = "exactly N timed iterations for each size; with --policy, at most N",
     REFINES, ALWAYS, .write = cb_write_iterations},
    {"warmup", 'x', CB_OSU_OPTION, .in_imb_too = true, COUNTS(policy.warmup, 0),
     .excludes = "warm_up", .help = "untimed iterations before each size; at least 2, unless --classic",
     REFINES, ALWAYS, .write = cb_write_warmup},
    {"full", 'f', CB_OSU_OPTION, .applies = cb_is_collective, FLAG(output.full), .help = "add minimum, maximum and iteration count",
     UNSTORED},
    {"mem-limit", 'M', CB_OSU_OPTION, .applies = cb_is_collective, .value = "BYTES", .read = cb_read_bytes,
     AT(sizes.osu_limit_bytes), .minimum = CB_MIB, .takes = "a size of 1M or more",
     .help = "leave out sizes whose buffer would be larger (512M)", UNSTORED},
    {"window-size", 'W', CB_OSU_OPTION, .applies = cb_is_windowed, .value = "N", COUNT(call.window, 1, CB_MAX_WINDOW),
     .excludes = "vary-window", .help = "messages in flight (64)", UNSTORED},
    {"validation", 'c', CB_OSU_OPTION, .in_imb_too = true, .value = "log:DIR", .optional_prefixes = "log:",
     .read = cb_read_validation, .takes = "no value, or log:DIR",
     .help = "check every byte received; list wrong ones in DIR", ALWAYS, .write = cb_write_validation},
    {"validation-warmup", 'u', CB_OSU_OPTION, .value = "N", COUNT(method.validation_repeats, 0, 10),
     .help = "with -c, untimed calls before each timed one (0; 5 with --classic)"},
    {"tail-lat", 'z', CB_OSU_OPTION, .value = "P,...", .optional_prefixes = A_DIGIT, .read = cb_read_percentiles,
     .takes = "up to five whole percentiles from 1 to 99, such as -z50,95", .help = "add percentiles (50,90,99)",
     UNSTORED},
    {"type", 'T', CB_OSU_OPTION, .applies = cb_moves_data, .value = "TYPE", .read = cb_read_osu_type,
     .takes = "mpi_char, mpi_int, mpi_float, mpi_double, mpi_byte or all",
     .help = "char, int, float, double or byte, with or without mpi_; or all; repeatable", UNSTORED},
    {"buffer-num", 'b', CB_OSU_OPTION, .applies = cb_takes_several_buffers, .value = "single|multiple", .read = cb_read_buffers,
     .takes = "single or multiple", .help = "multiple: a buffer for each message in flight, new for each size",
     ALWAYS, .key = "multiple_buffers", .write = cb_write_buffers},
    {"in-place", 'l', CB_OSU_OPTION, .applies = cb_allows_in_place, FLAG(data.in_place), .help = "use MPI_IN_PLACE", ALWAYS},
    {"root-rank", 'k', CB_OSU_OPTION, .in_imb_too = true, .applies = cb_is_rooted, .value = "rotate|fixed:R",
     .read = cb_read_root, .takes = "rotate or fixed:RANK", .help = "which rank is the root (rotate)",
     ALWAYS, .key = "root", .write = cb_write_root},
    {"num-pairs", 'p', CB_OSU_OPTION, .applies = cb_sweeps_pairs, .value = "N", COUNT(ranks.pair_count, 1, INT_MAX / 2),
     .help = "measure with the first N pairs only", UNSTORED},
    {"print-rate", 'R', CB_OSU_OPTION, .applies = cb_sweeps_pairs, .value = "0|1", .read = cb_read_switch, AT(output.print_rate),
     .takes = "0 or 1", .help = "0 leaves out the message rate", UNSTORED},
    {"vary-window", 'V', CB_OSU_OPTION, .applies = cb_sweeps_pairs, FLAG(call.vary_window),
     .help = "measure with windows of 1, 2, 4, ... 128", UNSTORED},
    {"ddt", 'D', CB_OSU_OPTION, .applies = cb_takes_derived_types, .value = "TYPE",
     .read = cb_read_layout, .takes = "cont, vect:STRIDE:BLOCK with BLOCK at most STRIDE, or indx:FILE",
     .help = "a derived datatype: cont, vect:STRIDE:BLOCK or indx:FILE", .write = cb_write_layout},
    {"nhbr", 'N', CB_OSU_OPTION, .applies = cb_has_neighbourhood, .value = "TOPOLOGY", .read = cb_read_topology,
     .takes = "cart:DIMENSIONS:RADIUS with up to 8 dimensions, or graph:FILE",
     .help = "cart:DIMENSIONS:RADIUS (cart:1:1) or graph:FILE", .key = "topology", .write = cb_write_topology},
    {"num-test-calls", 't', CB_OSU_OPTION, .applies = cb_has_workers, .value = "[SEND:]RECV", .read = cb_read_workers,
     .takes = "RECV or SEND:RECV, from 1 to 1024", .help = "threads (1:2) or processes (2:2) on each side",
     .key = "workers", .write = cb_write_workers},
    {"num-test-calls", 't', CB_OSU_OPTION, .applies = cb_takes_test_calls, .value = "N",
     COUNT(call.test_calls, 0, 1000000), .help = "calls of MPI_Test during the computation, if there is one (0)",
     .key = "test_calls"},
    {"array-size", 'a', CB_OSU_OPTION, .applies = cb_is_collective, .value = "N", COUNT(call.array_length, 1, 1 << 24),
     .help = "floats that the computation works on, if there is one (32)"},
    {"win-options", 'w', CB_OSU_OPTION, .applies = cb_is_one_sided, .value = "create|allocate|dynamic",
     CHOICE(call.win_kind, cb_win_names), .help = "how the window is made", ALWAYS, .key = "window_kind"},
    {"sync-option", 's', CB_OSU_OPTION, .applies = cb_is_one_sided, .value = "HOW", CHOICE(call.epoch, cb_epoch_names),
     .takes = "flush, flush_local, lock, lock_all, pscw or fence",
     .help = "flush, flush_local, lock, lock_all, pscw or fence", ALWAYS, .key = "sync"},
    {"partitions", 'q', CB_OSU_OPTION, .applies = cb_is_partitioned, .value = "N", COUNT(call.partitions, 1, 1 << 20),
     .help = "partitions of a message (8)"},
    {"graph", 'G', CB_OSU_OPTION, .value = "tty", .read = cb_read_graph, .takes = "tty",
     .help = "after the table, draw each size's iterations in the terminal", UNSTORED},
    {"session", 'I', CB_OSU_OPTION, .read = cb_read_session, .takes = "on or off", .help = "start MPI as an MPI-4 session",
     .write = cb_write_session},
    {"accelerator", 'd', CB_OSU_OPTION, .applies = cb_has_no_workers, .value = "cuda|rocm|managed",
     CHOICE(gpu.accelerator, cb_accelerator_names), .excludes = "memory",
     .help = "put buffers on a GPU; for pairs, end the command with a place for\n"
             "each side: H (host), D (device), or MD or MH (managed)", UNSTORED},
    {"cuda-target", 'r', CB_OSU_OPTION, .applies = cb_is_collective, .value = "cpu|gpu|both", CHOICE(gpu.compute, cb_compute_names),
     .help = "where the computation runs, if there is one (cpu)", .key = "compute"},
    {"papi", 'P', CB_OSU_OPTION, .refusal = "cb reads no hardware counters; run it under perf stat instead"},

    /* IMB's options */
    {"msglog", 0, CB_IMB_OPTION, .value = "[LO:]HI", .read = cb_read_size_powers, .excludes = "sizes",
     .takes = "HI or LO:HI, with LO at most HI and HI at most 30", .help = "sizes 0, then 2^LO to 2^HI (0:22)",
     UNSTORED},
    {"msglen", 0, CB_IMB_OPTION, .value = "FILE", .read = cb_read_size_file, .excludes = "sizes msgsize msgsz",
     .yields_to = "msglog", .help = "sizes from a file, one a line", UNSTORED},
    {"msgsize", 0, CB_IMB_OPTION, .value = "A,B,...", .read = cb_read_size_list, .excludes = "sizes",
     .yields_to = "msglog", .help = "these sizes, in this order", UNSTORED},
    {"msgsz", 0, CB_IMB_OPTION, .applies = cb_touches_messages, .value = "BYTES", .read = cb_read_size_list, .excludes = "sizes",
     .yields_to = "msglog msgsize", .help = "this size; repeatable", UNSTORED},
    {"zero_size", 0, CB_IMB_OPTION, SWITCH(sizes.with_zero), .help = "off leaves size 0 out of a -msglog range", UNSTORED},
    {"iter", 0, CB_IMB_OPTION, .value = "N[,MIB[,M]]", .read = cb_read_imb_iterations,
     .takes = "N, N,MIB or N,MIB,M, whole numbers from 1 to 1000000000",
     .help = "at most N iterations and MIB mebibytes for each size, and M iterations\n"
             "in a non-aggregate mode (1000,40,100; IMB-P2P: 100000,800)", UNSTORED},
    {"iter_policy", 0, CB_IMB_OPTION, .value = "RULE", .read = cb_read_imb_policy, .excludes = "policy",
     .takes = "dynamic, off, multiple_np or auto", .help = "IMB's stopping rule: dynamic, off, multiple_np or auto", UNSTORED},
    {"time", 0, CB_IMB_OPTION, .value = "SECS", REAL(policy.imb_seconds, 1e-6, 1e9), .excludes = "policy",
     .help = "approximate time limit for each size under -iter_policy dynamic (10)", REFINES, .key = "time_limit_s"},
    {"mem", 0, CB_IMB_OPTION, .value = "GIB", REAL(sizes.imb_limit_gib, 1e-6, 1e6),
     .help = "leave out sizes whose buffers would be larger (1)", UNSTORED},
    {"mem_alloc_type", 0, CB_IMB_OPTION, .value = "device|host|shared|cpu", CHOICE(gpu.imb_type, cb_imb_memory_names),
     .help = "GPU, pinned host, managed or ordinary host memory", UNSTORED},
    {"npmin", 0, CB_IMB_OPTION, .value = "N", COUNT(ranks.min_ranks, 1, INT_MAX), .help = "ranks in the first table (2)",
     UNSTORED},
    {"multi", 0, CB_IMB_OPTION, .value = "0|1", COUNT(ranks.multi, 0, 1),
     .help = "run groups side by side; 0: one row for all, 1: a row each", NOTED, ALWAYS},
    {"map", 0, CB_IMB_OPTION, .value = "AxB", .read = cb_read_map, .takes = "two whole numbers, such as 4x2",
     .excludes = "pairs", .help = "reorder ranks: with A ranks on each of B nodes, neighbours change node",
     ALWAYS, .write = cb_write_map},
    {"off_cache", 0, CB_IMB_OPTION, .value = "MIB[,LINE]", .read = cb_read_off_cache, .yields_to = "touch",
     .takes = "the cache's size in MiB, or -1 for 8, and optionally its line size in bytes",
     .help = "--touch=cold, for a cache of this size; -1 means 8",
     ALWAYS, .key = "cache_bytes", .write = cb_write_cache},
    {"warm_up", 0, CB_IMB_OPTION, SWITCH(policy.imb_warmup), .help = "off means -x 0", UNSTORED},
    {"window_size", 0, CB_IMB_OPTION, .value = "N", COUNT(call.window, 1, CB_MAX_WINDOW), .help = "messages in flight (256)",
     UNSTORED},
    {"data_type", 0, CB_IMB_OPTION, .value = "TYPE", .read = cb_read_imb_type, .takes = "byte, char, int, float or double",
     .help = "byte, char, int, float or double (byte)", UNSTORED},
    {"red_data_type", 0, CB_IMB_OPTION, .value = "TYPE", .read = cb_read_reduced_type, .takes = "char, int, float or double",
     .help = "for reductions: char, int, float or double (float)", UNSTORED},
    {"contig_type", 0, CB_IMB_OPTION, .value = "base|base_vec|resize|resize_vec", CHOICE(layout.kind, cb_layout_names),
     .help = "send one vector, or elements with gaps between them, or both"},
    {"sync", 0, CB_IMB_OPTION, SWITCH(method.imb_sync), .yields_to = "start", .help = "off means --start=none, for collectives",
     UNSTORED},
    {"imb_barrier", 0, CB_IMB_OPTION, SWITCH(method.imb_barrier), .yields_to = "start",
     .help = "on means --start=dissemination, for collectives", UNSTORED},
    {"root_shift", 0, CB_IMB_OPTION, .value = "on|off", .read = cb_read_root_shift, .takes = "on or off",
     .excludes = "root-rank", .help = "on means -k rotate, and off means -k fixed:0", UNSTORED},
    {"msg_pause", 0, CB_IMB_OPTION, SWITCH(method.pause), .help = "pause after each size for a tenth of its time, and at least 0.1 s"},
    {"pause", 0, CB_IMB_OPTION, .applies = cb_touches_messages, .value = "MICROSECONDS", COUNT(method.pause_us, 0, 1000000000),
     .excludes = "msg_pause", .help = "pause after each size (0; 100000 with --classic)", .key = "pause_us"},
    {"msgwr", 0, CB_IMB_OPTION, .applies = cb_touches_messages, SWITCH(call.writes), .help = "time the writing of a message before it is sent (on)"},
    {"msgrd", 0, CB_IMB_OPTION, .applies = cb_touches_messages, SWITCH(call.reads), .help = "time the reading of a message that has arrived (on)"},
    {"aggregate_mode", 0, CB_IMB_OPTION, .applies = cb_is_one_sided, .value = "aggregate|non_aggregate|multi",
     CHOICE(chosen.modes, cb_modes_names), .help = "of benchmarks with two modes, run one or both (multi)", UNSTORED},
    {"thread_level", 0, CB_IMB_OPTION, .value = "LEVEL", CHOICE(mpi.thread_level, cb_thread_names),
     .takes = "single, funneled, serialized or multiple", .help = "single, funneled, serialized or multiple"},
    {"include", 0, CB_IMB_OPTION, NAMES, .help = "run these too, first", UNSTORED},
    {"exclude", 0, CB_IMB_OPTION, NAMES, .help = "leave these out", UNSTORED},
    {"input", 0, CB_IMB_OPTION, .value = "FILE", .no_variable = true, .help = "names of benchmarks, one a line", UNSTORED},
    {"list", 0, CB_IMB_OPTION, FLAG(list), .no_variable = true, .help = "print the names of the benchmarks", UNSTORED},

    /* cb's own options */
    {"classic", FLAG(method.classic), .help = "measure as OSU or IMB does; other options override single settings",
     ALWAYS},
    {"start", .value = "HOW", .read = cb_read_start, .yields_to = "sync imb_barrier",
     .takes = "auto, clock, barrier, double-barrier, dissemination, window:MICROSECONDS or none",
     .help = "how the ranks start each iteration together: auto, clock, barrier,\n"
             "double-barrier, dissemination, window:US or none",
     ALWAYS, .write = cb_write_start},
    {"arrival", .applies = cb_is_collective, .value = "PATTERN:US", .read = cb_read_arrival,
     .takes = "first:US, last:US, root:US, ascending:US, descending:US, random:US[:SEED], file:PATH or none, with US "
              "from 0 to 10000000 microseconds",
     .help = "ranks enter late: first, last or root by US microseconds; ascending,\n"
             "descending or random by 0 to US; or file:PATH, with a delay for each rank", .write = cb_write_arrival},
    {"touch", .value = "write|cold|none", CHOICE(method.touch, cb_touch_names), .yields_to = "off_cache",
     .help = "in each iteration send new data (write), data from outside the\n"
             "cache (cold), or the same data again (none)", ALWAYS},
    {"policy", .value = "RULE", .read = cb_read_policy, .yields_to = "iterations iter",
     .takes = "adaptive, fixed, time:SECONDS, precision:PERCENT or volume:MIB, with a number above 0",
     .help = "when to stop repeating a size: adaptive, fixed, time:SECS,\n"
             "precision:PCT or volume:MIB", REFINES, ALWAYS, .write = cb_write_policy},
    {"keep-all-rounds", FLAG(method.keep_all), .help = "also count iterations in which a rank was preempted", REFINES},
    {"max-uncertainty", .value = "PCT", REAL(policy.max_uncertainty_pct, 1e-3, 1e3),
     .help = "exit with status 3 if a row's confidence interval is wider than +-PCT%", REFINES, .key = "max_uncertainty_pct"},
    {"timer", .value = "monotonic|tsc|wtime", CHOICE(method.timer, cb_timer_names), .help = "the clock to read",
     REFINES, ALWAYS},
    {"sizes", .value = "A,B,...", .read = cb_read_size_list, .help = "exactly these sizes", UNSTORED},
    {"shuffle", .value = "SEED", .optional_prefixes = A_DIGIT, .read = cb_read_shuffle,
     .takes = "no value, or a seed from 0 to 4294967295", .help = "measure sizes in random order, print in order",
     NOTED, ALWAYS, .write = cb_write_shuffle},
    {"layer", .applies = cb_runs_on_any_layer, .value = "LIST", .read = cb_read_layers,
     .takes = "mpi, ofi[:PROVIDER][@DEVICE] or ucx[:TRANSPORT+...][@DEVICE], or several with commas between",
     .help = "send the timed messages through mpi, or through ofi (libfabric) or ucx directly,\n"
             "as in ofi:tcp@eth1; a list such as mpi,ofi compares the layers", UNSTORED},
    {"pairs", .applies = cb_is_paired, .value = "default|inter-node|intra-node", CHOICE(ranks.pairs, cb_pairs_names),
     .help = "pair ranks on different nodes, or on the same node", NOTED, ALWAYS},
    {"op", .applies = cb_has_operator, .value = "NAME", .read = cb_read_reduction,
     .takes = "sum, prod, min, max, band, bor, land or lor",
     .help = "the reduction: sum, prod, min, max, band, bor, land or lor (sum)", UNSTORED},
    {"memory", .value = "host|cuda|rocm", CHOICE(gpu.memory, cb_memory_names), .help = "where the buffers are", UNSTORED},
    {"assume-gpu-support", FLAG(gpu.assume_support), .help = "use GPU memory even if the MPI library says it cannot", NOTED},
    {"expect", .value = "LIST", .read = cb_read_expect, .takes = expect_takes, .help = expect_help,
     NOTED, .write = cb_write_expect},
    {"like", .value = "osu-7.5|osu-7.4|osu-5", .imb_value = "imb", CHOICE(output.like, cb_like_names),
     .takes = "osu-7.5, osu-7.4, osu-5 or imb", .excludes = "stats",
     .help = "print as that release does, with no line of cb's own", NOTED},
    {"stats", FLAG(output.stats), .help = "a table with confidence intervals, percentiles and warnings", UNSTORED},
    {"per-rank", FLAG(output.per_rank), .help = "each rank's time and host", UNSTORED},
    {"json", PATH(output.json), .help = "append results as JSON Lines; a folder gets a new file", UNSTORED},
    {"csv", PATH(output.csv), .help = "append results as CSV", UNSTORED},
    {"samples", PATH(output.samples), .help = "append each rank's entry and exit time in every iteration, as CSV",
     REFINES, .write = cb_write_samples},
    {"label", .value = "KEY=VALUE", .read = cb_read_label, .takes = "KEY=VALUE, up to 255 bytes in all",
     .help = "store this label with the results; repeatable", UNSTORED},
    {"progress", FLAG(output.progress), .help = "progress and time left, on stderr", UNSTORED},
    {"timeout", .value = "SECS", .read = cb_read_timeout, .takes = "seconds from 0.1 to 10000000, or 0 for none",
     .help = "give up after this long without progress (300); 0: never",
     NOTED, .key = "timeout_s", .write = cb_write_timeout},

    {"help", 'h', CB_OSU_OPTION, .in_imb_too = true, FLAG(help), .no_variable = true, .help = "print this text", UNSTORED},
    {"version", 'v', CB_OSU_OPTION, .in_imb_too = true, FLAG(version), .no_variable = true, .help = "print the version",
     UNSTORED},
};
/* clang-format on */

static void describe_expect(void)
{
    enum { HELP_WIDTH = 72 };
    char words[300] = "inter-node, intra-node, shm, tcp, rdma, ";
    for (const struct cb_fabric *fabric = cb_fabrics; fabric->name; fabric++) {
        if (fabric->stack_word)
            cb_text_append(words, sizeof words, "%s, ", fabric->stack_word);
        cb_text_append(words, sizeof words, "%s, ", fabric->name);
    }
    cb_text_append(words, sizeof words,
                   "device, gpu-direct, infiniband, roce, device:NAME, rails:N, rate:GBITS, ucx, "
                   "ucx:TRANSPORT, ofi:PROVIDER");
    snprintf(expect_takes, sizeof expect_takes, "a list of %s and coll:COMPONENT", words);
    snprintf(expect_help, sizeof expect_help, "fail unless all hold: %s, coll:COMPONENT", words);
    /* Wrap the help at spaces. */
    for (char *line = expect_help; strlen(line) > HELP_WIDTH; *line++ = '\n')
        line = memrchr(line, ' ', HELP_WIDTH + 1);
}

const struct cb_option *cb_option_at(const struct cb_program *program, int index)
{
    if (!expect_takes[0])
        describe_expect();
    if (index < CB_LENGTH(options))
        return &options[index];
    const struct cb_option *own = program->tool ? program->tool->own_options : NULL;
    return own && own[index - CB_LENGTH(options)].name ? &own[index - CB_LENGTH(options)] : NULL;
}

const struct cb_option *cb_option_named(const struct cb_program *program, const char *name)
{
    int index = 0;
    while (strcmp(cb_option_at(program, index)->name, name) != 0)
        index++;
    return cb_option_at(program, index);
}

bool cb_option_applies(const struct cb_option *option, const struct cb_program *program)
{
    if (program->tool) {
        for (const struct cb_option *own = program->tool->own_options; own && own->name; own++)
            if (own == option)
                return true;
        return cb_text_lists("help version", option->name) ||
               cb_text_lists(program->tool->options, option->name);
    }
    bool imb = cb_dialect_of(program) == CB_IMB;
    if (imb ? option->owner == CB_OSU_OPTION && !option->in_imb_too : option->owner == CB_IMB_OPTION)
        return false;
    for (int i = 0; i < program->benchmark_count; i++)
        if (!option->applies || option->applies(&program->benchmarks[i]))
            return true;
    return false;
}

void cb_option_variable(const struct cb_option *option, char name[CB_MAX_OPTION_NAME])
{
    snprintf(name, CB_MAX_OPTION_NAME, "CB_%s", option->name);
    for (char *c = name; *c; c++)
        *c = (char)(*c == '-' ? '_' : toupper((unsigned char)*c));
}
