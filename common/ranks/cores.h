/* The cores that ranks may run on. */
#ifndef CB_RANKS_CORES_H
#define CB_RANKS_CORES_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum { CB_MAX_CPUS = 2048 };

struct cb_cpu_set {
    uint64_t bits[CB_MAX_CPUS / 64];
};

void cb_cpu_set_add(struct cb_cpu_set *set, int cpu);

/* As the kernel writes it: "0-3,8". */
void cb_cpu_set_format(const struct cb_cpu_set *set, char *text, size_t capacity);
struct cb_cpu_set cb_cpu_set_parse(const char *text);

int cb_cpu_set_count(const struct cb_cpu_set *set);

/* False if either is empty. */
bool cb_cpu_sets_are_apart(const struct cb_cpu_set *one, const struct cb_cpu_set *other);

/* The CPUs that this process may use; empty if unknown. */
struct cb_cpu_set cb_own_cpus(void);

/* The same set with each hardware thread replaced by the first thread of its core. */
struct cb_cpu_set cb_cores_of(const struct cb_cpu_set *cpus);

/* The sockets that they are on; empty if unknown. */
struct cb_cpu_set cb_sockets_of(const struct cb_cpu_set *cpus);

/* Their last-level caches, each by the first CPU that shares it; empty if unknown. */
struct cb_cpu_set cb_caches_of(const struct cb_cpu_set *cpus);

/* Given the cores of each rank of a node, finds two ranks among several that are confined to fewer cores than
 * they number. False if there are none. */
bool cb_cores_find_sharing(const struct cb_cpu_set *cores, int count, int sharers[2]);

#endif
