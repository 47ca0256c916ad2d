#!/usr/bin/env bats
# Every program prints its original's table, validates, and notices a corrupt byte.
# Open MPI runs each on one rank count. Other counts and MPICH get a sample, or all with FULL_MATRIX=1.

load helpers/all
load helpers/variant

PAIRS=(latency latency_mt latency_mp bw bibw {latency,bw,bibw}_persistent)
ONE_SIDED=({put,get,acc,get_acc,fop,cas}_latency put_bw get_bw put_bibw)
BLOCKING=(allgather{,v} allreduce alltoall{,v,w} barrier bcast gather{,v} reduce{,_scatter} scatter{,v})
PERSISTENT=("${BLOCKING[@]/%/_persistent}")
BLOCKING+=(reduce_scatter_block scan exscan)
NEIGHBOURS=({,i}neighbor_{allgather{,v},alltoall{,v,w}})
IMB_EXTRA=(Uniband Biband Ping{Pong,Ping}{Specific,Any}Source)

# start RANKS PROGRAM ARGUMENT...: with the launcher of the build in use.
start() {
    # Ranks that share cores end up with this start anyway, after a trial that would be most of the launch.
    (($1 <= $(nproc))) || [ -n "${FULL_MATRIX:-}" ] || local -x CB_START=dissemination
    if [ -n "${variant:-}" ]; then launch_mpich "$@"; else launch "$@"; fi
}

use_library() {
    [ "$1" = mpich ] || return 0
    use_mpich all tests/shims/corrupt.so
}

# One size and two rounds, since MPICH takes milliseconds a round when ranks share a core.
validates() {
    local size=1200 check=(-c) expected=(--validation)
    case $2 in
        *barrier*) check=() expected=() ;;
        fop_* | cas_*) size=1 ;;
    esac
    [[ $2 != m[bu]* ]] || expected+=("--pairs=$(($1 / 2))")
    start "$1" "cb_$2" -m 1200:1200 -i 2 -x 0 "${check[@]}"
    drop_in "cb_$2" --sizes=$size "${expected[@]}"
}

detects() {
    # A window's one-byte reply is not data.
    local least=2
    case $2 in fop_* | cas_*) least=1 ;; esac
    no_shims
    shim corrupt CALLS=all MIN_BYTES=$least
    # A second flip would mend the echo.
    [ "$2" != latency_mt ] || preload+=(SHIM_CORRUPT_RANK=1)
    start "$1" "cb_$2" -m 1200:1200 -i 2 -x 0 -c
    no_shims
    failed 1 'rank [0-9]' && contains out ' (Fail|failed)$' && contains out '^DATA VALIDATION ERROR:'
}

imb_detects() {
    no_shims
    shim corrupt CALLS=all MIN_BYTES=2
    start "$1" cb_imb "$2" -npmin "$1" -msgsize 1200 -iter 2 -window_size 2 -c
    no_shims
    failed 1 'rank [0-9]' && between 0.01 "$(awk '/^ +1200 / { print $NF }' out)" 1e9
}

