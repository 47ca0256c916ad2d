/* Job files: an operation, a size and, if wanted, a number of iterations, over and over. Makes no MPI call.
 */
#ifndef CB_RUN_JOB_FILE_H
#define CB_RUN_JOB_FILE_H

#include "common/base/error.h"

#include <stdint.h>

enum { CB_MAX_JOBS = 65536 };

/* Starts zeroed. */
struct cb_job_list {
    int count;
    struct cb_listed_job {
        int operation;             /* an index into the names */
        int64_t bytes, iterations; /* no iterations: as the policy says */
    } * jobs;
};

/* The caller frees the jobs, after a failure too. */
bool cb_job_file_read(const char *path, const char *const *names, struct cb_job_list *list,
                      struct cb_error *error);

#endif
