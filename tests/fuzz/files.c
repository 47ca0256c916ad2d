/* Fuzzes the files that options name. Each input is read as every kind of file. It is then converted to
 * UTF-16 with CR LF, as Windows would save it, and must mean the same. */
#include "tests/fuzz/harness.h"

#include "common/base/alloc.h"
#include "common/base/numbers.h"
#include "common/measure/neighbours.h"
#include "suite/run/catalogue.h"
#include "suite/run/job_file.h"

#include <string.h>

extern const struct cb_program cb_program_bcast, cb_program_imb, cb_program_latency,
    cb_program_neighbor_alltoall;

static uint64_t digest(uint64_t sum, const void *items, int count, size_t item_bytes)
{
    for (size_t i = 0; i < (size_t)count * item_bytes; i++)
        sum = cb_mix(sum ^ ((const uint8_t *)items)[i]);
    return sum;
}

/* Both ends of each edge know of it, and the receiver knows the edge's position among the sender's. */
static void check_graph(const struct cb_topology_settings *topology)
{
    enum { RANKS = 4 };
    struct cb_neighbours all[RANKS] = {0};
    bool valid = true;
    for (int rank = 0; rank < RANKS; rank++) {
        struct cb_error error = {0};
        bool found = cb_neighbours_find(&all[rank], topology, rank, RANKS, &error);
        check_error(found, &error);
        REQUIRE(rank == 0 || found == valid);
        valid = found;
    }
    int ends = 0;
    for (int rank = 0; valid && rank < RANKS; rank++) {
        ends += all[rank].in_degree + all[rank].out_degree;
        for (int i = 0; i < all[rank].in_degree; i++) {
            const struct cb_neighbours *source = &all[all[rank].sources[i]];
            REQUIRE(all[rank].source_blocks[i] < source->out_degree &&
                    source->destinations[all[rank].source_blocks[i]] == rank);
        }
    }
    REQUIRE(!valid || ends == 2 * topology->edges.count);
    for (int rank = 0; rank < RANKS; rank++)
        cb_neighbours_free(&all[rank]);
}

static uint64_t read_with(uint64_t sum, const struct cb_program *program, char *option, char *value)
{
    const struct cb_settings *settings =
        parse(program, (char *[]){"cb", option, value, NULL}, (char *[]){NULL});
    if (!settings)
        return cb_mix(sum);
    if (settings->topology.edges.count > 0)
        check_graph(&settings->topology);
    sum = digest(sum, settings->sizes.list, settings->sizes.count, sizeof *settings->sizes.list);
    sum = digest(sum, settings->chosen.list, settings->chosen.count, sizeof *settings->chosen.list);
    sum = digest(sum, settings->layout.blocks.pairs, settings->layout.blocks.count,
                 sizeof *settings->layout.blocks.pairs);
    sum = digest(sum, settings->arrival.delays_ns, settings->arrival.rank_count,
                 sizeof *settings->arrival.delays_ns);
    return digest(sum, settings->topology.edges.pairs, settings->topology.edges.count,
                  sizeof *settings->topology.edges.pairs);
}

static uint64_t read_jobs(void)
{
    struct cb_job_list list = {0};
    struct cb_error error = {0};
    bool accepted = cb_job_file_read("file", cb_catalogue_names, &list, &error);
    check_error(accepted, &error);
    REQUIRE(!accepted || (0 < list.count && list.count <= CB_MAX_JOBS));
    uint64_t sum = accepted;
    for (const struct cb_listed_job *job = list.jobs; accepted && job < list.jobs + list.count; job++) {
        REQUIRE(job->operation >= 0 && cb_catalogue_names[job->operation]);
        REQUIRE(0 <= job->bytes && job->bytes <= CB_MAX_BYTES && 0 <= job->iterations &&
                job->iterations <= CB_MAX_ITERATIONS);
        sum = cb_mix(cb_mix(cb_mix(sum + job->operation) + job->bytes) + job->iterations);
    }
    free(list.jobs);
    return sum;
}

/* Returns a digest of all that was understood. */
static uint64_t read_as_every_kind(const uint8_t *data, size_t size)
{
    fill_file(data, size);
    uint64_t sum = read_jobs();
    sum = read_with(sum, &cb_program_imb, "-msglen", "file");
    sum = read_with(sum, &cb_program_imb, "-input", "file");
    sum = read_with(sum, &cb_program_latency, "-D", "indx:file");
    sum = read_with(sum, &cb_program_bcast, "--arrival", "file:file");
    return read_with(sum, &cb_program_neighbor_alltoall, "-N", "graph:file");
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    uint64_t expected = read_as_every_kind(data, size);

    /* UTF-16, with CR LF. */
    uint8_t *saved = cb_alloc(4 * (int64_t)size + 2, 1), *end = mempcpy(saved, "\xFF\xFE", 2);
    bool is_ascii = true;
    for (size_t i = 0; i < size; i++, end += 2) {
        is_ascii &= data[i] < 0x80;
        if (data[i] == '\n')
            end = mempcpy(end, "\r", 2);
        *end = data[i];
    }
    REQUIRE(!is_ascii || read_as_every_kind(saved, (size_t)(end - saved)) == expected);
    free(saved);
    return 0;
}
