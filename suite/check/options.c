#include "suite/check/options.h"

#include "common/cli/readers.h"
#include "common/cli/scan.h"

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
    {"baseline", .value = "FILE", .read = cb_read_path, OWN(baseline), .takes = "a file", .effect = CB_NOTED,
     .help = "fail nodes that are slower than in the last passed check of this --json file"},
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
