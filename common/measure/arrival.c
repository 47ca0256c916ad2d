#include "common/measure/arrival.h"

#include "common/base/numbers.h"

bool cb_arrival_suits(const struct cb_table *table, struct cb_error *error)
{
    const struct cb_benchmark *benchmark = table->benchmark;
    const struct cb_arrival_settings *arrival = &table->method.arrival;
    enum cb_start_kind start = table->method.start;
    int ranks = table->membership.group_size;
    if (arrival->kind == CB_ARRIVAL_NONE)
        return true;
    if (!cb_is_collective(benchmark))
        return cb_fail(error, "--arrival applies to collectives, and %s is not one: name only collectives",
                       benchmark->name);
    if (!cb_start_is_synchronised(start))
        return cb_fail(error,
                       "--arrival needs a synchronised start to measure the delays from, but the start is "
                       "'%s': use --start=clock",
                       cb_start_names[start]);
    if (arrival->kind == CB_ARRIVAL_ROOT && !benchmark->operation->ranks.rooted)
        return cb_fail(
            error, "--arrival=%s: %s has no root. Use first or last, or name only collectives with a root",
            arrival->name, benchmark->name);
    if (arrival->kind == CB_ARRIVAL_FILE && arrival->rank_count != ranks)
        return cb_fail(error, "--arrival: the file has delays for %d rank(s), but %s runs on %d%s",
                       arrival->rank_count, benchmark->name, ranks,
                       benchmark->family->ranks == CB_DOUBLING && ranks < arrival->rank_count
                           ? ". Use -npmin to leave out the smaller rank counts"
                           : "");
    return true;
}

int64_t cb_arrival_delay_ns(const struct cb_arrival_settings *arrival, int rank, int ranks, int root)
{
    int64_t max_ns = arrival->max_delay_ns;
    switch (arrival->kind) {
    case CB_ARRIVAL_FIRST:
        return rank == 0 ? max_ns : 0;
    case CB_ARRIVAL_LAST:
        return rank == ranks - 1 ? max_ns : 0;
    case CB_ARRIVAL_ROOT:
        return rank == root ? max_ns : 0;
    case CB_ARRIVAL_ASCENDING:
        return max_ns * rank / cb_max(ranks - 1, 1);
    case CB_ARRIVAL_DESCENDING:
        return max_ns * (ranks - 1 - rank) / cb_max(ranks - 1, 1);
    case CB_ARRIVAL_RANDOM:
        /* The same in every iteration and launch, so that algorithms meet the same pattern. */
        return (int64_t)(cb_mix(cb_mix((uint64_t)arrival->seed) + (uint64_t)rank) % (uint64_t)(max_ns + 1));
    case CB_ARRIVAL_FILE:
        return arrival->delays_ns[rank];
    default:
        return 0;
    }
}
