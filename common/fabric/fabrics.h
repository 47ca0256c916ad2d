/* The kinds of RDMA fabric. All that cb knows about a fabric is in its descriptor in fabrics.c. */
#ifndef CB_FABRIC_FABRICS_H
#define CB_FABRIC_FABRICS_H

#include <stdbool.h>
#include <stddef.h>

enum { CB_MAX_FABRICS = 10, CB_MAX_BYTE_COUNTERS = 3 };

/* The unit of a counter that counts packets, and not bytes. */
enum { CB_UNIT_PACKET = -1 };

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
    bool known; /* its state could be read */
    bool up;
    double gbit_per_s; /* 0 if unknown */
};

/* A list is a string of words that are separated by spaces. A field that does not apply is NULL. */
struct cb_fabric {
    const char *name;  /* in headers, in result files and for --expect */
    const char *title; /* completes "... carried the data" */

    /* How its ports are found. A fabric that does not use verbs has a pattern for their folders in sysfs. A
     * verbs fabric has a list of drivers, or has none and gets the verbs ports that no other fabric
     * claims. */
    const char *sysfs_pattern, *drivers;
    const char *device_files; /* a list of prefixes of the files that a process opens to use the fabric */
    bool software;            /* the kernel emulates the card, over an IP interface */

    struct cb_link (*read_link)(const char *folder); /* reads the state of a port that sysfs_pattern found */
    const char *firmware;                            /* the file with the firmware's version, if not fw_ver */

    /* Alternative counters of the data that a port has received. A driver has only some of them. */
    struct {
        const char *files; /* a list of files in the port's folder, whose values add up */
        int unit_bytes;    /* the bytes that one count stands for, or CB_UNIT_PACKET */
    } received[CB_MAX_BYTE_COUNTERS];
    const char *errors;       /* a list of files that count errors, drops and retransmissions */
    const char *slow_drivers; /* a list of the drivers that refresh their counters only once a second */

    /* Lists of the names by which a library says that it uses this fabric and no other. */
    const char *providers, *mtls, *ucx_transports;
    const char
        *stack_word; /* one of those names, which --expect takes to mean this fabric through that library */

    const char *variables; /* a list of prefixes of the fabric's own environment variables */
    const char *pml;       /* the PML through which Open MPI uses it, if not cm */

    /* Looks for a fault in this process's set-up. If there is one, writes it and its remedy into `text`. */
    void (*advise)(char *text, size_t capacity);
};

/* The list ends with a descriptor whose name is NULL. */
extern const struct cb_fabric cb_fabrics[CB_MAX_FABRICS + 1];

/* Finds a fabric by its name or its stack_word, ignoring case. Returns NULL if there is none. */
const struct cb_fabric *cb_fabric_named(const char *word);

/* `kind` must be CB_PATH_RDMA or above. */
static inline const struct cb_fabric *cb_fabric_of(enum cb_path_kind kind)
{
    return &cb_fabrics[kind - CB_PATH_RDMA];
}

static inline enum cb_path_kind cb_path_kind_of(const struct cb_fabric *fabric)
{
    return (enum cb_path_kind)(CB_PATH_RDMA + (fabric - cb_fabrics));
}

#endif
