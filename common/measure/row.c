#include "common/measure/row.h"

#include "common/base/alloc.h"
#include "common/layer.h"
#include "common/measure/records.h"
#include "common/measure/results.h"

#include <math.h>

/* The first pass of an overlap benchmark times the call alone, which gives its pure time. In the second pass,
 * each rank then computes for as long as the call took on that rank. */
static bool measure_pure_time(struct cb_pass *pass, struct cb_point point, struct cb_row_results *pure)
{
    struct cb_overlap *overlap = &pass->loop->overlap;
    overlap->compute_ns = CB_NO_COMPUTATION;
    if (!cb_pass_run(pass))
        return false;
    *pure = cb_results_of(cb_pass_totals(pass), point);
    overlap->compute_ns = llround(cb_totals_own_us(&pass->team_totals) * CB_US);
    return true;
}

/* Runs the row's pass, or its two passes with overlap. Returns false if the synchronised start failed. */
static bool run_passes(const struct cb_row_request *request, struct cb_loop *loop, bool only_validates,
                       struct cb_row *rows)
{
    const struct cb_table *table = request->table;
    bool overlaps = table->benchmark->overlap != CB_NO_OVERLAP;
    struct cb_row row = cb_records_describe(loop, request->point);
    struct cb_row_results pure = {0};
    struct cb_pass *pass = cb_alloc(1, sizeof *pass);
    pass->loop = loop;
    pass->run_length = only_validates ? request->validation_run : request->timed_run;
    pass->by_group = cb_row_count(table) > 1;
    pass->only_validates = only_validates;

    bool ok = !overlaps || measure_pure_time(pass, request->point, &pure);
    if (!only_validates)
        pass->samples = (struct cb_sample_sink){request->samples.take, request->samples.context, &row};
    ok = ok && cb_pass_run(pass);
    if (ok && !only_validates) {
        row.measured = cb_results_of(cb_pass_totals(pass), request->point);
        if (overlaps)
            cb_results_add_overlap(&row.measured, cb_pass_totals(pass), &pure);
        cb_records_complete(pass, row, rows);
    }
    cb_pass_free(pass);
    free(pass);
    return ok;
}

/* Wrong data spreads from rank to rank, so the error to report is that of the first rank that received
 * any. */
static void agree_on_validation(const struct cb_loop *loop, struct cb_error *error)
{
    const struct cb_validation *found = &loop->validation;
    /* Negated, so that the maximum is the earliest. */
    int64_t own = found->defects ? -found->first_error_at : INT64_MIN;
    if (cb_channel_max(&loop->team->all, own) == own)
        *error = found->first_error;
    cb_channel_agree(&loop->team->all, error);
}

static bool begin_loop(const struct cb_row_request *request, struct cb_loop *loop, bool validated,
                       struct cb_error *error)
{
    struct cb_team *team = request->team;
    request->buffers->validated = validated;
    if (!cb_loop_begin(loop, request->table, team, request->buffers, request->point, team->comm, error))
        return false;
    if (request->timed_run.aggregate_ns)
        cb_loop_fit_aggregate(loop, request->timed_run.aggregate_ns);
    return true;
}

/* Fails if the raw layer has failed on any pair. The times and the validation then mean nothing. */
static bool end_loop(struct cb_loop *loop, struct cb_error *error)
{
    cb_loop_end(loop);
    const struct cb_layer *layer = loop->call.layer;
    if (layer && !cb_layer_works(layer))
        cb_fail(error, "--layer=%s: %s", loop->table->layers[0].word, layer->error.text);
    return !layer || cb_channel_agree(&loop->team->all, error);
}

bool cb_row_measure(const struct cb_row_request *request, struct cb_row *rows, struct cb_error *error)
{
    const struct cb_method *method = &request->table->method;
    if (!cb_team_prepare_start(request->team, method, error))
        return false;

    /* Validation needs a buffer for each message, and evicts the caches, which can halve a bandwidth. So it
     * has iterations of its own, and the timed ones are the same as without -c. --classic validates the timed
     * iterations, as OSU does. */
    struct cb_loop loop;
    struct cb_validation validation = {0};
    if (method->validate && !method->classic) {
        if (!begin_loop(request, &loop, true, error))
            return false;
        run_passes(request, &loop, true, NULL);
        if (!end_loop(&loop, error))
            return false;
        validation = loop.validation;
    }
    if (!begin_loop(request, &loop, method->validate && method->classic, error))
        return false;
    loop.validation = validation;

    /* No row may mix two kinds of start, so after a fall-back it is measured again. */
    bool ok = true;
    while (ok && !run_passes(request, &loop, false, rows))
        ok = cb_team_fall_back(request->team, method, error);
    if (!end_loop(&loop, error)) {
        for (int i = 0; ok && rows && i < cb_row_count(request->table); i++)
            rows[i].benchmark = NULL;
        return false;
    }

    if (ok && method->validate)
        agree_on_validation(&loop, error);
    return ok;
}
