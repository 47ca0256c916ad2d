#include "common/run/identity.h"

#include "common/base/numbers.h"
#include "common/cli/option.h"

#include <stdio.h>
#include <string.h>

static uint64_t mix_in(uint64_t sum, const char *text)
{
    for (; *text; text++)
        sum = cb_mix(sum + (unsigned char)*text);
    return sum;
}

/* Not the compiler or the date: nodes may each have their own build of one source. */
static uint64_t fingerprint(const struct cb_program *program)
{
    uint64_t sum =
        mix_in(sizeof(struct cb_settings) + (program->tool ? program->tool->own_bytes : 0), PACKAGE_VERSION);
    const struct cb_option *option;
    for (int i = 0; (option = cb_option_at(program, i)); i++)
        sum = mix_in(sum + option->offset, option->name);
    return sum;
}

void cb_identities_begin(struct cb_identities *identities, const struct cb_program *program, MPI_Comm comm)
{
    *identities = (struct cb_identities){.own.build = fingerprint(program)};
    snprintf(identities->own.program, sizeof identities->own.program, "%s", program->name);
    const struct cb_channel *tree = &identities->tree;
    int ranks, length;
    MPI_Comm_size(comm, &ranks);
    cb_channel_init(&identities->tree, comm, NULL, ranks, NULL);
    MPI_Comm_get_name(comm, identities->comm_name, &length);
    cb_channel_claim(comm);
    for (int i = cb_channel_is_root(tree) ? 0 : -1; i < tree->child_count; i++) {
        struct cb_neighbour *neighbour = &identities->neighbours[identities->count++];
        neighbour->rank = i < 0 ? tree->parent : tree->children[i];
        MPI_Irecv(&neighbour->identity, sizeof neighbour->identity, MPI_UINT8_T, neighbour->rank, tree->tag,
                  comm, &neighbour->receive);
        MPI_Isend(&identities->own, sizeof identities->own, MPI_UINT8_T, neighbour->rank, tree->tag, comm,
                  &neighbour->send);
    }
}

bool cb_identities_compare(struct cb_identities *identities, int index, struct cb_error *error)
{
    struct cb_neighbour *neighbour = &identities->neighbours[index];
    const struct cb_identity *own = &identities->own, *other = &neighbour->identity;
    cb_channel_wait(&neighbour->receive);
    bool same_name = !other->program[0] || strncmp(other->program, own->program, sizeof own->program) == 0;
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
