/* The CPUs that ranks may run on. As in Linux, a CPU is a hardware thread, and a core may have several. */
#ifndef CB_RANKS_CORES_H
#define CB_RANKS_CORES_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum { CB_MAX_CPUS = 2048 };

/* A set of CPU numbers, or of socket numbers. */
struct cb_cpu_set {
    uint64_t bits[CB_MAX_CPUS / 64];
};

bool cb_cpu_set_holds(const struct cb_cpu_set *set, int cpu);

/* These write and read the kernel's notation, such as "0-3,8". A list that does not fit ends in "...". */
void cb_cpu_set_format(const struct cb_cpu_set *set, char *text, size_t capacity);
struct cb_cpu_set cb_cpu_set_parse(const char *text);

int cb_cpu_set_count(const struct cb_cpu_set *set);

/* Whether the sets have no CPU in common. An empty set stands for "unknown", and gives false. */
bool cb_cpu_sets_are_apart(const struct cb_cpu_set *one, const struct cb_cpu_set *other);

/* The CPUs that this process may use; empty if unknown. */
struct cb_cpu_set cb_own_cpus(void);

/* The cores of these CPUs, each represented by its first CPU. */
struct cb_cpu_set cb_cores_of(const struct cb_cpu_set *cpus);

/* The sockets of these CPUs; empty if unknown. */
struct cb_cpu_set cb_sockets_of(const struct cb_cpu_set *cpus);

/* The last-level caches of these CPUs, each represented by the first CPU that shares it; empty if unknown. */
struct cb_cpu_set cb_caches_of(const struct cb_cpu_set *cpus);

/* Given the cores of each rank of a node, returns whether some ranks must share a core, as when three ranks
 * are bound to the same two cores. If so, sharers[] gets the indices of two of them. */
bool cb_cores_find_sharing(const struct cb_cpu_set *cores, int count, int sharers[2]);

#endif
