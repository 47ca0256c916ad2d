/* The readers, which turn an option's value into settings. Rows of the option table point to them. */
#ifndef CB_CLI_READERS_H
#define CB_CLI_READERS_H

#include "common/cli/option.h"

/* All readers share a signature, and most use only part of it. */
#define CB_UNUSED __attribute__((unused))
#define CB_READER(name)                                                                                      \
    bool name(const struct cb_option *option CB_UNUSED, const char *value, struct cb_settings *settings,     \
              struct cb_error *error CB_UNUSED)

/* The generic readers, which store at the row's `offset`. In this order, the setting is a bool, an int64_t,
 * an int64_t, a double, an int and a char[CB_MAX_PATH]. */
cb_reader cb_read_switch, cb_read_count, cb_read_bytes, cb_read_real, cb_read_choice, cb_read_path;

/* As cb_read_path, for a file that results are written to. */
cb_reader cb_read_result_path;

#define CB_AS_FLAG .read = cb_read_switch, .takes = "on or off"
#define CB_AS_COUNT(low, high) .read = cb_read_count, .minimum = (low), .maximum = (high)
#define CB_AS_REAL(low, high) .read = cb_read_real, .minimum = (low), .maximum = (high)
#define CB_AS_CHOICE(list) .read = cb_read_choice, .choices = (list)

/* Sizes and types */
cb_reader cb_read_size_range, cb_read_size_list, cb_read_size_powers, cb_read_size_file;
cb_reader cb_read_osu_type, cb_read_imb_type, cb_read_reduction, cb_read_buffers;

/* The method */
cb_reader cb_read_layers;
cb_reader cb_read_start, cb_read_root, cb_read_policy, cb_read_imb_policy, cb_read_imb_iterations;
cb_reader cb_read_arrival, cb_read_off_cache, cb_read_shuffle, cb_read_validation, cb_read_timeout;

/* Ranks and results */
cb_reader cb_read_map, cb_read_expect, cb_read_percentiles, cb_read_label;

/* Options that only OSU has; see readers_osu.c */
cb_reader cb_read_counts, cb_read_workers, cb_read_layout, cb_read_topology, cb_read_graph, cb_read_session;

/* Options that only IMB has */
cb_reader cb_read_root_shift, cb_read_reduced_type;

#endif
