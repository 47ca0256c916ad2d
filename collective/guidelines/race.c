#include "collective/guidelines/race.h"

#include "collective/guidelines/significance.h"
#include "common/base/alloc.h"
#include "common/base/watchdog.h"
#include "common/measure/row.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>
#include <unistd.h>

/* A turn is short, so that the turns of a block meet the same machine. */
enum { TURN_US = 1000, FEWEST_ROUNDS = 3, MOST_ROUNDS = 21 };

/* The contest's table, with a call that changes from turn to turn. Holds pointers into itself. */
struct track {
    struct cb_race *race;
    struct cb_contest *contest;
    struct cb_operation operation;
    struct cb_benchmark benchmark;
    struct cb_table table;
    struct cb_kit kit;
    struct cb_buffers buffers;
    bool spoiled; /* the start changed in mid-contest */
};

static void lay_track(struct track *track, struct cb_race *race, struct cb_contest *contest)
{
    const struct cb_table *table = contest->table;
    *track = (struct track){race,
                            contest,
                            *table->benchmark->operation,
                            *table->benchmark,
                            *table,
                            .kit = *(const struct cb_kit *)table->state};
    track->kit.library = table->benchmark->operation;
    track->benchmark.operation = &track->operation;
    track->table.benchmark = &track->benchmark;
    track->table.state = &track->kit;
    if (race->start_abandoned)
        track->table.method.start = CB_START_DISSEMINATION;
}

static bool allocate_scratch(struct track *track, int root, struct cb_error *error)
{
    const struct cb_contest *contest = track->contest;
    int64_t bytes = 1;
    for (int i = 0; i < contest->entrant_count; i++)
        bytes =
            cb_max(bytes, cb_entrant_scratch_bytes(contest, &contest->entrants[i], track->race->team, root));
    track->kit.scratch = NULL;
    if (posix_memalign(&track->kit.scratch, (size_t)sysconf(_SC_PAGESIZE), (size_t)bytes) != 0)
        return cb_fail(error, "not enough memory: could not allocate %" PRId64 " bytes of scratch", bytes);
    memset(track->kit.scratch, 0, (size_t)bytes);
    return true;
}

/* Each block has new memory, so that no one lucky placement of pages decides the contest. */
static bool open_block(struct track *track, int block, struct cb_error *error)
{
    const struct cb_team *team = track->race->team;
    struct cb_buffers buffers;
    cb_buffers_init(&buffers, &track->table, team->job->settings, &team->lineup, team->position,
                    team->job->placement.node_of);
    int root = buffers.roots.positions[block % buffers.roots.count];
    buffers.roots = (struct cb_roots){1, {root}};
    track->buffers = buffers;
    allocate_scratch(track, root, error);
    return cb_link_agree(&team->all, error);
}

static void name_the_entrant(const struct track *track, const struct cb_entrant *entrant,
                             struct cb_error *error)
{
    struct cb_error cause = *error;
    *error = (struct cb_error){0};
    cb_fail_as(error, cause.status, "%s by %s: %s", track->benchmark.name, entrant->way.name, cause.text);
}

static bool take_turn(struct track *track, struct cb_entrant *entrant, int block, struct cb_error *error)
{
    struct cb_team *team = track->race->team;
    struct cb_row_request request = {&track->table, team, &track->buffers,
                                     track->table.points[entrant->point], .smaller_rounds = INT64_MAX};
    request.point.rounds = entrant->rounds;
    track->operation.call = entrant->way.call;
    cb_watchdog_doing("measuring %s by %s at %" PRId64 " bytes", track->benchmark.name, entrant->way.name,
                      request.point.bytes);
    struct cb_row row = {0};
    cb_row_measure(&request, &row, error);
    if (error->status != CB_OK) {
        name_the_entrant(track, entrant, error);
        return false;
    }
    entrant->block_us[block] = row.figures.median_us;
    track->spoiled = team->start.kind != track->table.method.start;
    return !track->spoiled;
}

static bool run_block(struct track *track, int block, struct cb_error *error)
{
    struct cb_contest *contest = track->contest;
    int *order = cb_alloc(contest->entrant_count, sizeof *order);
    cb_shuffle(order, contest->entrant_count, track->race->seed++);
    bool ok = open_block(track, block, error);
    for (int i = 0; ok && i < contest->entrant_count; i++)
        if (!contest->entrants[order[i]].skipped)
            ok = take_turn(track, &contest->entrants[order[i]], block, error);
    cb_buffers_free(&track->buffers);
    free(track->kit.scratch);
    free(order);
    return ok;
}

/* From the trial block. All entrants of a size get as many rounds, so that their medians scatter alike. */
static int64_t choose_rounds(const struct track *track, int point)
{
    const struct cb_contest *contest = track->contest;
    const struct cb_team *team = track->race->team;
    int64_t rounds = cb_count_for(&team->job->settings->rounds, track->table.points[point].bytes);
    if (rounds != CB_UNSET)
        return rounds;
    double total_us = 0, count = 0;
    for (int i = 0; i < contest->entrant_count; i++) {
        if (contest->entrants[i].point == point && !contest->entrants[i].skipped) {
            total_us += contest->entrants[i].block_us[0];
            count++;
        }
    }
    /* Odd, so that the median is a round's own time. */
    rounds = (int64_t)fmax(FEWEST_ROUNDS, fmin(TURN_US * count / total_us, MOST_ROUNDS)) | 1;
    cb_link_share(&team->all, &rounds, sizeof rounds);
    return rounds;
}

static void set_rounds(struct cb_contest *contest, int point, int64_t rounds)
{
    for (int i = 0; i < contest->entrant_count; i++)
        if (contest->entrants[i].point == point)
            contest->entrants[i].rounds = rounds;
}

static bool run_blocks(struct track *track, struct cb_error *error)
{
    struct cb_race *race = track->race;
    /* The trial block does not count: the library opens connections and builds its trees in it. */
    for (int point = 0; point < track->table.point_count; point++)
        set_rounds(track->contest, point, 1);
    if (!run_block(track, 0, error))
        return false;
    for (int point = 0; point < track->table.point_count; point++)
        set_rounds(track->contest, point, choose_rounds(track, point));
    for (int block = 0; block < race->blocks; block++) {
        if (!run_block(track, block, error))
            return false;
        if (race->team->position == 0)
            cb_progress_step(&race->progress, race->team->job);
    }
    return true;
}

bool cb_race_run(struct cb_race *race, struct cb_contest *contest, struct cb_error *error)
{
    for (int i = 0; i < contest->entrant_count; i++)
        contest->entrants[i].block_us = cb_alloc(race->blocks, sizeof(double));
    struct track track;
    int done_before = race->progress.done;
    /* Times that are compared must have had the same start: after a fall-back the contest begins again. */
    do {
        race->progress.done = done_before;
        lay_track(&track, race, contest);
        run_blocks(&track, error);
        race->start_abandoned |= track.spoiled;
    } while (track.spoiled);
    contest->start = track.table.method.start;
    for (int i = 0; i < contest->entrant_count; i++)
        contest->entrants[i].median_us = cb_median(contest->entrants[i].block_us, race->blocks);
    return error->status == CB_OK;
}
