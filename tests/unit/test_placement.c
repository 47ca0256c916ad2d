#include "common/ranks/cores.h"
#include "common/ranks/membership.h"
#include "tests/unit/check.h"

#include <string.h>

static struct cb_settings settings;

static void check_pairs(const struct cb_placement *placement, enum cb_pairs kind, int pairs, bool possible)
{
    settings.ranks.pairs = kind;
    struct cb_membership membership = {.paired = true, .group_size = 2 * pairs, .groups = 1};
    struct cb_error error = {0};
    if (CHECK(cb_membership_choose(&membership, placement, &settings.ranks, &error) == possible) &&
        possible) {
        struct cb_locality locality = {0};
        cb_membership_locality(&membership, placement->node_of, &locality);
        CHECK((kind == CB_PAIRS_INTER_NODE ? locality.across : locality.within) == pairs);
        CHECK(membership.members[0] == 0);
        for (int i = 0; i < 2 * pairs; i++)
            CHECK(cb_membership_position(&membership, membership.members[i]) == i);
    }
    cb_membership_free(&membership);
}

static void every_possible_pairing_is_found(void)
{
    cb_settings_init(&settings);
    for (int repeat = 0; repeat < 3000; repeat++) {
        int node_of[16], sizes[16] = {0}, largest = 0, local_pairs = 0;
        struct cb_placement placement = {.ranks = 2 + (int)random_below(15), .node_of = node_of};
        for (int rank = 0; rank < placement.ranks; rank++) {
            node_of[rank] = (int)random_below(cb_min(placement.nodes + 1, 1 + repeat % 4));
            placement.nodes = (int)cb_max(placement.nodes, node_of[rank] + 1);
            local_pairs += sizes[node_of[rank]]++ % 2;
            largest = (int)cb_max(largest, sizes[node_of[rank]]);
        }
        int pairs = 1 + (int)random_below(placement.ranks / 2);
        check_pairs(&placement, CB_PAIRS_INTER_NODE, pairs, pairs <= placement.ranks - largest);
        check_pairs(&placement, CB_PAIRS_INTRA_NODE, pairs, pairs <= local_pairs && sizes[0] > 1);
    }
}

static void map_transposes_as_in_imb(void)
{
    cb_settings_init(&settings);
    settings.ranks.map_rows = 3;
    settings.ranks.map_columns = 2;
    struct cb_membership membership = {.group_size = 7, .groups = 1};
    CHECK(cb_membership_choose(&membership, &(struct cb_placement){.ranks = 7}, &settings.ranks,
                               &(struct cb_error){0}));
    CHECK(memcmp(membership.members, (int[]){0, 3, 1, 4, 2, 5, 6}, 7 * sizeof(int)) == 0);
    cb_membership_free(&membership);
}

static bool shared(uint64_t a, uint64_t b, uint64_t c, int sharers[2])
{
    return cb_cores_find_sharing((struct cb_cpu_set[]){{{a}}, {{b}}, {{c}}}, 3, sharers);
}

static void sharing_a_core_is_recognised(void)
{
    int sharers[2];
    CHECK(!shared(1, 2, 4, sharers) && !shared(7, 7, 7, sharers) && !shared(0, 0, 0, sharers));
    CHECK(shared(3, 3, 3, sharers));
    CHECK(shared(14, 1, 1, sharers) && sharers[0] == 1 && sharers[1] == 2);

    char text[32];
    cb_cpu_set_format(&(struct cb_cpu_set){{0x10f, 1}}, text, sizeof text);
    CHECK(strcmp(text, "0-3,8,64") == 0);
}

int main(void)
{
    RUN(every_possible_pairing_is_found);
    RUN(map_transposes_as_in_imb);
    RUN(sharing_a_core_is_recognised);
    return failures > 0;
}
