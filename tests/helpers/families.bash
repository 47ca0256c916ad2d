# The families of programs, and the checks that tests/programs.bats and tests/mpich.bats make of each. Load it after all.bash.
# shellcheck disable=SC2034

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
    local minimum=2
    case $2 in fop_* | cas_*) minimum=1 ;; esac
    no_shims
    shim corrupt CALLS=all MIN_BYTES=$minimum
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

# family 'RANKS...' NAME...: every program validates on the first rank count, and with Open MPI every program also detects a
# corrupt byte. The detection is cb's own work, so MPICH repeats it only for a sample. So do the other rank counts.
family() {
    local ranks counts bad=0 detecting=each
    read -ra counts <<<"$1"
    [ -z "${variant:-}" ] || detecting=sample
    each validates "${counts[0]}" "${@:2}" || bad=1
    for ranks in "${counts[@]:1}"; do sample validates "$ranks" "${@:2}" || bad=1; done
    [ -n "${FULL_MATRIX:-}" ] || counts=("$(printf '%s\n' "${counts[@]}" | sort -n | head -n 1)")
    for ranks in "${counts[@]}"; do $detecting detects "$ranks" "${@:2}" || bad=1; done
    return $bad
}

# imb_family NAME...
imb_family() {
    local ranks
    for ranks in 2 3 4; do
        start "$ranks" cb_imb "$@" -npmin "$ranks" -msgsize 1200 -iter 2 -window_size 2 -c
        drop_in cb_imb --names="$*" --sizes=1200 --validation --ranks="$ranks" --tables="$ranks"
        equal "$(awk '$1 == 1200 { print $NF }' parsed | sort -u)" 0.00
    done
    if [ -n "${variant:-}" ]; then sample imb_detects 2 "$@"; else each imb_detects 2 "$@"; fi
}

# fans LAUNCHER
fans() {
    local name nodes=3
    # With more ranks than cores, MPICH over UCX's TCP may hang in MPI_Finalize.
    [[ -z ${variant:-} || -n ${FULL_MATRIX:-} ]] || nodes=2
    for name in cb_bw_fan_in cb_bw_fan_out; do
        no_shims
        CLUSTER_NODES=$nodes on_cluster "$1 -np $nodes" "$name" -m 1200:1200 -i 2 -W 2 -c
        drop_in "$name" --sizes=1200 --validation
        if [ -n "${FULL_MATRIX:-}" ]; then
            on_cluster "$1 -np 4" "$name" -m 1200:1200 -i 2 -W 2 -c
            drop_in "$name" --sizes=1200 --validation
        fi
        shim corrupt CALLS=all MIN_BYTES=2
        on_cluster "$1 -np 2" "$name" -m 1200:1200 -i 2 -W 2 -c
        failed 1 'rank [0-9]'
    done
}

start_up() {
    local ranks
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
