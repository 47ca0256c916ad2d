/* Has the nodes exchange an empty message, pair by pair, before any collective call is made. Over a blocked
 * link a collective would hang too, but nobody could tell where. */
#ifndef CB_CHECK_CONNECT_H
#define CB_CHECK_CONNECT_H

#include "common/run/identity.h"
#include "common/settings.h"

/* Suits cb_tool. */
void cb_connect(const struct cb_settings *settings, double timeout_s, struct cb_identities *identities);

#endif
