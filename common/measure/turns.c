#include "common/measure/turns.h"

#include "common/base/alloc.h"
#include "common/stats/median.h"

/* `turns` are one layer's, and `first_turns` are those of the first layer. */
static struct cb_row summarise(const struct cb_row *turns, const struct cb_row *first_turns)
{
    double times[CB_TURNS], ratios[CB_TURNS];
    for (int turn = 0; turn < CB_TURNS; turn++) {
        times[turn] = turns[turn].measured.time_us;
        ratios[turn] = first_turns[turn].measured.time_us / times[turn];
    }
    double median_us = cb_median(times, CB_TURNS);
    int median = 0;
    while (median < CB_TURNS - 1 && turns[median].measured.time_us != median_us)
        median++;
    struct cb_row row = turns[median];
    if (turns != first_turns) {
        row.time_ratio = cb_median(ratios, CB_TURNS);
        row.time_ratio_low = cb_select(ratios, CB_TURNS, 1);
        row.time_ratio_high = cb_select(ratios, CB_TURNS, CB_TURNS - 2);
    }
    return row;
}

bool cb_turns_measure(const struct cb_row_request *request, struct cb_row *rows, struct cb_error *error)
{
    int count = request->table->layer_count, layer = 0;
    struct cb_row(*turns)[CB_TURNS] = cb_alloc(count, sizeof *turns);
    struct cb_table table = *request->table;
    struct cb_row_request own = *request;
    own.table = &table;
    bool has_row = true;
    for (int turn = 0; turn < CB_TURNS && error->status == CB_OK; turn++) {
        /* Every other turn has the reverse order, so that a steady drift favours no layer. */
        for (int i = 0; i < count && error->status == CB_OK; i++) {
            layer = turn % 2 ? count - 1 - i : i;
            table.layers = &request->table->layers[layer];
            has_row = cb_row_measure(&own, &turns[layer][turn], error);
            if (rows && has_row && error->status != CB_OK)
                rows[layer] = turns[layer][turn];
        }
    }
    for (int i = 0; rows && i < count && error->status == CB_OK; i++)
        rows[i] = summarise(turns[i], turns[0]);
    if (has_row && error->status != CB_OK) {
        struct cb_error cause = *error;
        *error = (struct cb_error){0};
        cb_fail_as(error, cause.status, "with %s: %s", request->table->layers[layer].word, cause.text);
    }
    free(turns);
    return has_row;
}
