/* One table to measure: a benchmark on one set of ranks, with one datatype, at several points. It holds all
 * that the measuring loop needs to know of the user's settings. */
#ifndef CB_MEASURE_TABLE_H
#define CB_MEASURE_TABLE_H

#include "common/fabric/evidence.h"
#include "common/fabric/open_mpi.h"
#include "common/measure/forms.h"
#include "common/measure/method.h"

/* What one row is measured at. */
struct cb_point {
    int64_t bytes;      /* the message size */
    int window;         /* messages in an iteration; 1 unless the operation is windowed or an aggregate */
    int64_t iterations; /* a count for this row alone, as -i would give it; 0 leaves that to the settings */
};

/* OSU's -V measures each size with this many windows: 1, 2, 4, ... 128. */
enum { CB_VARIED_WINDOWS = 8 };

/* A size that the memory limit (OSU's -M, IMB's -mem) leaves out. */
struct cb_left_out {
    int64_t bytes;
    int64_t need_bytes; /* what counted against the limit */
};

/* One of the layers of --layer. */
struct cb_layer_use {
    const char *word;     /* as the user named it */
    struct cb_layer *raw; /* NULL for MPI */

    /* On rank 0: what the layer is, and what its probes found. A text is empty if it is not known. */
    char version[64], path[64], transport[300], device[300];
};

struct cb_table {
    const struct cb_benchmark *benchmark;
    int chosen_index; /* of the benchmark, in the list of those that the user chose */
    enum cb_type type;
    enum cb_reduction reduction;     /* CB_OP_DEFAULT if the operation reduces nothing */
    struct cb_neighbours neighbours; /* this rank's, in a neighbourhood collective */

    /* Without its members[]. A plan can have many tables, so the ranks are listed only when a team is
     * formed. */
    struct cb_membership membership;

    /* From cb_table_apply_settings() */
    enum cb_layout_kind layout;
    const struct cb_layout_settings *layout_settings; /* not used if the layout is plain */
    const struct cb_memory *memory;
    struct cb_call_options options;
    struct cb_compute_options compute;
    struct cb_method method;

    /* From cb_table_choose_points() */
    struct cb_point *points; /* in the order in which they are printed */
    int point_count;
    int64_t range_max_bytes; /* the top of the range of sizes, before any limit */
    struct cb_left_out *left_out;
    int left_out_count;
    int64_t skipped_bytes; /* the smallest size that is left out, or 0 */
    bool nothing_fits;     /* every size above 0 is left out */

    /* From cb_inspect() */
    const struct cb_layer_use *layers; /* NULL without --layer. A row is measured on the first */
    int layer_count;
    struct cb_component component; /* the part of Open MPI that serves a collective */
    struct cb_gpu_evidence gpu;    /* the copies that the operation made of buffers on a GPU */
    int64_t attach_ns;             /* how long the operation's attach() took in the dry run */

    void *state; /* the first value of call->state, for a tool's own operations */
};

/* The fields of a call that follow from the point and from the rank's position in its group. */
struct cb_call cb_table_call(const struct cb_table *table, struct cb_point point, int position);

/* The bytes of one message at the point, without the gaps of a derived datatype. */
int64_t cb_table_carried_bytes(const struct cb_table *table, struct cb_point point);

/* Some harnesses find a row by searching the output for its size, such as " 64 ". Under --like, cb therefore
 * avoids repetition counts for which this is true. */
bool cb_table_count_looks_like_size(const struct cb_table *table, int64_t count);

/* How many rows a point yields. */
static inline int cb_row_count(const struct cb_table *table)
{
    return table->method.row_per_group ? table->membership.groups : 1;
}

#endif
