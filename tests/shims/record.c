/* Writes one JSON line for each call to SHIM_RECORD_DIR/RANK.jsonl when the program ends.
 * SHIM_RECORD_PAYLOAD=1 also examines the data, which disturbs the times. Times count from the second
 * SHIM_RECORD_EPOCH, since JSON readers keep only 53 bits. */
#include "shim.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

const char shim_name[] = "RECORD";

enum { LINE_BYTES = 64, MAX_RECORDS = 1 << 20 };

struct record {
    const char *name;
    char type[24];
    const void *send, *recv;
    int root, peer; /* in MPI_COMM_WORLD (in the window, if one-sided), or -1 */
    int64_t bytes, entry_ns, exit_ns;
    int64_t stale_lines; /* cache lines that are as in this rank's previous message */
    uint64_t sent, received;
};

/* Untouched records cost no memory. */
static struct record records[MAX_RECORDS];
static _Atomic int record_count;
static _Thread_local struct record *current;
static int rank;
static pid_t recorder;
static bool examines_payload;

static uint64_t fnv1a(const unsigned char *data, int64_t bytes)
{
    uint64_t hash = UINT64_C(14695981039346656037);
    for (int64_t i = 0; i < bytes; i++)
        hash = (hash ^ data[i]) * UINT64_C(1099511628211);
    return hash;
}

static int64_t count_stale_lines(const unsigned char *data, int64_t bytes)
{
    static unsigned char *previous;
    static int64_t previous_bytes;
    int64_t stale = 0;
    if (bytes == previous_bytes) {
        for (int64_t at = 0; at < bytes; at += LINE_BYTES)
            stale += memcmp(data + at, previous + at, bytes - at < LINE_BYTES ? bytes - at : LINE_BYTES) == 0;
    } else {
        free(previous);
        previous = malloc(bytes);
        previous_bytes = bytes;
    }
    if (!previous)
        abort();
    memcpy(previous, data, bytes);
    return stale;
}

static int world_rank_of(const int *rank_in_comm, const MPI_Comm *comm)
{
    if (!rank_in_comm || *rank_in_comm < 0)
        return -1;
    int translated = *rank_in_comm;
    if (comm && *comm != MPI_COMM_WORLD) {
        MPI_Group group, world;
        PMPI_Comm_group(*comm, &group);
        PMPI_Comm_group(MPI_COMM_WORLD, &world);
        PMPI_Group_translate_ranks(group, 1, rank_in_comm, world, &translated);
        PMPI_Group_free(&group);
        PMPI_Group_free(&world);
    }
    return translated;
}

void shim_before(const struct shim_call *call)
{
    /* First, so that the shim's own page faults do not count as skew. */
    int64_t entry_ns = shim_now_ns();
    int index = record_count++;
    if (index >= MAX_RECORDS) {
        fputs("record shim: too many calls\n", stderr);
        abort();
    }
    if (index == 0) {
        recorder = getpid();
        rank = shim_world_rank();
        examines_payload = shim_number("PAYLOAD", 0);
    }
    struct record *record = current = &records[index];
    *record = (struct record){.name = call->name,
                              .send = call->send,
                              .recv = call->recv,
                              .root = world_rank_of(call->root, call->comm),
                              .peer = world_rank_of(call->peer, call->comm),
                              .bytes = shim_bytes(call),
                              .entry_ns = entry_ns};
    if (record->bytes == 0)
        return;
    char type[MPI_MAX_OBJECT_NAME];
    int length;
    PMPI_Type_get_name(call->type, type, &length);
    snprintf(record->type, sizeof record->type, "%.23s", type);

    const void *data = call->send == MPI_IN_PLACE ? call->recv : call->send;
    if (examines_payload && data) {
        record->sent = fnv1a(data, record->bytes);
        record->stale_lines = count_stale_lines(data, record->bytes);
    }
}

void shim_after(const struct shim_call *call)
{
    struct record *record = current;
    record->exit_ns = shim_now_ns();
    if (examines_payload && call->recv && !call->begins && !call->prepares)
        record->received = fnv1a(call->recv, record->bytes);
}

__attribute__((destructor)) static void write_records(void)
{
    /* A forked child has a copy of its parent's records. */
    if (recorder != getpid())
        return;
    char path[4096];
    snprintf(path, sizeof path, "%s/%d.jsonl", shim_text("DIR", "."), rank);
    FILE *file = fopen(path, "w");
    if (!file) {
        perror(path);
        abort();
    }
    int64_t epoch_ns = shim_number("EPOCH", 0) * 1000000000;
    for (int i = 0; i < record_count; i++) {
        const struct record *r = &records[i];
        fprintf(file,
                "{\"rank\":%d,\"index\":%d,\"call\":\"%s\",\"type\":\"%s\",\"bytes\":%" PRId64
                ",\"root\":%d,\"peer\":%d,\"in_place\":%s,\"send\":%" PRIuPTR ",\"recv\":%" PRIuPTR
                ",\"entry_ns\":%" PRId64 ",\"exit_ns\":%" PRId64 ",\"sent\":\"%" PRIx64
                "\",\"received\":\"%" PRIx64 "\",\"stale_lines\":%" PRId64 "}\n",
                rank, i, r->name, r->type, r->bytes, r->root, r->peer,
                r->send == MPI_IN_PLACE ? "true" : "false", (uintptr_t)r->send, (uintptr_t)r->recv,
                r->entry_ns - epoch_ns, r->exit_ns - epoch_ns, r->sent, r->received, r->stale_lines);
    }
    fclose(file);
}
