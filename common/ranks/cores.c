#include "common/ranks/cores.h"

#include "common/base/host.h"
#include "common/base/numbers.h"
#include "common/base/text.h"

#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* In sysfs, index 0 and 1 are the level 1 caches, index 2 is level 2 and index 3 is level 3. */
enum { LAST_CACHE_INDEX = 3 };

static void add_cpu(struct cb_cpu_set *set, int cpu)
{
    if (cpu >= 0 && cpu < CB_MAX_CPUS)
        set->bits[cpu / 64] |= UINT64_C(1) << cpu % 64;
}

bool cb_cpu_set_holds(const struct cb_cpu_set *set, int cpu)
{
    return cpu < CB_MAX_CPUS && (set->bits[cpu / 64] >> cpu % 64 & 1);
}

void cb_cpu_set_format(const struct cb_cpu_set *set, char *text, size_t capacity)
{
    text[0] = '\0';
    for (int cpu = 0; cpu < CB_MAX_CPUS; cpu++) {
        if (!cb_cpu_set_holds(set, cpu))
            continue;
        int first = cpu;
        while (cb_cpu_set_holds(set, cpu + 1))
            cpu++;
        cb_text_append(text, capacity, "%s%d", text[0] ? "," : "", first);
        if (cpu > first)
            cb_text_append(text, capacity, "-%d", cpu);
    }
    if (strlen(text) == capacity - 1)
        memcpy(text + capacity - 4, "...", 4);
}

struct cb_cpu_set cb_own_cpus(void)
{
    struct cb_cpu_set cpus = {0};
    cpu_set_t mask[CB_MAX_CPUS / CPU_SETSIZE + 1];
    if (cb_host_affinity(mask, sizeof mask))
        for (int cpu = 0; cpu < CB_MAX_CPUS; cpu++)
            if (CPU_ISSET_S(cpu, sizeof mask, mask))
                add_cpu(&cpus, cpu);
    return cpus;
}

/* Replaces each CPU with the first number in `file` of the CPU's folder in sysfs. A CPU without that file is
 * left out, or with `keep_unknown` stands for itself. */
static struct cb_cpu_set map_cpus(const struct cb_cpu_set *cpus, const char *file, bool keep_unknown)
{
    struct cb_cpu_set found = {0};
    for (int cpu = 0; cpu < CB_MAX_CPUS; cpu++) {
        char text[32];
        if (!cb_cpu_set_holds(cpus, cpu))
            continue;
        if (cb_host_read(text, sizeof text, "/sys/devices/system/cpu/cpu%d/%s", cpu, file))
            add_cpu(&found, (int)strtol(text, NULL, 10));
        else if (keep_unknown)
            add_cpu(&found, cpu);
    }
    return found;
}

struct cb_cpu_set cb_cores_of(const struct cb_cpu_set *cpus)
{
    return map_cpus(cpus, "topology/thread_siblings_list", true);
}

struct cb_cpu_set cb_sockets_of(const struct cb_cpu_set *cpus)
{
    return map_cpus(cpus, "topology/physical_package_id", false);
}

struct cb_cpu_set cb_caches_of(const struct cb_cpu_set *cpus)
{
    struct cb_cpu_set found = {0};
    for (int index = LAST_CACHE_INDEX; index >= 0 && cb_cpu_set_count(&found) == 0; index--) {
        char file[64];
        snprintf(file, sizeof file, "cache/index%d/shared_cpu_list", index);
        found = map_cpus(cpus, file, false);
    }
    return found;
}

static bool is_subset(const struct cb_cpu_set *part, const struct cb_cpu_set *whole)
{
    for (int i = 0; i < CB_LENGTH(part->bits); i++)
        if (part->bits[i] & ~whole->bits[i])
            return false;
    return cb_cpu_set_count(part) > 0;
}

/* Whether more ranks are confined to the cores in `room` than there are cores in it. */
static bool is_oversubscribed(const struct cb_cpu_set *room, const struct cb_cpu_set *cores, int count,
                              int sharers[2])
{
    int inside = 0;
    for (int i = 0; i < count; i++)
        if (is_subset(&cores[i], room) && inside++ < 2)
            sharers[inside - 1] = i;
    return inside > cb_cpu_set_count(room);
}

bool cb_cores_find_sharing(const struct cb_cpu_set *cores, int count, int sharers[2])
{
    struct cb_cpu_set all = {0};
    for (int i = 0; i < count; i++) {
        if (is_oversubscribed(&cores[i], cores, count, sharers))
            return true;
        for (int word = 0; word < CB_LENGTH(all.bits); word++)
            all.bits[word] |= cores[i].bits[word];
    }
    return is_oversubscribed(&all, cores, count, sharers);
}

struct cb_cpu_set cb_cpu_set_parse(const char *text)
{
    struct cb_cpu_set set = {0};
    for (char *end; *text >= '0' && *text <= '9'; text = end + (*end == ',')) {
        long first = strtol(text, &end, 10), last = *end == '-' ? strtol(end + 1, &end, 10) : first;
        for (long cpu = first; cpu <= last && cpu < CB_MAX_CPUS; cpu++)
            add_cpu(&set, (int)cpu);
    }
    return set;
}

int cb_cpu_set_count(const struct cb_cpu_set *set)
{
    int count = 0;
    for (int i = 0; i < CB_LENGTH(set->bits); i++)
        count += __builtin_popcountll(set->bits[i]);
    return count;
}

bool cb_cpu_sets_are_apart(const struct cb_cpu_set *one, const struct cb_cpu_set *other)
{
    for (int i = 0; i < CB_LENGTH(one->bits); i++)
        if (one->bits[i] & other->bits[i])
            return false;
    return cb_cpu_set_count(one) > 0 && cb_cpu_set_count(other) > 0;
}
