/* The kinds of RDMA fabric. All that cb knows of one is its descriptor in fabrics.c. */
#ifndef CB_FABRIC_FABRICS_H
#define CB_FABRIC_FABRICS_H

#include <stddef.h>

enum { CB_MAX_FABRICS = 10 };

/* Lists are separated by spaces. What does not apply is NULL. */
struct cb_fabric {
    const char *name;  /* in headers, in result files and for --expect */
    const char *title; /* to complete "... carried the data" */

    /* Finding its ports. Without a pattern they are verbs ports with one of the drivers, or with none of
     * those that other fabrics name. */
    const char *sysfs_pattern, *drivers;
    const char *device_files; /* how the names begin that a process opens to use it */

    /* Counters, in a port's folder. What it has received is the first, or the sum of the parts if that is
     * more. */
    const char *received, *received_parts, *errors;
    int bytes_a_count;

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

#endif
