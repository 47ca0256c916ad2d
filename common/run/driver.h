/* The driver measures the rows of a plan and hands them to the report. The benchmarks use it, and so do the
 * tools that measure rows.
 *
 * A sheet is one table as it is printed. For a benchmark, that is one table of the plan. cb_run prints one
 * sheet with rows from many tables. */
#ifndef CB_RUN_DRIVER_H
#define CB_RUN_DRIVER_H

#include "common/plan/plan.h"
#include "common/report/report.h"

struct cb_driver {
    struct cb_launch *launch;
    const struct cb_job *job;
    struct cb_plan plan; /* the caller makes it, before cb_driver_open() */
    struct cb_team team; /* of the table that is being measured */

    /* Used on rank 0 only */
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

/* The next five functions are called by all ranks, which get the same error. */

struct cb_driver *cb_driver_new(struct cb_launch *launch, const struct cb_job *job);

/* Probes the transport, tests the synchronised start if `test_start` is set, and opens the report. */
bool cb_driver_open(struct cb_driver *driver, bool test_start, struct cb_error *error);

/* Measures the entries and prints them as one sheet. If they all have the same table, pass it as `table`, and
 * they share one set of buffers. Otherwise pass NULL. */
bool cb_driver_sheet(struct cb_driver *driver, const struct cb_table *table, const struct cb_entry *entries,
                     int count, struct cb_error *error);

/* Measures and prints a sheet for each table of the plan. */
bool cb_driver_tables(struct cb_driver *driver, struct cb_error *error);

/* Records the outcome, whether the driver was opened or not, and frees it. */
void cb_driver_close(struct cb_driver *driver, struct cb_error *error);

/* Called by the members of the driver's team. Measures one row without reporting it; see cb_row_measure(). If
 * `buffers` is NULL, the row gets buffers of its own. For `smaller_size_iterations`, see
 * cb_policy_run_length(). */
bool cb_driver_row(struct cb_driver *driver, struct cb_entry entry, struct cb_buffers *buffers,
                   int64_t smaller_size_iterations, struct cb_row *rows, struct cb_error *error);

/* For --progress. The first announces how many units of work lie ahead, such as rows. Rank 0 calls the second
 * after each unit. */
void cb_driver_begin_progress(struct cb_driver *driver, int total);
void cb_driver_advance_progress(struct cb_driver *driver);

#endif
