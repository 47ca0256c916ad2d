#include "common/measure/roots.h"

#include "common/base/alloc.h"
#include "common/base/numbers.h"

struct cb_roots cb_roots_spread(const int *group, int size, const int *node_of)
{
    /* Node and position in one number, so that sorting lists the positions node by node. */
    int64_t *sorted = cb_alloc(size, sizeof *sorted);
    for (int i = 0; i < size; i++)
        sorted[i] = (int64_t)node_of[group[i]] * size + i;
    cb_sort(sorted, size);

    struct cb_roots roots = {0};
    int wanted = (int)cb_min(size, CB_MAX_ROOTS);
    for (int i = 0; i < wanted; i++) {
        /* Root i comes from slice i of the list, and lies further into its slice than the root before. The
         * first rank of each slice would often be the first rank of a node, which is a special place in many
         * trees. */
        int64_t begin = (int64_t)i * size / wanted, end = (int64_t)(i + 1) * size / wanted;
        int64_t width = end - begin, offset = width >= wanted ? i * width / wanted : i % width;
        roots.positions[roots.count++] = (int)(sorted[begin + offset] % size);
    }
    free(sorted);
    return roots;
}

struct cb_roots cb_roots_choose(const struct cb_table *table, const int *group, const int *node_of)
{
    if (table->method.rooting == CB_ROOT_PER_BURST)
        return cb_roots_spread(group, table->membership.group_size, node_of);
    return (struct cb_roots){1, {table->method.rooting == CB_ONE_ROOT ? table->method.fixed_root : 0}};
}