# each CHECK RANKS NAME...: tries them all, and then fails if any did.
each() {
    local name wrong=() tried=0
    for name in "${@:3}"; do
        [[ $1 != *detects || ${name,,} != *barrier* ]] || continue
        tried=$((tried + 1))
        "$1" "$2" "$name" || { wrong+=("$name") && cat launched out err; }
    done
    [ -z "${FULL_MATRIX:-}" ] || echo "# $1, $2 ranks: $((tried - ${#wrong[@]})) of $tried" >&3
    ((tried && !${#wrong[@]})) || fail "$1 is not true on $2 ranks of: ${wrong[*]}"
}

# sample CHECK RANKS NAME...: every sixth, from a start that moves with the rank count.
sample() {
    local names=("${@:3}") chosen=() i
    for i in "${!names[@]}"; do
        if [ -n "${FULL_MATRIX:-}" ] || ((i % 6 == ($2 - 2) % ${#names[@]})); then chosen+=("${names[i]}"); fi
    done
    each "$1" "$2" "${chosen[@]}"
}

# family LIBRARY 'RANKS...' NAME...
family() {
    local ranks how bad=0
    use_library "$1"
    for ranks in $2; do
        how=sample
        [[ $1 = mpich || $ranks = 4 ]] || how=each
        if [[ $ranks = 2 && $2 = *3* ]]; then sample validates 2 "${@:3}"; else $how validates "$ranks" "${@:3}"; fi || bad=1
        if [[ $ranks = "${2%% *}" || -n ${FULL_MATRIX:-} ]]; then $how detects "$ranks" "${@:3}" || bad=1; fi
    done
    return $bad
}

# imb_family LIBRARY NAME...
imb_family() {
    local ranks
    use_library "$1"
    for ranks in 2 3 4; do
        [[ $1 != mpich || $ranks = 2 || -n ${FULL_MATRIX:-} ]] || continue
        start "$ranks" cb_imb "${@:2}" -npmin "$ranks" -msgsize 1200 -iter 2 -window_size 2 -c
        drop_in cb_imb --names="${*:2}" --sizes=1200 --validation --ranks="$ranks" --tables="$ranks"
        equal "$(awk '$1 == 1200 { print $NF }' parsed | sort -u)" 0.00
    done
    if [ "$1" = mpich ]; then sample imb_detects 2 "${@:2}"; else each imb_detects 2 "${@:2}"; fi
}

fans() {
    local name nodes=3
    use_library "$1"
    # With more ranks than cores, MPICH over UCX's TCP may hang in MPI_Finalize.
    [[ $1 != mpich || -n ${FULL_MATRIX:-} ]] || nodes=2
    for name in cb_bw_fan_in cb_bw_fan_out; do
        no_shims
        CLUSTER_NODES=$nodes on_cluster "$2 -np $nodes" "$name" -m 1200:1200 -i 2 -W 2 -c
        drop_in "$name" --sizes=1200 --validation
        if [ -n "${FULL_MATRIX:-}" ]; then
            on_cluster "$2 -np 4" "$name" -m 1200:1200 -i 2 -W 2 -c
            drop_in "$name" --sizes=1200 --validation
        fi
        shim corrupt CALLS=all MIN_BYTES=2
        on_cluster "$2 -np 2" "$name" -m 1200:1200 -i 2 -W 2 -c
        failed 1 'rank [0-9]'
    done
}

start_up() {
    local ranks
    use_library "$1"
    for ranks in 2 3 4; do
        start "$ranks" cb_hello
        succeeded
        contains out '^# OSU MPI Hello World Test v'
        equal "$(grep -v '^#' out)" "This is a test with $ranks processes"
        start "$ranks" cb_init
        succeeded
        contains out '^# OSU MPI Init Test v'
        contains out "^nprocs: $ranks, min: [0-9]+ ms, max: [0-9]+ ms, avg: [0-9]+ ms$"
    done
}

needs_persistent_collectives() {
    [ -x "$BUILD_DIR/cb_bcast_persistent" ] || skip "the library has no persistent collectives"
}

@test "Open MPI: one pair" {
    family default 2 "${PAIRS[@]}"
}

@test "Open MPI: several pairs" {
    family default "2 4" mbw_mr multi_lat
}

@test "Open MPI: fan-in and fan-out" {
    fans default mpirun
}

@test "Open MPI: one-sided" {
    family default 2 "${ONE_SIDED[@]}"
}

@test "Open MPI: blocking collectives" {
    family default "2 3 4" "${BLOCKING[@]}"
}

@test "Open MPI: non-blocking collectives" {
    family default "2 3 4" "${BLOCKING[@]/#/i}"
}

@test "Open MPI: persistent collectives" {
    needs_persistent_collectives
    family default "2 3 4" "${PERSISTENT[@]}"
}

@test "Open MPI: neighbourhood collectives" {
    family default "3 4" "${NEIGHBOURS[@]}"
}

# Ranks then run at the same moment, and collectives start by the clock.
@test "Open MPI: with a core for each rank" {
    needs_two_cores
    each validates 2 "${PAIRS[@]}" "${ONE_SIDED[@]}" mbw_mr multi_lat
    for check in validates detects; do
        sample $check 2 "${BLOCKING[@]}" "${BLOCKING[@]/#/i}"
    done
}

@test "Open MPI: init and hello" {
    start_up default
}

@test "Open MPI: IMB-MPI1" {
    imb_family default "${IMB_MPI1[@]}" "${IMB_EXTRA[@]}"
}

@test "Open MPI: IMB-NBC" {
    imb_family default "${IMB_NBC[@]}" "${IMB_NBC[@]/%/_pure}"
}

@test "MPICH: one pair" {
    family mpich 2 "${PAIRS[@]}"
    each validates 2 partitioned_latency
    each detects 2 partitioned_latency
}

@test "MPICH: several pairs" {
    family mpich "2 4" mbw_mr multi_lat
}

@test "MPICH: fan-in and fan-out" {
    fans mpich mpirun.mpich
}

@test "MPICH: one-sided" {
    family mpich 2 "${ONE_SIDED[@]}"
}

@test "MPICH: blocking collectives" {
    family mpich "2 3 4" "${BLOCKING[@]}"
}

@test "MPICH: non-blocking collectives" {
    family mpich "2 3 4" "${BLOCKING[@]/#/i}"
}

@test "MPICH: persistent collectives" {
    use_library mpich
    # MPICH 4.0 delivers wrong data from these three, to any program.
    if mpichversion | grep -qE '^MPICH Version:\s+4\.0'; then
        mapfile -t PERSISTENT < <(printf '%s\n' "${PERSISTENT[@]}" | grep -vE '^(allgather|gather|scatter)_p')
    fi
    family mpich "2 3 4" "${PERSISTENT[@]}"
}

@test "MPICH: neighbourhood collectives" {
    family mpich "3 4" "${NEIGHBOURS[@]}"
}

@test "MPICH: init and hello" {
    start_up mpich
}

@test "MPICH: IMB-MPI1" {
    imb_family mpich "${IMB_MPI1[@]}" "${IMB_EXTRA[@]}"
}

@test "MPICH: IMB-NBC" {
    imb_family mpich "${IMB_NBC[@]}" "${IMB_NBC[@]/%/_pure}"
}
