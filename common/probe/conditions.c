#include "common/probe/conditions.h"

#include "common/base/alloc.h"
#include "common/base/host.h"
#include "common/base/numbers.h"
#include "common/base/simulator.h"
#include "common/base/text.h"
#include "common/clock/timer.h"
#include "common/fabric/open_mpi.h"
#include "common/fabric/sysfs.h"
#include "common/ranks/cores.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

const char *const cb_condition_names[] = {"binding", "governor", "cma"};

/* The distinct values of one condition, in alphabetical order. Linux has six governors, and ranks are seldom
 * bound in more than two ways. */
enum { MAX_VALUES = 6, MAX_VALUE = 16 };
struct values {
    int count;
    char text[MAX_VALUES + 1][MAX_VALUE]; /* a last value beyond MAX_VALUES is shown as "..." */
};

static int compare_texts(const void *one, const void *other)
{
    return strcmp(one, other);
}

static void add_value(struct values *values, const char *text)
{
    if (values->count > MAX_VALUES ||
        bsearch(text, values->text, (size_t)values->count, MAX_VALUE, compare_texts))
        return;
    snprintf(values->text[values->count++], MAX_VALUE, "%s", text);
    qsort(values->text, (size_t)values->count, MAX_VALUE, compare_texts);
}

static void add_binding(struct values *values, const struct cb_cpu_set *cpus)
{
    char text[MAX_VALUE], online[4096];
    cb_host_read(online, sizeof online, "/sys/devices/system/cpu/online");
    struct cb_cpu_set all = cb_cpu_set_parse(online), cores = cb_cores_of(cpus);
    int count = cb_cpu_set_count(&cores);
    snprintf(text, sizeof text, "%d-cores", count);
    add_value(values, count == 0                                         ? "unknown"
                      : cb_cpu_set_count(cpus) == cb_cpu_set_count(&all) ? "none"
                      : count == 1                                       ? "core"
                                                                         : text);
}

static void add_governors(struct values *values, const struct cb_cpu_set *cpus)
{
    for (int cpu = 0; cpu < CB_MAX_CPUS; cpu++) {
        char folder[64], governor[MAX_VALUE];
        if (!cb_cpu_set_holds(cpus, cpu))
            continue;
        snprintf(folder, sizeof folder, "/sys/devices/system/cpu/cpu%d/cpufreq", cpu);
        bool known = cb_sysfs_text(governor, sizeof governor, folder, "scaling_governor");
        add_value(values, known ? governor : "unknown");
    }
    if (values->count == 0)
        add_value(values, "unknown");
}

/* A rank offers a number in its memory for another to read. The reader checks the number, because a rank in a
 * container of its own may see some other process under that pid. */
struct offer {
    pid_t pid;
    const int64_t *address;
    int64_t number;
};

/* Trying is the only way to know, since Yama, seccomp and namespaces can each forbid it. */
static void add_cma(struct values *values, const struct offer *offer)
{
    int64_t copy;
    if (CB_SIMULATED)
        add_value(values, "unknown");
    else if (cb_open_mpi_shuns_cma())
        add_value(values, "off");
    else if (cb_host_read_process(offer->pid, offer->address, &copy, sizeof copy) && copy == offer->number)
        add_value(values, "allowed");
    else
        add_value(values, "denied");
}

static void merge(const void *item, void *context)
{
    const struct values *more = item;
    struct values *all = context;
    for (int condition = 0; condition < CB_CONDITIONS; condition++)
        for (int i = 0; i < more[condition].count; i++)
            add_value(&all[condition], more[condition].text[i]);
}

static void unite(const void *item, void *context)
{
    const struct cb_cpu_set *more = item;
    struct cb_cpu_set *all = context;
    for (int i = 0; i < CB_LENGTH(all->bits); i++)
        all->bits[i] |= more->bits[i];
}

static struct cb_channel channel_of_own_node(const struct cb_placement *placement,
                                             const struct cb_channel *world)
{
    int *members = cb_alloc(placement->ranks, sizeof *members), count = 0;
    for (int rank = 0; rank < placement->ranks; rank++)
        if (placement->node_of[rank] == placement->node_of[placement->rank])
            members[count++] = rank;
    struct cb_channel node;
    cb_channel_init(&node, world->comm, members, count, placement->node_of);
    free(members);
    return node;
}

struct cb_conditions cb_conditions_find(const struct cb_placement *placement, const struct cb_channel *world)
{
    struct values own[CB_CONDITIONS] = {0}, all[CB_CONDITIONS] = {0};
    struct cb_channel node = channel_of_own_node(placement, world);
    struct cb_cpu_set cpus = cb_own_cpus(), node_cpus = {0};
    add_binding(&own[CB_CONDITION_BINDING], &cpus);
    cb_channel_gather(&node, &cpus, sizeof cpus, unite, &node_cpus);
    if (cb_channel_is_root(&node))
        add_governors(&own[CB_CONDITION_GOVERNOR], &node_cpus);

    const struct cb_timer timer = {.kind = CB_TIMER_MONOTONIC, .id = CLOCK_MONOTONIC};
    const int64_t number = cb_timer_ns(&timer);
    struct offer offer = {getpid(), &number, number};
    cb_channel_broadcast(&node, &offer, sizeof offer);
    if (!cb_channel_is_root(&node))
        add_cma(&own[CB_CONDITION_CMA], &offer);
    /* This is a barrier, since the number must stay in place until all have read it. */
    cb_channel_max(&node, 0);
    cb_channel_gather(world, own, sizeof own, merge, all);

    struct cb_conditions conditions = {0};
    for (int condition = 0; condition < CB_CONDITIONS; condition++)
        for (int i = 0; i < all[condition].count; i++)
            cb_text_append(conditions.values[condition], CB_MAX_CONDITION, "%s%s", i ? "+" : "",
                           i < MAX_VALUES ? all[condition].text[i] : "...");
    char *binding = conditions.values[CB_CONDITION_BINDING], list[CB_MAX_BINDING];
    cb_cpu_set_format(&node_cpus, list, sizeof list);
    if (list[0] && strcmp(binding, "none") != 0)
        cb_text_append(binding, CB_MAX_CONDITION, "(%s)", list);
    return conditions;
}
