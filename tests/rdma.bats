#!/usr/bin/env bats
# Real queue pairs, on two guests with Soft-RoCE. One boot serves all tests; FULL_MATRIX=1 adds launches.

load helpers/all

UCX="--mca pml ucx --mca pml_ucx_tls any --mca pml_ucx_devices any --mca btl self -x UCX_NET_DEVICES=rxe0:1"
OFI="--mca pml cm --mca mtl ofi --mca btl self --mca mtl_ofi_provider_include verbs"
TCP="--mca pml ob1 --mca btl self,tcp"
EVERY_SIZE="cb_latency -c -i 1 -x 0 --sizes=0,$(doubling 1 4194304 | tr " " ,)"
LATENCY="cb_latency -m 8:8 -i 10 -x 2"

# job NAME WORD...: a line of the guests' script.
job() {
    echo "mpirun -np 2 ${*:2} --json=$1.json >$1.out 2>$1.err; echo \$? >$1.status"
}

local_job() {
    echo "cb_check --local --expect=soft-rdma >$1.out 2>$1.err; echo \$? >$1.status"
}

jobs_to_run() {
    echo "export PMIX_MCA_gds=hash HWLOC_PLUGINS_PATH=/nonexistent OMPI_MCA_odls_base_sigkill_timeout=0"
    job rc "$UCX -x UCX_TLS=rc,ud,self $LATENCY --expect=soft-rdma,ucx:rc,device:rxe0"
    job tcp "$TCP $LATENCY --expect=soft-rdma"
    [ -n "${FULL_MATRIX:-}" ] || return 0
    local_job up
    job ud "$UCX -x UCX_TLS=ud,self $LATENCY --expect=soft-rdma,ucx:ud"
    job verbs "$OFI $LATENCY --expect=soft-rdma,ofi:verbs"
    job hardware "$UCX -x UCX_TLS=rc,ud,self $LATENCY --expect=rdma"
    job raw_ofi "$TCP $EVERY_SIZE --layer=ofi --expect=soft-rdma,ofi:verbs"
    job raw_ucx "$TCP $EVERY_SIZE --layer=ucx:rc+ud --expect=soft-rdma,ucx:rc"
    job fell_back "$TCP cb_latency --sizes=8 -i 5 -x 1 --layer=mpi,ofi"
    job capture "$TCP cb_check --capture=captured"
    echo "tc qdisc add dev eth0 root netem loss 1%"
    job loss "$OFI cb_check"
    echo "ip link set eth0 down"
    local_job down
    echo "ip link set eth0 up"
}

# result NAME: as if it had just been launched here.
result() {
    local folder=$BATS_FILE_TMPDIR
    [ "$1" = rc ] || [ "$1" = tcp ] || [ -n "${FULL_MATRIX:-}" ] || skip "takes minutes: set FULL_MATRIX=1"
    [ "$(uname -m)" = x86_64 ] || skip "the guests are x86-64"
    command -v qemu-system-x86_64 >/dev/null || without "needs QEMU" || return
    if [ ! -f "$folder/jobs" ]; then
        jobs_to_run >"$folder/jobs"
        (cd "$folder" && RDMA_TIMEOUT=1500 "$SOURCE_DIR/tests/rdma/run" bash jobs >log 2>&1 3>&-) || true
    fi
    [ -s "$folder/$1.status" ] || fail "the guests did not run it: $(tail "$folder/log")" || return
    cp "$folder/$1.out" out
    cp "$folder/$1.err" err
    cp "$folder/$1.json" results.json 2>/dev/null || true
    echo "$1" >launched
    # shellcheck disable=SC2034
    status=$(<"$folder/$1.status")
}

@test "UCX's rc on Soft-RoCE is soft-rdma, on the port that is named" {
    result rc
    exited 0
    equal "$(header path) $(header ports)" "soft-rdma(measured) rxe0:1(RoCE)"
    contains out 'ucx=.*rc_verbs/rxe0:1'
    lacks out 'absent'
}

@test "TCP beside an active RDMA device is TCP" {
    result tcp
    failed 2 'expected soft-rdma on node1, node2, but TCP carried the data.*pml ob1'
    lacks err 'absent|no soft-rdma device'
}

@test "UCX's ud and libfabric's verbs are soft-rdma too" {
    for name in ud verbs; do
        result $name
        exited 0
        equal "$(header path)" "soft-rdma(measured)"
    done
}

@test "software does not pass for an RDMA fabric, and no false cause is given" {
    result hardware
    failed 2 'expected rdma .* software RDMA carried the data through rxe0:1'
    lacks err 'absent|check the driver|UCX_'
}

@test "a capture of the real device holds its counters" {
    result capture
    exited 0
    [ -s "$BATS_FILE_TMPDIR/captured/node2/sys/class/infiniband/rxe0/ports/1/hw_counters/rcvd_pkts" ]
}

@test "under packet loss the retry counters are named, and two nodes do not pass" {
    result loss
    contains out '^UNCONFIRMED: .*error counters grow'
    # One lost packet can also stall the link for seconds, until it is sent again. That is an outage, which fails.
    if grep -q '^FAIL: .*its link carried nothing' out; then exited 2; else exited 3; fi
    contains out '^note: counters on node[12]: rxe0:1 (rcvd_seq_err|completer_retry_err|duplicate_request) \+[0-9]+'
}

@test "both raw layers pass -c from 0 bytes to 4 MiB on verbs, although MPI uses TCP" {
    for layer in raw_ofi raw_ucx; do
        result $layer
        exited 0
        equal "$(header path) $(grep -c 'Pass$' out)" "soft-rdma(measured) 24"
    done
}

@test "a list of layers shows that MPI has fallen back to TCP" {
    result fell_back
    exited 0
    equal "$(records run '.[0].layers | map(.path) | words')" "tcp(measured) soft-rdma(measured)"
    equal "$(records layer_conclusion '.[0].cause')" path
}

@test "--local passes a port that is up, and names one that is down" {
    result up
    succeeded
    contains out '^PASS: 1 x soft-rdma.* ACTIVE'
    result down
    failed 2 '^cb_check: rxe0:1 is DOWN, 0 of 1 expected soft-rdma port active$'
}
