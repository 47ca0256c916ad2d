#include "suite/guidelines/variants.h"

#include "common/base/alloc.h"
#include "common/base/watchdog.h"
#include "common/measure/buffers.h"
#include "common/measure/datatype.h"
#include "suite/guidelines/options.h"

static void add_variant(struct cb_variant_set *set, enum cb_role role, struct cb_emulation implementation,
                        int point)
{
    const struct cb_workspace *workspace = set->table->state;
    set->variants = cb_resize(set->variants, set->variant_count + 1, sizeof *set->variants);
    set->variants[set->variant_count++] = (struct cb_variant){
        role, implementation, point, .skipped = cb_nodes_unmet_need(&workspace->nodes, implementation.needs)};
}

static void add_size(struct cb_variant_set *set, const struct cb_emulated *emulated, int point,
                     bool against_itself)
{
    add_variant(set, CB_LIBRARY, (struct cb_emulation){"library", .call = emulated->library->call}, point);
    if (against_itself) {
        add_variant(set, CB_CONTROL, (struct cb_emulation){"itself", .call = emulated->library->call}, point);
        return;
    }
    for (const struct cb_emulation *implementation = emulated->emulations; implementation->name;
         implementation++)
        add_variant(set, CB_EMULATION, *implementation, point);
    for (const struct cb_emulation *implementation = cb_in_pieces; implementation->name; implementation++)
        if (set->table->points[point].bytes / cb_type_bytes(set->table->type) >= implementation->pieces)
            add_variant(set, CB_PIECES, *implementation, point);
}

int64_t cb_variant_scratch_bytes(const struct cb_variant_set *set, const struct cb_variant *variant,
                                 const struct cb_team *team, int root)
{
    const struct cb_table *table = set->table;
    struct cb_call call = cb_table_call(table, table->points[variant->point], team->position);
    struct cb_workspace workspace = *(const struct cb_workspace *)table->state;
    workspace.library = table->benchmark->operation;
    call.state = &workspace;
    call.root = root;
    return variant->implementation.scratch && !variant->skipped
               ? variant->implementation.scratch(&call) * call.element_bytes
               : 0;
}

/* All variants share one scratch buffer, which is as large as the largest need. A variant is skipped if any
 * rank lacks the memory to enlarge that buffer for it. */
static void skip_what_does_not_fit(struct cb_variant_set *set, const struct cb_team *team)
{
    const struct cb_job *job = team->job;
    struct cb_buffers buffers;
    cb_team_buffers(team, set->table, &buffers);
    int64_t buffer_bytes = cb_buffers_need(&buffers), granted = 0;
    for (int i = 0; i < set->variant_count; i++) {
        struct cb_variant *variant = &set->variants[i];
        if (variant->skipped || !variant->implementation.scratch)
            continue;
        int64_t wanted = granted;
        for (int root = 0; root < buffers.roots.count; root++)
            wanted =
                cb_max(wanted, cb_variant_scratch_bytes(set, variant, team, buffers.roots.positions[root]));
        bool fits = cb_memory_check_room(job->settings, &job->placement, buffer_bytes + wanted,
                                         &(struct cb_error){0});
        if (cb_channel_max(&team->all, !fits))
            variant->skipped = "there is not enough memory for its scratch buffers";
        else
            granted = wanted;
        cb_watchdog_feed();
    }
}

void cb_variants_list(struct cb_variant_set *set, const struct cb_table *table,
                      const struct cb_emulated *emulated, const struct cb_team *team)
{
    *set = (struct cb_variant_set){.table = table};
    for (int point = 0; point < table->point_count; point++)
        add_size(set, emulated, point, cb_guidelines_own(team->job->settings)->against_itself);
    skip_what_does_not_fit(set, team);
}

void cb_variants_free(struct cb_variant_set *set)
{
    for (int i = 0; i < set->variant_count; i++) {
        free(set->variants[i].block_us);
        free(set->variants[i].delays_us);
    }
    free(set->variants);
}
