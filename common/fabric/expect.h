/* --expect: holds what the user expects against what was found. Makes no MPI call. */
#ifndef CB_FABRIC_EXPECT_H
#define CB_FABRIC_EXPECT_H

#include "common/fabric/path.h"
#include "common/ranks/membership.h"

#define CB_HIDDEN_PROVIDER                                                                                   \
    "Intel MPI does not tell which provider it chose: set FI_PROVIDER to one name, which it must then use"

bool cb_expects(const struct cb_settings *settings, enum cb_expected kind);

/* On rank 0. `paired` says whether `reach` counts pairs. */
bool cb_expect_placement(const struct cb_settings *settings, const struct cb_reach *reach, bool paired,
                         const struct cb_placement *placement, struct cb_error *error);

/* Holds one end of a probed pair against the expectations that concern a path or the library's stack.
 * Returns CB_OK, CB_UNEXPECTED or CB_UNCONFIRMED; unless CB_OK, `word` is the expectation that was not met.
 */
enum cb_status cb_expect_path(const struct cb_settings *settings, const struct cb_evidence *evidence,
                              char word[CB_MAX_EXPECTATION]);

enum cb_status cb_expect_one(const struct cb_expectation *expectation, const struct cb_evidence *evidence);

/* Whether the rank lacks an active device of a kind that is expected. If so, says that and what to do. */
bool cb_expect_lacks_device(const struct cb_settings *settings, const struct cb_evidence *evidence,
                            char *text, size_t capacity);

/* `component` is empty if it is not known. */
bool cb_expect_component(const struct cb_settings *settings, const char *collective, const char *component,
                         struct cb_error *error);

#endif
