/* Compares what --expect asks for with what was found. It makes no MPI call.
 *
 * A comparison gives CB_OK if the expectation is met, CB_UNEXPECTED if it is known not to be, and
 * CB_UNCONFIRMED if the evidence does not tell. */
#ifndef CB_FABRIC_EXPECT_H
#define CB_FABRIC_EXPECT_H

#include "common/fabric/open_mpi.h"
#include "common/fabric/path.h"
#include "common/ranks/membership.h"

#define CB_HIDDEN_PROVIDER                                                                                   \
    "Intel MPI does not tell which provider it chose: set FI_PROVIDER to one name, which it must then use"

/* Whether the user gave an expectation of this kind. */
bool cb_expects(const struct cb_settings *settings, enum cb_expected kind);

/* On rank 0: checks inter-node and intra-node. `paired` says whether `locality` counts pairs or groups. */
bool cb_expect_placement(const struct cb_settings *settings, const struct cb_locality *locality, bool paired,
                         const struct cb_placement *placement, struct cb_error *error);

/* Compares one rank's evidence with all expectations about a path or the library's layers, and returns the
 * worst status. Unless that is CB_OK, `word` gets the expectation that was not met. */
enum cb_status cb_expect_path(const struct cb_settings *settings, const struct cb_evidence *evidence,
                              char word[CB_MAX_EXPECTATION]);

/* Compares the evidence with one expectation. One that is not about a path gives CB_OK. */
enum cb_status cb_expect_one(const struct cb_expectation *expectation, const struct cb_evidence *evidence);

/* Whether an RDMA port would meet an expectation of a kind of fabric or of a device, if it were active and
 * carried the data. */
bool cb_expect_could_meet(const struct cb_expectation *expectation, const struct cb_device *device);

/* Whether the rank's node lacks an active device of an expected kind. If so, `text` says that, and what to
 * do. */
bool cb_expect_lacks_device(const struct cb_settings *settings, const struct cb_evidence *evidence,
                            char *text, size_t capacity);

/* Checks coll:NAME against the component that serves a collective. */
bool cb_expect_component(const struct cb_settings *settings, const char *collective,
                         const struct cb_component *component, struct cb_error *error);

#endif
