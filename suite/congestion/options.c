#include "suite/congestion/options.h"

#include "common/base/numbers.h"
#include "common/cli/readers.h"
#include "common/cli/scan.h"

const char *const cb_congestor_names[] = {"alltoall", "incast", "put-incast", "get-bcast", NULL};

#define OWN(member) CB_OWN(struct cb_congestion_settings, member)

static CB_READER(read_congestors)
{
    unsigned *chosen = cb_option_field(option, settings);
    *chosen = 0;
    for (struct cb_fields names = cb_fields(value, ','); cb_fields_next(&names);) {
        int congestor;
        if (!cb_scan_choice(names.field, cb_congestor_names, &congestor))
            return false;
        *chosen |= 1U << congestor;
    }
    return *chosen != 0;
}

static void write_congestors(struct cb_json *json, const char *key, const struct cb_settings *settings)
{
    char list[64] = "";
    for (int i = 0; i < CB_CONGESTORS; i++)
        if (cb_congestion_own(settings)->congestors & 1U << i)
            cb_text_append(list, sizeof list, "%s%s", list[0] ? "," : "", cb_congestor_names[i]);
    cb_json_text_or_null(json, key, list);
}

/* The size must be a multiple of the row's minimum, which is one element. */
static CB_READER(read_size)
{
    const int64_t *bytes = cb_option_field(option, settings);
    return cb_read_bytes(option, value, settings, error) && *bytes <= CB_GIB &&
           *bytes % (int64_t)option->minimum == 0;
}

/* The sizes are recorded with the results. */
#define SIZE(kind, element_bytes)                                                                            \
    .value = "BYTES", .read = read_size, OWN(bytes[kind]), .minimum = (element_bytes), .effect = CB_UNSTORED
#define ANY_SIZE(kind) SIZE(kind, 1), .takes = "bytes from 1 to 1G, such as 8 or 64K"

/* clang-format off */
const struct cb_option cb_congestion_options[] = {
    {"congestors", .value = "LIST", .read = read_congestors, .write = write_congestors, OWN(congestors),
     .takes = "a list of alltoall, incast, put-incast and get-bcast, separated by commas",
     .help = "the load: alltoall, incast, put-incast, get-bcast (all that get two nodes)"},
    {"congestor-size", ANY_SIZE(CB_CONGESTOR_SIZE), .help = "the size of the congestors' messages (4K)"},
    {"victims", .value = "PCT", CB_AS_REAL(0.01, 99), OWN(victims_pct),
     .help = "the share of the nodes that are victims, in per cent; at least two nodes (20)"},
    {"max-impact", .value = "FACTOR", CB_AS_REAL(1, 1e6), OWN(max_impact), .effect = CB_NOTED,
     .help = "end with status 2 if a factor is larger, and with 3 if that cannot be ruled out"},

    {"latency-size", ANY_SIZE(CB_LATENCY_SIZE), .help = "the size of the ring latency's messages (8)"},
    {"bandwidth-size", ANY_SIZE(CB_BANDWIDTH_SIZE), .help = "the size of the ring bandwidth's messages (128K)"},
    {"allreduce-size", SIZE(CB_ALLREDUCE_SIZE, 8), .takes = "a multiple of 8 bytes up to 1G, such as 8 or 64K",
     .help = "the size of the allreduce (8)"},
    {"seed", .value = "N", CB_AS_COUNT(0, 4294967295.0), OWN(seed), .effect = CB_REFINES,
     .help = "chooses the nodes' roles and the rings (1 in cb_congestion, otherwise random)"},
    {"time", .value = "SECS", CB_AS_REAL(1e-4, 1e6), OWN(seconds), .effect = CB_REFINES, .key = "time_s",
     .help = "measure for about this long (30)"},
    {0},
};
/* clang-format on */
