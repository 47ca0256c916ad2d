/* Tests that cb never touches a payload directly, as it could not if the payload were on a GPU.
 *
 * This runs any program with a kind of memory whose pages are protected, except during MPI calls and the
 * functions of struct cb_memory. Any other access crashes.
 *
 *   tests/memory/opaque PROGRAM ARGUMENT...
 *
 * With OPAQUE_PEEK set, stamp() leaves the pages protected. That shows that a stray access is really
 * caught. */
#include "tests/memory/opaque.h"
#include "common/base/numbers.h"
#include "common/benchmark.h"
#include "common/memory/memory.h"
#include "common/run/run.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

extern const struct cb_program *const cb_all_programs[];

static struct mapping {
    void *base;
    size_t bytes;
} mappings[64];
static int openers; /* the calls of open_pages() that have not been closed yet */
static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;

static void count_opener(int change)
{
    pthread_mutex_lock(&mutex);
    openers += change;
    /* The protection changes only at the first open and the last close. */
    for (int i = 0; i < CB_LENGTH(mappings) && openers == (change > 0); i++)
        if (mappings[i].base)
            mprotect(mappings[i].base, mappings[i].bytes, openers ? PROT_READ | PROT_WRITE : PROT_NONE);
    pthread_mutex_unlock(&mutex);
}

void open_pages(void)
{
    count_opener(1);
}

void close_pages(void)
{
    count_opener(-1);
}

static struct mapping *mapping_at(const void *base)
{
    for (int i = 0; i < CB_LENGTH(mappings); i++)
        if (mappings[i].base == base)
            return &mappings[i];
    abort();
}

static void *allocate(int64_t bytes)
{
    open_pages();
    void *base = mmap(NULL, (size_t)bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    pthread_mutex_lock(&mutex);
    *mapping_at(NULL) = (struct mapping){base, (size_t)bytes};
    pthread_mutex_unlock(&mutex);
    close_pages();
    return base;
}

static void release(void *payload)
{
    pthread_mutex_lock(&mutex);
    munmap(payload, mapping_at(payload)->bytes);
    mapping_at(payload)->base = NULL;
    pthread_mutex_unlock(&mutex);
}

static void fill(void *payload, int byte, int64_t bytes)
{
    open_pages();
    cb_host_memory.fill(payload, byte, bytes);
    close_pages();
}

static void stamp(void *payload, uint64_t word, int64_t bytes)
{
    open_pages();
    cb_host_memory.stamp(payload, word, bytes);
    close_pages();
}

static void copy(void *to, const void *from, int64_t bytes)
{
    open_pages();
    cb_host_memory.copy(to, from, bytes);
    close_pages();
}

static struct cb_memory opaque;

/* Replaces the function of common/memory/memory.c at link time. */
const struct cb_memory *cb_memory_of(const struct cb_gpu_settings *gpu)
{
    (void)gpu;
    return &opaque;
}

int main(int argc, char **argv)
{
    opaque = cb_host_memory;
    opaque.allocate = allocate;
    opaque.release = release;
    opaque.fill = fill;
    opaque.stamp = getenv("OPAQUE_PEEK") ? cb_host_memory.stamp : stamp;
    opaque.copy = opaque.copy_in = opaque.copy_out = copy;
    for (int i = 0; argc > 1 && cb_all_programs[i]; i++)
        if (strcmp(cb_all_programs[i]->name, argv[1]) == 0)
            return cb_run(cb_all_programs[i], argv + 1);
    return 127;
}
