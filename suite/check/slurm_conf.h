/* The syntax of Slurm's configuration files, such as topology.conf:
 *
 *     Include leaves.conf
 *     SwitchName = spine \
 *         Switches="leaf[1-4]"   # a comment
 */
#ifndef CB_CHECK_SLURM_CONF_H
#define CB_CHECK_SLURM_CONF_H

#include "common/cli/list_file.h"

/* Hands each line to `read`, with continued lines joined, comments removed and Include lines replaced by the
 * lines of their files. Errors name the line; the caller names the file at `path`. */
bool cb_slurm_conf_read(const char *path, cb_item_reader *read, void *context, struct cb_error *error);

struct cb_slurm_setting {
    const char *key, *value;
};

/* Cuts the next KEY=VALUE out of *line, in place, and moves *line past it. Returns false, and changes
 * nothing, at the end of the line or before text of another form. */
bool cb_slurm_conf_next_setting(char **line, struct cb_slurm_setting *setting);

#endif
