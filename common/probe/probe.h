/* The transport probe: finds out what the messages between two ranks really travel through.
 *
 * THE PROBLEM
 *
 * An MPI library that cannot use the fast network usually falls back to TCP without a word. A benchmark then
 * prints plausible numbers for the wrong network. So before cb times anything, it determines the path: shared
 * memory, TCP, or a kind of RDMA fabric such as InfiniBand or EFA.
 *
 * THE SIMPLE METHOD, AND ITS WEAKNESS
 *
 * Read the environment, or ask the library. But a variable such as FI_PROVIDER is only a request. A library
 * may open a fabric and then not use it, and a provider with the name of a fabric can run over sockets. Small
 * and large messages may also take different paths.
 *
 * OUR CURE: COUNT THE BYTES
 *
 * The two ranks send each other payloads of known size, and each reads the kernel's receive counters before
 * and after. The counter that grows by the size of the payload is on the path. The messages go through the
 * measuring loop, from the benchmark's kind of memory, so they take the path of its point-to-point messages.
 *
 * After a warm-up that opens the connections, each rank receives these payloads:
 *
 *   payload   messages      counters that are read
 *   small     128 x 128 B   the TCP sockets of this process (TCP_INFO)
 *   large     2 x 1 MiB     the TCP sockets again, and the host's IP interfaces (/proc/self/net)
 *   port      64 x 1 MiB    each active RDMA port of the host (in /sys, such as counters/port_rcv_data)
 *
 * A payload is left out if neither rank has a counter to read for it. The port payload is also left out if
 * TCP carried the large payload. It is so large because a port counts the traffic of other jobs too, and the
 * probing ranks of a node divide it among them.
 *
 * Each rank also notes which RDMA devices its process has open, and which names the library gives to the
 * layers that it uses. All of that is the evidence, a struct cb_evidence. From the evidence alone,
 * cb_path_of() decides the path by the first of these rules that applies:
 *
 *   1. The TCP sockets received 50% of the small or the large payload: tcp(measured). If they received less,
 *      but at least 5% of the large payload: mixed(measured). The path is also mixed if TCP carried the small
 *      payload while the large one was copied from GPU to GPU.
 *   2. The ranks share a node. If neither the interfaces nor an open RDMA device received 50% of a payload,
 *      only shared memory is left: shm(measured). If one did, or cannot be read: intra-node(library).
 *   3. One kind of RDMA device, which this process has open, received 90% of the port payload, and the
 *      library names no other path: that kind, such as ib(measured).
 *   4. The library names a kind of RDMA device whose counters cannot be read: that kind, as ib(library).
 *   5. The interfaces received 90% of the large payload, and the library names no RDMA device: ip(measured).
 *   6. The library names a provider that uses IP without TCP, or names TCP where the sockets cannot be read:
 *      ip(library) or tcp(library).
 *   7. Anything else is unknown. That includes a library that names a fabric whose counters did not move.
 *
 * IP can run over an RDMA card, and then moves its counters too. So if the interfaces received 90% of the
 * large payload, rule 3 needs the library to name that fabric, and rule 4 does not apply. Software RDMA is
 * exempt, since it always goes through an interface.
 *
 * So "measured" means that counters showed the bytes, and "library" means that cb only repeats the library's
 * own record: its name for the fabric or, for intra-node, its word that the ranks share a node.
 * With --expect, a path that is known to be another ends the run with status 2, and one that
 * cannot be confirmed ends it with status 3.
 *
 * WHAT THE PROBE DOES NOT PROVE
 *
 * Shared memory has no counter, so shm(measured) is proved by elimination: the payload arrived, and no
 * socket, interface or open port counted it. The probe does not tell one way of sharing memory from another.
 *
 * The probe sends only point-to-point messages. A collective or one-sided operation usually takes the same
 * path, but need not: UCC, hcoll and Open MPI's one-sided components can have transports of their own. For
 * those operations, the header's path is still that of point-to-point messages between the same ranks.
 *
 * THE FILES
 *
 *   probe/survey.c           chooses the pairs, collects their evidence, and names the node at fault
 *   probe/probe.c            sends the payloads between one pair, and gathers the evidence
 *   probe/gpu_probe.c        counts the library's copies of GPU data
 *   probe/ucc_probe.c        finds out whether UCC serves a collective, or hands it over
 *
 * The sources of evidence:
 *
 *   fabric/ip_counters.c     the counters of TCP sockets and IP interfaces
 *   fabric/port_counters.c   the counters of RDMA ports
 *   fabric/devices.c         the list of ports; cards.c adds details, and open_ports.c marks the open ones
 *   fabric/fabrics.c         for each kind of fabric: its drivers, its counters and the library's names
 *   fabric/stack.c           the library's names, which come from hooks.c and open_mpi.c
 *   fabric/hints.c           the rank's settings that may explain a wrong path
 *
 * The conclusions, which depend only on the evidence, and so can be tested without hardware:
 *
 *   fabric/path.c            the rules above, and the reasons for their thresholds
 *   fabric/rails.c           which of several ports carried the bytes
 *   fabric/gpu_path.c        whether GPU data was staged through host memory
 *   fabric/expect.c          whether the path meets --expect
 *   fabric/concerns.c        warnings about a path that works */
#ifndef CB_PROBE_PROBE_H
#define CB_PROBE_PROBE_H

#include "common/fabric/path.h"
#include "common/measure/transfer.h"

/* Probes the path to `peer`, which must make the same call. `node` is a channel over the ranks of the
 * caller's node that probe at this time, and all of them must make this call too. Returns the evidence that
 * this rank saw, which the caller frees. */
struct cb_evidence *cb_probe(struct cb_transfer *transfer, int peer, const struct cb_channel *node);

#endif
