/* Measures rows and reports them, for the benchmarks and for the tools. */
#ifndef CB_RUN_DRIVER_H
#define CB_RUN_DRIVER_H

#include "common/plan/plan.h"
#include "common/report/report.h"

/* Only rank 0's report and progress are used. */
struct cb_driver {
    struct cb_launch *launch;
    const struct cb_job *job;
    struct cb_plan plan;
    struct cb_team team;
    struct cb_report report;
    struct {
        int done, total;
        int64_t began_ns;
    } progress;
};

/* What one line of a sheet is measured with. */
struct cb_entry {
    const struct cb_table *table;
    struct cb_point point;
};

/* These are called by all ranks, which get the same error. */

struct cb_driver *cb_driver_new(struct cb_launch *launch, const struct cb_job *job);

/* Once the plan is made: inspects the transport, tries the start if asked to, and opens the report. */
bool cb_driver_open(struct cb_driver *driver, bool try_start, struct cb_error *error);

/* Measures the entries and prints them as one sheet. `table` is the one that they all have, or NULL. */
bool cb_driver_sheet(struct cb_driver *driver, const struct cb_table *table, const struct cb_entry *entries,
                     int count, struct cb_error *error);

/* A sheet for each table of the plan. */
bool cb_driver_tables(struct cb_driver *driver, struct cb_error *error);

/* Records the outcome, whether the driver was opened or not, and frees it. */
void cb_driver_close(struct cb_driver *driver, struct cb_error *error);

/* Called by the members of the driver's team: one row, which is not reported; see cb_row_measure. Without
 * `buffers` it gets its own. For `smaller_rounds`, see cb_policy_quota. */
bool cb_driver_row(struct cb_driver *driver, struct cb_entry entry, struct cb_buffers *buffers,
                   int64_t smaller_iterations, struct cb_row *rows, struct cb_error *error);

/* For --progress: the steps that lie ahead, and on rank 0 that one is done. */
void cb_driver_expect_steps(struct cb_driver *driver, int total);
void cb_driver_count_step(struct cb_driver *driver);

#endif
