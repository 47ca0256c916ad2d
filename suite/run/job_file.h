/* Reads the file of --jobs. A job is an operation, a size and optionally a number of iterations, such as
 * "bcast 64K 100". Makes no MPI call. */
#ifndef CB_RUN_JOB_FILE_H
#define CB_RUN_JOB_FILE_H

#include "common/base/error.h"

#include <stdint.h>

enum { CB_MAX_JOBS = 65536 };

/* Starts zeroed. */
struct cb_job_list {
    int count;
    struct cb_listed_job {
        int operation; /* an index into the names */
        int64_t bytes;
        int64_t iterations; /* 0 if the file gives none; the policy then decides */
    } * jobs;
};

/* `names` are the operations, and end with NULL. The caller frees the jobs, even after a failure. */
bool cb_job_file_read(const char *path, const char *const *names, struct cb_job_list *list,
                      struct cb_error *error);

#endif
