/* Which calls a shim acts on. */
#include "shim.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

static struct {
    const char *calls;
    bool harness, benchmark;
    int64_t rank, min_bytes, max_bytes, skip, limit, every;
} wanted;

const char *shim_text(const char *key, const char *otherwise)
{
    char variable[100];
    snprintf(variable, sizeof variable, "SHIM_%s_%s", shim_name, key);
    const char *value = getenv(variable);
    return value && *value ? value : otherwise;
}

int64_t shim_number(const char *key, int64_t otherwise)
{
    const char *text = shim_text(key, NULL);
    return text ? strtoll(text, NULL, 10) : otherwise;
}

int shim_world_rank(void)
{
    int rank;
    PMPI_Comm_rank(MPI_COMM_WORLD, &rank);
    return rank;
}

int64_t shim_bytes(const struct shim_call *call)
{
    int size = 0;
    if (call->count > 0)
        PMPI_Type_size(call->type, &size);
    return (int64_t)size * call->count;
}

int64_t shim_now_ns(void)
{
    struct timespec now;
    clock_gettime(CLOCK_REALTIME, &now);
    return now.tv_sec * INT64_C(1000000000) + now.tv_nsec;
}

__attribute__((constructor)) static void read_variables(void)
{
    const char *comm = shim_text("COMM", "benchmark");
    wanted.calls = shim_text("CALLS", "");
    wanted.harness = strcmp(comm, "benchmark") != 0;
    wanted.benchmark = strcmp(comm, "harness") != 0;
    wanted.rank = shim_number("RANK", -1);
    wanted.min_bytes = shim_number("MIN_BYTES", 0);
    wanted.max_bytes = shim_number("MAX_BYTES", INT64_MAX);
    wanted.skip = shim_number("SKIP", 0);
    wanted.limit = shim_number("LIMIT", INT64_MAX);
    wanted.every = shim_number("EVERY", 1);
}

static bool is_listed(const char *name)
{
    if (strcmp(wanted.calls, "all") == 0)
        return true;
    size_t length = strlen(name);
    for (const char *at = strstr(wanted.calls, name); at; at = strstr(at + 1, name))
        if (at[length] == ',' || at[length] == '\0')
            return true;
    return false;
}

static bool is_harness(const struct shim_call *call)
{
    static _Thread_local bool requests_are_harness;
    if (!call->comm) {
        if (call->begins)
            requests_are_harness = false;
        return call->requests && requests_are_harness;
    }
    char name[MPI_MAX_OBJECT_NAME];
    int length;
    PMPI_Comm_get_name(*call->comm, name, &length);
    bool harness = strcmp(name, "cb-harness") == 0;
    if (call->begins)
        requests_are_harness = harness;
    return harness;
}

bool shim_chooses(const struct shim_call *call)
{
    static _Atomic int64_t seen;
    if (!(is_harness(call) ? wanted.harness : wanted.benchmark) || !is_listed(call->name))
        return false;
    if (wanted.rank >= 0 && wanted.rank != shim_world_rank())
        return false;
    if (!call->completes && (shim_bytes(call) < wanted.min_bytes || shim_bytes(call) > wanted.max_bytes))
        return false;
    int64_t number = ++seen;
    return number % wanted.every == 0 && number > wanted.skip && number - wanted.skip <= wanted.limit;
}
