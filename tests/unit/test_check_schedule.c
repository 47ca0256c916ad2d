#include "pt2pt/check/pace.h"
#include "pt2pt/check/schedule.h"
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

static void packing_loses_no_pair_and_books_no_node_twice(void)
{
    enum { NODES = 20, PAIRS = 100 };
    struct cb_pair pairs[PAIRS];
    int left[NODES][NODES] = {{0}};
    for (int i = 0; i < PAIRS; i++) {
        int a = (int)random_below(NODES);
        pairs[i] = cb_pair_of(a, (a + 1 + (int)random_below(NODES - 1)) % NODES);
        left[pairs[i].a][pairs[i].b]++;
    }
    for (int done = 0; done < PAIRS;) {
        int busy[NODES] = {0}, packed = cb_schedule_pack(pairs + done, PAIRS - done, NODES, 4);
        if (!CHECK(packed >= 1 && packed <= 4))
            return;
        for (; packed > 0; packed--, done++) {
            CHECK(busy[pairs[done].a]++ == 0 && busy[pairs[done].b]++ == 0);
            CHECK(left[pairs[done].a][pairs[done].b]-- > 0);
        }
    }
}

static void pace_finds_the_rate_despite_a_stall(void)
{
    for (int64_t message_ns = 20 * CB_US; message_ns < CB_SECOND; message_ns *= 3) {
        for (int stalled = 0; stalled < 4; stalled++) {
            struct cb_pace pace = cb_pace_begin(1, 3, 20 * CB_MS);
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
    RUN(packing_loses_no_pair_and_books_no_node_twice);
    RUN(pace_finds_the_rate_despite_a_stall);
    return failures > 0;
}
