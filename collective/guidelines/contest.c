#include "collective/guidelines/contest.h"

#include "common/base/alloc.h"
#include "common/base/watchdog.h"
#include "common/measure/buffers.h"
#include "common/measure/datatype.h"
#include "common/measure/host_memory.h"

static void add(struct cb_contest *contest, enum cb_role role, struct cb_emulation way, int point)
{
    const struct cb_kit *kit = contest->table->state;
    contest->entrants = cb_resize(contest->entrants, contest->entrant_count + 1, sizeof *contest->entrants);
    contest->entrants[contest->entrant_count++] =
        (struct cb_entrant){role, way, point, .skipped = cb_nodes_lack(&kit->nodes, way.needs)};
}

static void add_size(struct cb_contest *contest, const struct cb_emulated *emulated, int point,
                     bool against_itself)
{
    add(contest, CB_LIBRARY, (struct cb_emulation){"library", .call = emulated->library->call}, point);
    if (against_itself) {
        add(contest, CB_TWIN, (struct cb_emulation){"itself", .call = emulated->library->call}, point);
        return;
    }
    for (const struct cb_emulation *way = emulated->emulations; way->name; way++)
        add(contest, CB_EMULATION, *way, point);
    for (const struct cb_emulation *way = cb_in_pieces; way->name; way++)
        if (contest->table->points[point].bytes / cb_type_bytes(contest->table->type) >= way->pieces)
            add(contest, CB_PIECES, *way, point);
}

int64_t cb_entrant_scratch_bytes(const struct cb_contest *contest, const struct cb_entrant *entrant,
                                 const struct cb_team *team, int root)
{
    const struct cb_table *table = contest->table;
    struct cb_call call =
        cb_table_call(table, team->job->settings, table->points[entrant->point], team->position);
    struct cb_kit kit = *(const struct cb_kit *)table->state;
    kit.library = table->benchmark->operation;
    call.state = &kit;
    call.root = root;
    return entrant->way.scratch && !entrant->skipped ? entrant->way.scratch(&call) * call.element_bytes : 0;
}

/* The entrants share their scratch memory, so each is tried on top of those before it. */
static void skip_what_does_not_fit(struct cb_contest *contest, const struct cb_team *team)
{
    const struct cb_job *job = team->job;
    struct cb_buffers buffers;
    cb_buffers_init(&buffers, contest->table, job->settings, &team->lineup, team->position,
                    job->placement.node_of);
    int64_t buffer_bytes = cb_buffers_need(&buffers), granted = 0;
    for (int i = 0; i < contest->entrant_count; i++) {
        struct cb_entrant *entrant = &contest->entrants[i];
        if (entrant->skipped || !entrant->way.scratch)
            continue;
        int64_t wanted = granted;
        for (int root = 0; root < buffers.roots.count; root++)
            wanted = cb_max(wanted,
                            cb_entrant_scratch_bytes(contest, entrant, team, buffers.roots.positions[root]));
        bool fits = cb_host_memory_check(&job->placement, buffer_bytes + wanted, &(struct cb_error){0});
        if (cb_link_max(&team->all, !fits))
            entrant->skipped = "there is not enough memory for its scratch buffers";
        else
            granted = wanted;
        cb_watchdog_feed();
    }
}

void cb_contest_enter(struct cb_contest *contest, const struct cb_table *table,
                      const struct cb_emulated *emulated, const struct cb_team *team)
{
    *contest = (struct cb_contest){.table = table};
    for (int point = 0; point < table->point_count; point++)
        add_size(contest, emulated, point, team->job->settings->against_itself);
    skip_what_does_not_fit(contest, team);
}

void cb_contest_free(struct cb_contest *contest)
{
    for (int i = 0; i < contest->entrant_count; i++)
        free(contest->entrants[i].block_us);
    free(contest->entrants);
}
