/* The writers, which add the settings to the run record of a --json file. */
#ifndef CB_CLI_WRITERS_H
#define CB_CLI_WRITERS_H

#include "common/cli/option.h"

/* Adds two objects to the record. "settings" has the value of each recorded option. "effects" lists the
 * options that do not change the result, as "precision" (CB_REFINES) or "none" (CB_NOTED). */
void cb_settings_write(struct cb_json *json, const struct cb_program *program,
                       const struct cb_settings *settings);

/* The writers that rows of the option table point to. */
cb_writer cb_write_iterations, cb_write_warmup, cb_write_policy, cb_write_start, cb_write_arrival,
    cb_write_root, cb_write_shuffle;
cb_writer cb_write_validation, cb_write_buffers, cb_write_cache, cb_write_layout, cb_write_topology;
cb_writer cb_write_workers, cb_write_map, cb_write_session, cb_write_samples, cb_write_expect,
    cb_write_timeout;

#endif
