#include "common/cli/option.h"

#include "common/base/numbers.h"
#include "common/base/text.h"
#include "common/cli/readers.h"

#include <ctype.h>
#include <limits.h>
#include <stdio.h>

#define AT(member) .field = offsetof(struct cb_settings, member)
#define FLAG(member) .read = cb_read_switch, AT(member), .takes = "on or off"
#define SWITCH(member) .value = "on|off", FLAG(member)
#define COUNT(member, low, high) .read = cb_read_count, AT(member), .least = (low), .most = (high)
#define REAL(member, low, high) .read = cb_read_real, AT(member), .least = (low), .most = (high)
#define CHOICE(member, list) .read = cb_read_choice, AT(member), .names = (list)
#define PATH(member) .value = "PATH", .read = cb_read_path, AT(member), .takes = "a file or a folder"

#define COUNTS(member, low)                                                                                  \
    .value = "N", .read = cb_read_counts, AT(member), .least = (low),                                        \
    .takes = "a whole number from " #low " to 1000000000, CUT:SMALL:LARGE or SIZE:N,SIZE:N,..."
#define NAMES .value = "NAME,...", .no_variable = true, .takes = "names of benchmarks"

#define NO_DEVICES "cb measures host memory only"

/* clang-format off */
const struct cb_option cb_options[] = {
    /* OSU's */
    {"message-size", 'm', CB_OSUS, .in_imb_too = true, .value = "[MIN:]MAX", .read = cb_read_size_range,
     .takes = "MAX, MIN:, MIN:MAX or MIN:MAX:FACTOR with MIN at most MAX, in bytes such as 8, 64K or 4M",
     .excludes = "sizes msglog msglen msgsize zero_size", .help = "sizes, doubling from MIN up to MAX"},
    {"iterations", 'i', CB_OSUS, .in_imb_too = true, COUNTS(rounds, 1),
     .excludes = "iter iter_policy time", .help = "exactly N timed rounds a size; with --policy, at most N"},
    {"warmup", 'x', CB_OSUS, .in_imb_too = true, COUNTS(warmup, 0),
     .excludes = "warm_up", .help = "untimed rounds before each size; 2 at least, unless --classic"},
    {"full", 'f', CB_OSUS, .needs = CB_COLLECTIVE, FLAG(full), .help = "add minimum, maximum and round count"},
    {"mem-limit", 'M', CB_OSUS, .needs = CB_COLLECTIVE, .value = "BYTES", .read = cb_read_bytes,
     AT(osu_limit_bytes), .least = CB_MIB, .takes = "a size of 1M or more",
     .help = "leave out sizes whose buffer would be larger (512M)"},
    {"window-size", 'W', CB_OSUS, .needs = CB_WINDOWED, .value = "N", COUNT(window, 1, CB_MAX_WINDOW),
     .excludes = "vary-window", .help = "messages in flight (64)"},
    {"validation", 'c', CB_OSUS, .in_imb_too = true, .value = "log:DIR", .optional = true,
     .read = cb_read_validation, .takes = "no value, or log:DIR",
     .help = "check every byte received; list wrong ones in DIR"},
    {"validation-warmup", 'u', CB_OSUS, .value = "N", COUNT(validation_repeats, 0, 10),
     .help = "with -c, untimed calls before each timed one (0; 5 with --classic)"},
    {"tail-lat", 'z', CB_OSUS, .value = "P,...", .optional = true, .read = cb_read_tails,
     .takes = "up to five whole percentiles from 1 to 99, such as -z50,95", .help = "add percentiles (50,90,99)"},
    {"type", 'T', CB_OSUS, .lacks = CB_SIZELESS, .value = "TYPE", .read = cb_read_osu_type,
     .takes = "mpi_char, mpi_int, mpi_float, mpi_double, mpi_byte or all",
     .help = "char, int, float, double or byte, with or without mpi_; or all; repeatable"},
    {"buffer-num", 'b', CB_OSUS, .needs = CB_PAIRED | CB_WINDOWED, .value = "single|multiple", .read = cb_read_buffers,
     .takes = "single or multiple", .help = "multiple: a buffer for each message in flight, new for each size"},
    {"in-place", 'l', CB_OSUS, .needs = CB_IN_PLACE, FLAG(in_place), .help = "use MPI_IN_PLACE"},
    {"root-rank", 'k', CB_OSUS, .in_imb_too = true, .needs = CB_ROOTED, .value = "rotate|fixed:R",
     .read = cb_read_root, .takes = "rotate or fixed:RANK", .help = "which rank is the root (rotate)"},
    {"num-pairs", 'p', CB_OSUS, .needs = CB_PAIR_SWEEP, .value = "N", COUNT(pair_count, 1, INT_MAX / 2),
     .help = "measure with the first N pairs only"},
    {"print-rate", 'R', CB_OSUS, .needs = CB_PAIR_SWEEP, .value = "0|1", .read = cb_read_switch, AT(print_rate),
     .takes = "0 or 1", .help = "0 leaves out the message rate"},
    {"vary-window", 'V', CB_OSUS, .needs = CB_PAIR_SWEEP, FLAG(vary_window),
     .help = "measure with windows of 1, 2, 4, ... 128"},
    {"ddt", 'D', CB_OSUS, .lacks = CB_REDUCES | CB_SIZELESS | CB_ONE_SIDED | CB_PARTITIONED, .value = "TYPE",
     .read = cb_read_layout, .takes = "cont, vect:STRIDE:BLOCK with BLOCK at most STRIDE, or indx:FILE",
     .help = "a derived datatype: cont, vect:STRIDE:BLOCK or indx:FILE"},
    {"nhbr", 'N', CB_OSUS, .needs = CB_NEIGHBOURLY, .value = "TOPOLOGY", .read = cb_read_topology,
     .takes = "cart:DIMENSIONS:RADIUS with up to 8 dimensions, or graph:FILE",
     .help = "cart:DIMENSIONS:RADIUS (cart:1:1) or graph:FILE"},
    {"num-test-calls", 't', CB_OSUS, .needs = CB_THREADED | CB_FORKS, .value = "[SEND:]RECV", .read = cb_read_workers,
     .takes = "RECV or SEND:RECV, from 1 to 1024", .help = "threads (1:2) or processes (2:2) on each side"},
    {"num-test-calls", 't', CB_OSUS, .needs = CB_OVERLAPS | CB_WINDOWED, .lacks = CB_ONE_SIDED, .value = "N",
     COUNT(test_calls, 0, 1000000), .help = "calls of MPI_Test during the computation, if there is one (0)"},
    {"array-size", 'a', CB_OSUS, .needs = CB_COLLECTIVE, .value = "N", COUNT(array_length, 1, 1 << 24),
     .help = "floats that the computation works on, if there is one (32)"},
    {"win-options", 'w', CB_OSUS, .needs = CB_ONE_SIDED, .value = "create|allocate|dynamic",
     CHOICE(window_kind, cb_window_names), .help = "how the window is made"},
    {"sync-option", 's', CB_OSUS, .needs = CB_ONE_SIDED, .value = "HOW", CHOICE(epoch, cb_epoch_names),
     .takes = "flush, flush_local, lock, lock_all, pscw or fence",
     .help = "flush, flush_local, lock, lock_all, pscw or fence"},
    {"partitions", 'q', CB_OSUS, .needs = CB_PARTITIONED, .value = "N", COUNT(partitions, 1, 1 << 20),
     .help = "partitions of a message (8)"},
    {"graph", 'G', CB_OSUS, .value = "tty", .read = cb_read_graph, .takes = "tty",
     .help = "after the table, draw each size's rounds in the terminal"},
    {"session", 'I', CB_OSUS, .read = cb_read_session, .takes = "on or off", .help = "start MPI as an MPI-4 session"},
    {"accelerator", 'd', CB_OSUS, .refusal = NO_DEVICES},
    {"cuda-target", 'r', CB_OSUS, .refusal = NO_DEVICES},
    {"papi", 'P', CB_OSUS, .refusal = "cb reads no hardware counters; run it under perf stat instead"},

    /* IMB's */
    {"msglog", 0, CB_IMBS, .value = "[LO:]HI", .read = cb_read_size_powers, .excludes = "sizes",
     .takes = "HI or LO:HI, with LO at most HI and HI at most 30", .help = "sizes 0, then 2^LO to 2^HI (0:22)"},
    {"msglen", 0, CB_IMBS, .value = "FILE", .read = cb_read_size_file, .excludes = "sizes msgsize",
     .yields_to = "msglog", .help = "sizes from a file, one a line"},
    {"msgsize", 0, CB_IMBS, .value = "A,B,...", .read = cb_read_size_list, .excludes = "sizes",
     .yields_to = "msglog", .help = "these sizes, in this order"},
    {"zero_size", 0, CB_IMBS, SWITCH(zero_size), .help = "off leaves size 0 out of a -msglog range"},
    {"iter", 0, CB_IMBS, .value = "N[,MIB]", .read = cb_read_imb_rounds,
     .takes = "N or N,MIB, whole numbers from 1 to 1000000000",
     .help = "at most N rounds and MIB mebibytes a size (1000,40)"},
    {"iter_policy", 0, CB_IMBS, .value = "RULE", .read = cb_read_imb_policy, .excludes = "policy",
     .takes = "dynamic, off, multiple_np or auto", .help = "IMB's rule: dynamic, off, multiple_np or auto"},
    {"time", 0, CB_IMBS, .value = "SECS", REAL(imb_seconds, 1e-6, 1e9), .excludes = "policy",
     .help = "about the most time a size gets under the dynamic rule (10)"},
    {"mem", 0, CB_IMBS, .value = "GIB", REAL(imb_limit_gib, 1e-6, 1e6),
     .help = "leave out sizes whose buffers would be larger (1)"},
    {"npmin", 0, CB_IMBS, .value = "N", COUNT(min_ranks, 1, INT_MAX), .help = "ranks in the first table (2)"},
    {"multi", 0, CB_IMBS, .value = "0|1", COUNT(multi, 0, 1),
     .help = "run groups side by side; 0: one row for all, 1: a row each"},
    {"map", 0, CB_IMBS, .value = "AxB", .read = cb_read_map, .takes = "two whole numbers, such as 4x2",
     .excludes = "pairs", .help = "reorder ranks: with A ranks on each of B nodes, neighbours change node"},
    {"off_cache", 0, CB_IMBS, .value = "MIB[,LINE]", .read = cb_read_off_cache, .yields_to = "touch",
     .takes = "the cache's size in MiB, or -1 for 8, and optionally its line size in bytes",
     .help = "--touch=cold, for a cache of this size; -1 means 8"},
    {"warm_up", 0, CB_IMBS, SWITCH(imb_warmup), .help = "off is -x 0"},
    {"window_size", 0, CB_IMBS, .value = "N", COUNT(window, 1, CB_MAX_WINDOW), .help = "messages in flight (256)"},
    {"data_type", 0, CB_IMBS, .value = "TYPE", .read = cb_read_imb_type, .takes = "byte, char, int, float or double",
     .help = "byte, char, int, float or double (byte)"},
    {"red_data_type", 0, CB_IMBS, .value = "TYPE", .read = cb_read_reduced_type, .takes = "char, int, float or double",
     .help = "for reductions: char, int, float or double (float)"},
    {"contig_type", 0, CB_IMBS, .value = "base|base_vec|resize|resize_vec", CHOICE(layout, cb_layout_names),
     .help = "send one vector, or elements with gaps between them, or both"},
    {"sync", 0, CB_IMBS, SWITCH(imb_sync), .yields_to = "start", .help = "off is --start=none, for collectives"},
    {"imb_barrier", 0, CB_IMBS, SWITCH(imb_barrier), .yields_to = "start",
     .help = "on is --start=dissemination, for collectives"},
    {"root_shift", 0, CB_IMBS, .value = "on|off", .read = cb_read_root_shift, .takes = "on or off",
     .excludes = "root-rank", .help = "on is -k rotate, and off -k fixed:0"},
    {"msg_pause", 0, CB_IMBS, SWITCH(pause), .help = "rest after each size: a tenth of its time, 0.1 s at least"},
    {"thread_level", 0, CB_IMBS, .value = "LEVEL", CHOICE(thread_level, cb_thread_names),
     .takes = "single, funneled, serialized or multiple", .help = "single, funneled, serialized or multiple"},
    {"include", 0, CB_IMBS, NAMES, .help = "run these too, first"},
    {"exclude", 0, CB_IMBS, NAMES, .help = "leave these out"},
    {"input", 0, CB_IMBS, .value = "FILE", .no_variable = true, .help = "names of benchmarks, one a line"},
    {"list", 0, CB_IMBS, FLAG(list), .no_variable = true, .help = "print the names of the benchmarks"},

    /* cb's own */
    {"classic", FLAG(classic), .help = "measure as the original does; other options override its parts"},
    {"start", .value = "HOW", .read = cb_read_start, .yields_to = "sync imb_barrier",
     .takes = "auto, clock, barrier, double-barrier, dissemination, window:MICROSECONDS or none",
     .help = "auto, clock, barrier, double-barrier, dissemination, window:US or none"},
    {"touch", .value = "write|cold|none", CHOICE(touch, cb_touch_names), .yields_to = "off_cache",
     .help = "send new data each round, data from outside the cache, or the same"},
    {"policy", .value = "RULE", .read = cb_read_policy, .yields_to = "iterations iter",
     .takes = "adaptive, fixed, time:SECONDS, precision:PERCENT or volume:MIB, with a number above 0",
     .help = "adaptive, fixed, time:SECS, precision:PCT or volume:MIB"},
    {"timer", .value = "monotonic|tsc|wtime", CHOICE(timer, cb_timer_names), .help = "the clock to read"},
    {"sizes", .value = "A,B,...", .read = cb_read_size_list, .help = "exactly these sizes"},
    {"shuffle", .value = "SEED", .optional = true, .read = cb_read_shuffle,
     .takes = "no value, or a seed from 0 to 4294967295", .help = "measure sizes in random order, print in order"},
    {"pairs", .needs = CB_PAIRED, .value = "default|inter-node|intra-node", CHOICE(pairs, cb_pairs_names),
     .help = "choose partners by where they run"},
    {"op", .needs = CB_REDUCES, .lacks = CB_SWAPS, .value = "NAME", .read = cb_read_reduction,
     .takes = "sum, prod, min, max, band, bor, land or lor",
     .help = "the reduction: sum, prod, min, max, band, bor, land or lor (sum)"},
    {"expect", .value = "LIST", .read = cb_read_expect,
     .takes = "a list of inter-node, intra-node, shm, tcp, rdma, efa, psm2, opa, ib, cxi, ucx, ucx:TRANSPORT, "
              "ofi:PROVIDER and coll:COMPONENT",
     .help = "fail unless all hold: inter-node, intra-node, shm, tcp, rdma, efa, psm2,\n"
             "opa, ib, cxi, ucx, ucx:TRANSPORT, ofi:PROVIDER, coll:COMPONENT"},
    {"quick", .tools_only = true, FLAG(quick), .help = "cover every node in O(log N) rounds, not every pair"},
    {"min-bw", .tools_only = true, .value = "MB_PER_S", REAL(min_mb_per_s, 1e-3, 1e9),
     .help = "fail a link that carries less than this, in 10^6 bytes a second"},
    {"max-latency", .tools_only = true, .value = "US", REAL(max_latency_us, 1e-3, 1e9),
     .help = "fail a link whose half round trip takes longer, in microseconds"},
    {"jobs", .tools_only = true, .value = "FILE", .read = cb_read_path, AT(job_file), .takes = "a file",
     .excludes = "sizes message-size", .help = "jobs from a file: operation, size and, if wanted, rounds"},
    {"run-time", .tools_only = true, .value = "average|local|global", CHOICE(run_time, cb_run_time_names),
     .help = "a round's time: the mean of the ranks' own (average), the longest of\n"
             "them (local), or from first entry to last exit (global)"},
    {"summary", .tools_only = true, .value = "LIST", .read = cb_read_summaries, .excludes = "pilot",
     .takes = "a list of mean, median, min, max, variance and deviation",
     .help = "of the rounds' times: mean, median, min, max, variance, deviation"},
    {"pilot", .tools_only = true, .value = "PCT", REAL(pilot_pct, 0.01, 100), .excludes = "per-rank",
     .help = "print the rounds that each job needs for this precision, as a job file"},
    {"test", .tools_only = true, .value = "mann-whitney|welch", CHOICE(test, cb_test_names),
     .help = "the test of significance (mann-whitney)"},
    {"alpha", .tools_only = true, .value = "P", REAL(alpha, 1e-6, 0.5),
     .help = "the chance of any false alarm in a launch (0.05)"},
    {"relevance", .tools_only = true, .value = "PCT", REAL(relevance_pct, 0, 1000),
     .help = "the least difference that counts as a violation, in per cent (10)"},
    {"blocks", .tools_only = true, .value = "N", COUNT(blocks, 2, 1000), .help = "observations of each variant"},
    {"against-itself", .tools_only = true, FLAG(against_itself),
     .help = "compare each operation with itself, to see false alarms"},
    {"fail-on-violation", .tools_only = true, FLAG(fail_on_violation), .help = "end with status 2 if there is one"},
    {"detail", .tools_only = true, FLAG(detail), .help = "print every comparison"},
    {"stats", FLAG(stats), .help = "a richer table, with warnings in plain words"},
    {"per-rank", FLAG(per_rank), .help = "each rank's time and host"},
    {"json", PATH(json), .help = "append results as JSON Lines; a folder gets a new file"},
    {"csv", PATH(csv), .help = "append results as CSV"},
    {"samples", PATH(samples), .help = "append every round's entry and exit on every rank, as CSV"},
    {"label", .value = "KEY=VALUE", .read = cb_read_label, .takes = "KEY=VALUE, up to 255 bytes in all",
     .help = "store this with the results; repeatable"},
    {"progress", FLAG(progress), .help = "progress and time left, on stderr"},
    {"timeout", .value = "SECS", .read = cb_read_timeout, .takes = "seconds from 0.1 to 10000000, or 0 for none",
     .help = "give up after this long without progress (300); 0: never"},

    {"help", 'h', CB_OSUS, .in_imb_too = true, FLAG(help), .no_variable = true, .help = "print this text"},
    {"version", 'v', CB_OSUS, .in_imb_too = true, FLAG(version), .no_variable = true, .help = "print the version"},
};
/* clang-format on */

const int cb_option_count = CB_LENGTH(cb_options);

bool cb_option_applies(const struct cb_option *option, const struct cb_program *program)
{
    if (program->tool || option->tools_only)
        return program->tool && (cb_text_lists("help version", option->name) ||
                                 cb_text_lists(program->tool->options, option->name));
    bool imb = cb_dialect_of(program) == CB_IMB;
    if (imb ? option->owner == CB_OSUS && !option->in_imb_too : option->owner == CB_IMBS)
        return false;
    for (int i = 0; i < program->benchmark_count; i++)
        if ((!option->needs || cb_has(&program->benchmarks[i], option->needs)) &&
            !cb_has(&program->benchmarks[i], option->lacks))
            return true;
    return false;
}

void cb_option_variable(const struct cb_option *option, char name[CB_MAX_OPTION_NAME])
{
    snprintf(name, CB_MAX_OPTION_NAME, "CB_%s", option->name);
    for (char *c = name; *c; c++)
        *c = (char)(*c == '-' ? '_' : toupper((unsigned char)*c));
}
