#include "suite/check/options.h"

#include "common/cli/readers.h"
#include "common/cli/scan.h"
#include "suite/check/host_list.h"
#include "suite/check/inventory.h"

#include <math.h>
#include <string.h>

#define OWN(member) CB_OWN(struct cb_check_settings, member)

const struct cb_check_settings cb_check_defaults = {
    .tolerance_pct = 10, .latency_factor = 3, .load_s = CB_UNSET, .trial_ms = 20};

static const char *const raw_layer_names[] = {"auto", "ofi", "ucx", "none", NULL};

static CB_READER(read_min_bw)
{
    struct cb_check_settings *own = cb_check_own(settings);
    struct cb_fields fields = cb_fields(value, '%');
    own->min_mb_per_s = own->min_pct = 0;
    if (!cb_fields_next(&fields) || !strchr(value, '%'))
        return cb_scan_real(value, 1e-3, 1e9, &own->min_mb_per_s);
    return !strchr(value, '%')[1] && cb_scan_real(fields.field, 1e-3, 100, &own->min_pct);
}

static void write_min_bw(struct cb_json *json, const char *key, const struct cb_settings *settings)
{
    const struct cb_check_settings *own = cb_check_own(settings);
    cb_json_real(json, key, own->min_mb_per_s > 0 ? own->min_mb_per_s : NAN);
    cb_json_real(json, "min_bw_pct", own->min_pct > 0 ? own->min_pct : NAN);
}

static void count_name(const char *name CB_UNUSED, void *count)
{
    ++*(int *)count;
}

static CB_READER(read_reference)
{
    int count = 0;
    return cb_host_list_each(value, count_name, &count) && count > 0 &&
           cb_read_path(option, value, settings, error);
}

static void write_reference(struct cb_json *json, const char *key, const struct cb_settings *settings)
{
    cb_json_text_or_null(json, key, cb_check_own(settings)->reference);
}

static CB_READER(read_require_same)
{
    unsigned aspects = 0;
    for (struct cb_fields fields = cb_fields(value, ','); cb_fields_next(&fields);) {
        int aspect;
        if (!cb_scan_choice(fields.field, cb_aspect_names, &aspect))
            return false;
        aspects |= 1U << aspect;
    }
    cb_check_own(settings)->require_same = aspects;
    return aspects != 0;
}

static void write_require_same(struct cb_json *json, const char *key, const struct cb_settings *settings)
{
    cb_json_open(json, key, '[');
    for (int aspect = 0; aspect < CB_ASPECTS; aspect++)
        if (cb_check_own(settings)->require_same >> aspect & 1)
            cb_json_text(json, NULL, cb_aspect_names[aspect]);
    cb_json_close(json, ']');
}

/* clang-format off */
const struct cb_option cb_check_options[] = {
    {"quick", CB_AS_FLAG, OWN(quick), .effect = CB_REFINES,
     .help = "cover every node in O(log N) rounds, not every pair"},
    {"tolerance", .value = "PCT", CB_AS_REAL(1, 90), OWN(tolerance_pct), .effect = CB_NOTED,
     .help = "fail a node, link or uplink with this much less bandwidth than its peers (10)"},
    {"latency-tolerance", .value = "FACTOR", CB_AS_REAL(1.01, 1e6), OWN(latency_factor), .effect = CB_NOTED,
     .help = "fail a node or link with this many times its peers' latency (3)"},
    {"min-bw", .value = "LIMIT", .read = read_min_bw, .write = write_min_bw, .effect = CB_NOTED,
     .takes = "MB/s from 0.001 to 1000000000, or a share of the link's rate up to 100%",
     .help = "fail a link that carries less: MB/s, or a share of its rate, as 80%"},
    {"max-latency", .value = "US", CB_AS_REAL(1e-3, 1e9), OWN(max_latency_us), .effect = CB_NOTED,
     .help = "fail a link whose half round trip takes longer, in microseconds"},
    {"baseline", .value = "FILE", .read = cb_read_path, OWN(baseline), .takes = "a file or folder", .effect = CB_NOTED,
     .help = "fail nodes that are slower than when they last passed, in this --json file or folder of them"},
    {"reference", .value = "HOSTLIST", .read = read_reference, .write = write_reference, OWN(reference),
     .takes = "a Slurm host list, such as n[1-2],n7", .effect = CB_NOTED,
     .help = "these nodes of the job are known to be good: judge only the others"},
    {"require-same", .value = "LIST", .read = read_require_same, .write = write_require_same, .effect = CB_NOTED,
     .takes = "a list of devices, firmware, mtu, pcie, memlock, mpi, provider, binding and gpu",
     .help = "fail if one of these, such as mtu,firmware,mpi, differs between nodes or from the baseline"},
    {"local", CB_AS_FLAG, OWN(local), .effect = CB_UNSTORED,
     .excludes = "quick tolerance latency-tolerance min-bw max-latency load trial-time topology bad-nodes capture "
                 "raw-layer json csv memory",
     .help = "only hold this node's ports and set-up to --expect or --baseline, without MPI"},
    {"load", .value = "SECS", CB_AS_REAL(0, 1e7), OWN(load_s), .effect = CB_NOTED,
     .help = "have all ranks send at once for this long; 0 for not at all (3, or up to 9 if a node is suspect)"},
    {"trial-time", .value = "MS", CB_AS_REAL(1e-3, 1e3), OWN(trial_ms), .effect = CB_REFINES,
     .help = "the length of one bandwidth measurement; the default load is 150 times that (20)"},
    {"raw-layer", .value = "auto|ofi|ucx|none", CB_AS_CHOICE(raw_layer_names), OWN(raw_layer), .effect = CB_NOTED,
     .help = "the library with which a slow pair is tested again, to tell MPI from the fabric (auto)"},
    {"topology", .value = "FILE", .read = cb_read_path, OWN(topology), .takes = "a file", .effect = CB_NOTED,
     .help = "the switches, as in Slurm's topology.conf"},
    {"bad-nodes", .value = "FILE", .read = cb_read_path, OWN(bad_nodes), .takes = "a file", .effect = CB_UNSTORED,
     .help = "write the nodes that fail, as a Slurm host list"},
    {"capture", .value = "FOLDER", .read = cb_read_path, OWN(capture), .takes = "a folder", .effect = CB_UNSTORED,
     .help = "only save each node's device files there, as a test fixture"},
    {0},
};
/* clang-format on */
