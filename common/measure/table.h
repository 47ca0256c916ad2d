/* One table to measure: a benchmark, on one membership, with one datatype, at several points. */
#ifndef CB_MEASURE_TABLE_H
#define CB_MEASURE_TABLE_H

#include "common/fabric/evidence.h"
#include "common/fabric/open_mpi.h"
#include "common/measure/forms.h"
#include "common/measure/method.h"

/* What one row is measured at. */
struct cb_point {
    int64_t bytes;
    int window;
    int64_t iterations; /* as -i would give them; 0 leaves that to the settings */
};

enum { CB_SWEPT_WINDOWS = 8 };

struct cb_table {
    const struct cb_benchmark *benchmark;
    int turn; /* the benchmark's place among those chosen */
    enum cb_type type;
    enum cb_reduction reduction; /* CB_OP_DEFAULT if it has none */
    enum cb_layout_kind layout;
    const struct cb_layout_settings *layout_settings; /* unless the layout is plain */
    const struct cb_memory *memory;
    struct cb_call_options options;
    struct cb_compute_options compute;
    struct cb_neighbours neighbours; /* this rank's */
    struct cb_membership membership; /* without members: they are chosen when needed, to keep memory flat */
    struct cb_method method;
    struct cb_point *points; /* in the order in which they are printed */
    int point_count;
    struct cb_left_out {
        int64_t bytes, need_bytes;
    } * left_out; /* the sizes that -M or -mem leaves out */
    int left_out_count;
    int64_t skipped_bytes;         /* the smallest of them, or 0 */
    bool nothing_fits;             /* it leaves out all but size 0 */
    void *state;                   /* what a call's state starts as, for a tool's own operations */
    struct cb_component component; /* of a collective */
    struct cb_gpu_evidence gpu;    /* if its operation was watched */
    int64_t attach_ns;             /* what its set-up took in the rehearsal */
};

/* The part of a call that follows from the point and from a rank's position in its group. */
struct cb_call cb_table_call(const struct cb_table *table, struct cb_point point, int position);

/* The bytes of one message at the point, without gaps. */
int64_t cb_table_carried_bytes(const struct cb_table *table, struct cb_point point);

/* Some harnesses find a row by searching the output for its size, such as " 64 ". Under --like, cb therefore
 * avoids repetition counts for which this is true. */
bool cb_table_count_looks_like_size(const struct cb_table *table, int64_t count);

#endif
