/* The records of a --json file, one on each line. A launch writes a run record, a row record for each result,
 * and an end record. docs/reference/output.md specifies them. */
#ifndef CB_REPORT_JSON_RECORDS_H
#define CB_REPORT_JSON_RECORDS_H

#include "common/base/json.h"
#include "common/record.h"
#include "common/report/launch.h"

/* A file that cb appends to must begin with this. */
#define CB_JSON_PREFIX "{"

/* The first begins a record with its type and run_id. The second ends the record and its line. */
struct cb_json cb_json_record(FILE *out, const char *type, const struct cb_launch *launch);
void cb_json_finish(struct cb_json *json);

void cb_json_run(FILE *out, const struct cb_launch *launch);
void cb_json_row(FILE *out, const struct cb_launch *launch, const struct cb_row *row);
void cb_json_end(FILE *out, const struct cb_launch *launch, const struct cb_error *error);

/* Has the watchdog write the end record to fd on a time-out or a signal. */
void cb_json_end_if_cut_short(int fd, const struct cb_launch *launch);

#endif
