#include "common/base/alloc.h"
#include "suite/check/pace.h"
#include "suite/check/schedule.h"
#include "tests/unit/check.h"

#include <string.h>

enum { MOST = 140 };

static int meetings[MOST][MOST];

static void play(int nodes, bool quick)
{
    memset(meetings, 0, sizeof meetings);
    for (int round = 0; round < cb_schedule_rounds(nodes, quick); round++) {
        struct cb_pair pairs[MOST / 2];
        int busy[MOST] = {0}, count = cb_schedule_round(nodes, quick, round, pairs);
        CHECK(count > 0 && count <= nodes / 2);
        for (int i = 0; i < count; i++) {
            int a = pairs[i].a, b = pairs[i].b;
            CHECK(0 <= a && a < b && b < nodes);
            CHECK(busy[a]++ == 0 && busy[b]++ == 0);
            meetings[a][b] = ++meetings[b][a];
        }
    }
}

static void every_pair_meets_once(void)
{
    for (int nodes = 2; nodes <= MOST; nodes++) {
        CHECK(cb_schedule_rounds(nodes, false) == nodes - 1 + nodes % 2);
        play(nodes, false);
        for (int a = 0; a < nodes; a++)
            for (int b = 0; b < a; b++)
                CHECK(meetings[a][b] == 1);
    }
}

static void quick_gives_every_node_two_partners_in_few_rounds(void)
{
    for (int nodes = 3; nodes <= MOST; nodes++) {
        CHECK(cb_schedule_rounds(nodes, true) <= 2 * log2(nodes) + 1);
        play(nodes, true);
        for (int a = 0; a < nodes; a++) {
            int partners = 0;
            for (int b = 0; b < nodes; b++) {
                CHECK(meetings[a][b] <= 1);
                partners += meetings[a][b];
            }
            CHECK(partners >= 2);
        }
    }
}

/* Each node's partner in the round, or -1. */
static void find_partners(int nodes, bool quick, int round, int *partners)
{
    struct cb_pair *pairs = cb_alloc(nodes / 2, sizeof *pairs);
    memset(partners, -1, (size_t)nodes * sizeof *partners);
    for (int i = cb_schedule_round(nodes, quick, round, pairs) - 1; i >= 0; i--) {
        int a = pairs[i].a, b = pairs[i].b;
        if (!CHECK(0 <= a && a < b && b < nodes && partners[a] < 0 && partners[b] < 0))
            break;
        partners[a] = b;
        partners[b] = a;
    }
    free(pairs);
}

static void a_node_of_a_large_cluster_meets_every_other_once(void)
{
    enum { LARGEST = 2000 };
    for (int trial = 0; trial < 3; trial++) {
        int nodes = MOST + (int)random_below(LARGEST - MOST), node = (int)random_below(nodes);
        int partners[LARGEST], met[LARGEST] = {0};
        for (int round = 0; round < cb_schedule_rounds(nodes, false); round++) {
            find_partners(nodes, false, round, partners);
            if (partners[node] >= 0)
                met[partners[node]]++;
        }
        for (int other = 0; other < nodes; other++)
            CHECK(met[other] == (other != node));
    }
}

/* Otherwise two parts that cannot reach each other would pass. */
static void quick_links_a_cluster_of_any_size_together(void)
{
    enum { LARGEST = 1 << 15 };
    static int partners[LARGEST];
    for (int trial = 0; trial < 30; trial++) {
        int nodes = 2 + (int)random_below((LARGEST - 2) >> random_below(12)), reached = 1;
        bool *linked = cb_alloc(nodes, sizeof *linked);
        linked[0] = true;
        CHECK(cb_schedule_rounds(nodes, true) <= 2 * log2(nodes) + 1);
        for (int round = 0; round < cb_schedule_rounds(nodes, true); round++) {
            find_partners(nodes, true, round, partners);
            for (int node = 0; node < nodes; node++)
                if (!linked[node] && partners[node] >= 0 && linked[partners[node]])
                    reached += linked[node] = true;
        }
        CHECK(reached == nodes);
        free(linked);
    }
}

static void pace_finds_the_rate_despite_a_stall(void)
{
    for (int64_t message_ns = 20 * CB_US; message_ns < CB_SECOND; message_ns *= 3) {
        for (int stalled = 0; stalled < 4; stalled++) {
            struct cb_pace pace = cb_pace_begin(20 * CB_MS);
            int trials = 0;
            for (; pace.messages > 0 && trials < 100; trials++)
                cb_pace_note(&pace,
                             30 * CB_US + pace.messages * message_ns + (trials == stalled) * CB_SECOND);
            CHECK(trials >= 3 && trials <= 6);
            CHECK(fabs(pace.messages_per_ns * (double)message_ns - 1) < 0.01);
        }
    }
}

int main(void)
{
    RUN(every_pair_meets_once);
    RUN(quick_gives_every_node_two_partners_in_few_rounds);
    RUN(a_node_of_a_large_cluster_meets_every_other_once);
    RUN(quick_links_a_cluster_of_any_size_together);
    RUN(pace_finds_the_rate_despite_a_stall);
    return failures > 0;
}
