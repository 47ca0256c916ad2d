/* Advice for a job that hangs because TCP uses the wrong IP interface.
 *
 * Open MPI spreads its messages over all interfaces that have an address. If one of them does not lead to the
 * other nodes, as docker0 does not, the very first messages are lost. So the nodes cannot compare their
 * interfaces, and the advice rests on what this node can tell about its own. */
#ifndef CB_FABRIC_INTERFACES_H
#define CB_FABRIC_INTERFACES_H

#include <stddef.h>

/* Writes sentences that name the doubtful interfaces and the setting that leaves them out. The text stays
 * empty if the library has no choice of interface. It may be called before MPI has started, but knows more
 * after. */
void cb_interfaces_advice(char *text, size_t capacity);

#endif
