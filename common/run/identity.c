#include "common/run/identity.h"

#include "common/base/numbers.h"
#include "common/cli/option.h"

#include <stdio.h>
#include <string.h>

static uint64_t hash_text(uint64_t hash, const char *text)
{
    for (; *text; text++)
        hash = cb_mix(hash + (unsigned char)*text);
    return hash;
}

/* Rank 0 sends its settings as raw bytes, so this hashes the version and the layout of the settings. It
 * leaves out the compiler and the date, since each node may have its own build of the same source. */
static uint64_t build_hash(const struct cb_program *program)
{
    uint64_t hash = hash_text(sizeof(struct cb_settings) + (program->tool ? program->tool->own_bytes : 0),
                              PACKAGE_VERSION);
    const struct cb_option *option;
    for (int i = 0; (option = cb_option_at(program, i)); i++)
        hash = hash_text(hash + option->offset, option->name);
    return hash;
}

static void begin_exchange(struct cb_identities *identities, int rank)
{
    const struct cb_channel *tree = &identities->tree;
    struct cb_neighbour *neighbour = &identities->neighbours[identities->count++];
    neighbour->rank = rank;
    MPI_Irecv(&neighbour->identity, sizeof neighbour->identity, MPI_UINT8_T, rank, tree->tag, tree->comm,
              &neighbour->receive);
    MPI_Isend(&identities->own, sizeof identities->own, MPI_UINT8_T, rank, tree->tag, tree->comm,
              &neighbour->send);
}

void cb_identities_begin(struct cb_identities *identities, const struct cb_program *program, MPI_Comm comm)
{
    *identities = (struct cb_identities){.own.build = build_hash(program)};
    snprintf(identities->own.program, sizeof identities->own.program, "%s", program->name);
    const struct cb_channel *tree = &identities->tree;
    int ranks, length;
    MPI_Comm_size(comm, &ranks);
    cb_channel_init(&identities->tree, comm, NULL, ranks, NULL);
    /* For as long as the exchange lasts, the communicator carries cb's own traffic, and is named
     * accordingly. */
    MPI_Comm_get_name(comm, identities->comm_name, &length);
    cb_channel_claim(comm);
    if (!cb_channel_is_root(tree))
        begin_exchange(identities, tree->parent);
    for (int i = 0; i < tree->child_count; i++)
        begin_exchange(identities, tree->children[i]);
}

bool cb_identities_compare(struct cb_identities *identities, int index, struct cb_error *error)
{
    struct cb_neighbour *neighbour = &identities->neighbours[index];
    const struct cb_identity *own = &identities->own, *other = &neighbour->identity;
    cb_channel_wait(&neighbour->receive);
    bool same_name = strncmp(other->program, own->program, sizeof own->program) == 0;
    return (same_name && other->build == own->build) ||
           cb_fail(error, "rank %d runs %s, but rank %d runs %.47s: all ranks must run the same program",
                   identities->tree.rank, own->program, neighbour->rank,
                   same_name ? "another version" : other->program);
}

bool cb_identities_finish(struct cb_identities *identities, struct cb_error *error)
{
    bool same = true;
    for (int i = 0; i < identities->count; i++) {
        same &= cb_identities_compare(identities, i, error);
        cb_channel_wait(&identities->neighbours[i].send);
    }
    MPI_Comm_set_name(identities->tree.comm, identities->comm_name);
    return same;
}

void cb_abort_job(const struct cb_identities *identities, const struct cb_error *error)
{
    fprintf(stderr, "%s: %s\n", identities->own.program, error->text);
    MPI_Abort(identities->tree.comm, error->status);
}
