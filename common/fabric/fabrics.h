/* The kinds of RDMA fabric. All that cb knows of one is its descriptor in fabrics.c. */
#ifndef CB_FABRIC_FABRICS_H
#define CB_FABRIC_FABRICS_H

#include <stdbool.h>
#include <stddef.h>

enum { CB_MAX_FABRICS = 10, CB_MAX_BYTE_COUNTERS = 3, CB_A_PACKET = -1 };

enum cb_path_kind {
    CB_PATH_UNKNOWN,
    CB_PATH_INTRA_NODE, /* on one node, by means unknown */
    CB_PATH_SHM,
    CB_PATH_TCP,
    CB_PATH_MIXED, /* partly TCP */
    CB_PATH_IP,    /* through the kernel's network stack, but not TCP */
    CB_PATH_RDMA,  /* the first of cb_fabrics[]; the others follow */
    CB_PATH_KINDS = CB_PATH_RDMA + CB_MAX_FABRICS,
};

const char *cb_path_kind_name(enum cb_path_kind kind);

struct cb_link {
    bool known, up;
    double gbit_per_s; /* 0 if unknown */
};

/* Lists are separated by spaces. What does not apply is NULL. */
struct cb_fabric {
    const char *name;  /* in headers, in result files and for --expect */
    const char *title; /* to complete "... carried the data" */

    /* Finding its ports. Without a pattern they are verbs ports with one of the drivers, or with none of
     * those that other fabrics name. */
    const char *sysfs_pattern, *drivers;
    const char *device_files; /* how the names begin that a process opens to use it */
    bool software;            /* the kernel plays the card, over an IP interface */

    struct cb_link (*read_link)(const char *folder); /* with a pattern */
    const char *firmware;                            /* the file with its version, if not fw_ver */

    /* Counters, in a port's folder. A driver has some of them. */
    struct {
        const char *files; /* which add up to what the port has received */
        int bytes_a_count; /* or CB_A_PACKET */
    } received[CB_MAX_BYTE_COUNTERS];
    const char *errors;
    const char *slow_drivers; /* which refresh them once a second */

    /* The names by which a library says that it uses this fabric and no other. */
    const char *providers, *mtls, *ucx_transports;
    const char *stack_word; /* one of them that --expect takes too, for the fabric through that software */

    const char *variables; /* how the names of its own environment variables begin */
    const char *pml;       /* Open MPI's for it, if not cm */

    /* Writes a fault that it finds in this process's set-up, with the remedy, or nothing. */
    void (*advise)(char *text, size_t capacity);
};

/* The last has no name. */
extern const struct cb_fabric cb_fabrics[CB_MAX_FABRICS + 1];

/* By its name or its stack word, in any case; NULL if there is none. */
const struct cb_fabric *cb_fabric_named(const char *word);

static inline const struct cb_fabric *cb_fabric_of(enum cb_path_kind kind)
{
    return &cb_fabrics[kind - CB_PATH_RDMA];
}

static inline enum cb_path_kind cb_path_kind_of(const struct cb_fabric *fabric)
{
    return (enum cb_path_kind)(CB_PATH_RDMA + (fabric - cb_fabrics));
}

#endif
