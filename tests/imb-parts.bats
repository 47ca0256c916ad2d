#!/usr/bin/env bats
# IMB-RMA, IMB-EXT, IMB-P2P and IMB-MPI4.

load helpers/all
load helpers/sim
load helpers/variant

export SHARE_CLUSTERS=1

RMA_PAIRS=(Unidir_put Bidir_put Unidir_get Bidir_get Put_local Get_local Accumulate Get_accumulate Fetch_and_op Compare_and_swap)
RMA_GROUPS=({Put,Get}_all_local {One,All}_{put,get}_all Exchange_{put,get})
EXT_PAIRS=({Unidir,Bidir}_{Get,Put})
P2P=(PingPong PingPing {Uni,Bi,Co}random Stencil2D Stencil3D SendRecv_Replace)
MPI4=({Bcast,Allgather{,v},Gather{,v},Scatter{,v},Alltoall{,v},Reduce{,_scatter},Allreduce}_persist{,_pure})
QUICK=(-msgsize 1200 -iter 3)

# crowd RANKS PROGRAM ARGUMENT...: without the trial of a clock start, which would be most of the launch.
crowd() {
    launch "$1" CB_START=dissemination "${@:2}"
}

# Each table's title, mode and first two headings after the count, on one line.
tables() {
    awk '/^# Benchmarking/ { sub(/^# Benchmarking /, ""); sub(/ $/, ""); name = $0 }
        /MODE:/ { name = name "/" $3 } /#repetitions/ { print name ":" $3 "," $4 }' out | paste -sd ' '
}

# passes RANKS PROGRAM NAME...
passes() {
    rm -f results.json
    crowd "$1" "$2" "${@:3}" -npmin "$1" "${QUICK[@]}" -c --json=results.json
    succeeded
    equal "$(records row 'map(.benchmark | sub("^(rma|ext|p2p)_|_aggregate$"; ""; "g")) | unique | words')" \
        "$(printf '%s\n' "${@:3}" | tr '[:upper:]' '[:lower:]' | LC_ALL=C sort | paste -sd ' ')"
    holds "$(records row)" '.validation == "Pass" and .time_us > 0'
}

# catches RANKS PROGRAM ARGUMENT...
catches() {
    no_shims
    shim corrupt CALLS=all MIN_BYTES=1
    crowd "$1" "$2" "${@:3}" -npmin "$1" "${QUICK[@]}" -c
    failed 1 'validation failed on rank [0-9]' || fail "nothing was caught by ${*:2}"
    between 0.01 "$(awk '/^ +[0-9]+ +[0-9]/ { print $NF }' out)" 1e9
}

@test "IMB-RMA runs its default set, in its order, modes and columns" {
    launch 2 cb_imb_rma -msgsize 8 -iter 2
    succeeded
    local rate='t[usec],Mbytes/sec' spread='t_min[usec],t_max[usec]' expected=()
    for name in Unidir_put Bidir_put Unidir_get Bidir_get Put_local Put_all_local One_put_all All_put_all One_get_all \
        All_get_all Exchange_put Exchange_get Accumulate Get_accumulate Fetch_and_op Compare_and_swap; do
        case $name in
            All_* | Exchange_*) expected+=("$name:$spread") ;;
            *_all*) expected+=("$name:$rate") ;;
            *) expected+=("$name/NON-AGGREGATE:$rate" "$name/AGGREGATE:$rate") ;;
        esac
    done
    equal "$(tables)" "${expected[*]} Truly_passive_put:t_pure[usec],t_ovrl[usec]"
    contains out ', MPI-RMA part$'
}

@test "IMB-EXT has both modes at each step of its ladder, and sizes in fours" {
    crowd 3 cb_imb_ext Window Unidir_Get Accumulate -msglog 3 -iter 2
    succeeded
    equal "$(tables | sed 's/:[^ ]*//g')" \
        "Window Window$(printf ' %s/AGGREGATE %s/NON-AGGREGATE' Unidir_Get{,} Accumulate{,,,})"
    equal "$(sizes | cut -d ' ' -f 1-9)" "0 4 8 0 4 8 0 4 8"
}

@test "every one-sided benchmark validates, with the warm-up on" {
    passes 2 cb_imb_rma "${RMA_PAIRS[@]}" "${RMA_GROUPS[@]}" Truly_passive_put
    passes 3 cb_imb_rma "${RMA_GROUPS[@]}"
    passes 3 cb_imb_ext Window "${EXT_PAIRS[@]}" Accumulate
    holds "$(records row)" '.warmup > 0'
    CB_CLASSIC=1 passes 3 cb_imb_ext Window "${EXT_PAIRS[@]}" Accumulate
}

@test "every benchmark of IMB-RMA catches a flipped bit" {
    for name in "${RMA_PAIRS[@]}"; do
        catches 2 cb_imb_rma "$name" -aggregate_mode aggregate
        [ -z "${FULL_MATRIX:-}" ] || catches 2 cb_imb_rma "$name" -aggregate_mode non_aggregate
    done
    for name in "${RMA_GROUPS[@]}" Truly_passive_put; do
        catches 3 cb_imb_rma "$name"
    done
}

@test "every benchmark of IMB-EXT catches a flipped bit" {
    catches 3 cb_imb_ext Window
    for name in "${EXT_PAIRS[@]}" Accumulate; do
        catches 3 cb_imb_ext "$name" -aggregate_mode non_aggregate
        [ -z "${FULL_MATRIX:-}" ] || catches 3 cb_imb_ext "$name" -aggregate_mode aggregate
    done
}

@test "every benchmark of IMB-P2P validates, and catches a flipped bit" {
    passes 12 cb_imb_p2p "${P2P[@]}"
    passes 2 cb_imb_p2p {Uni,Bi,Co}random SendRecv_Replace
    for name in "${P2P[@]}"; do
        catches "$([ "$name" = Stencil3D ] && echo 8 || echo 4)" cb_imb_p2p "$name"
    done
}

@test "every benchmark of IMB-MPI4 validates, and a flipped bit is caught" {
    [ -x "$BUILD_DIR/cb_bcast_persistent" ] || without "the library has no persistent collectives"
    passes 3 cb_imb_mpi4 "${MPI4[@]}"
    holds "$(records row)" '(.benchmark | endswith("_pure")) or (.pure_us > 0 and .compute_us > 0)'
    for i in "${!MPI4[@]}"; do
        [ -z "${FULL_MATRIX:-}" ] && ((i % 5)) || catches 3 cb_imb_mpi4 "${MPI4[i]}"
    done
}

@test "IMB-MPI4 is refused by a library without persistent collectives" {
    sim_platform 2 1
    simulate cb_imb_mpi4
    contains err 'cb_imb_mpi4: this MPI library has no persistent collectives'
    no_table
    ((status))
}

@test "they validate with MPICH too" {
    use_mpich
    for words in "rma -include Get_local,Get_all_local" ext p2p "mpi4 Bcast_persist Allreduce_persist_pure"; do
        # shellcheck disable=SC2086
        launch_mpich 2 cb_imb_$words "${QUICK[@]}" -c
        succeeded
        contains out ' defects$'
    done
}

@test "an aggregate is completed once, and its result is the time of one access" {
    shim record CALLS=MPI_Put,MPI_Win_flush RANK=0
    launch 2 cb_imb_rma Unidir_put -msgsize 64 -iter 12,40,5 -warm_up off --classic
    succeeded
    equal "$(column 2)" "5 12"
    # The time limit needs untimed accesses to go by: one before the first table, and two before the second.
    equal "$(calls 'map(.call[4:5]) | join("")')" PWPWPWPWPWPWPWPWPPPPPPPPPPPPW
    no_shims
    launch 2 cb_imb_rma Unidir_put -aggregate_mode aggregate -msgsize 1M -i 3 --keep-all-rounds --json=results.json --samples=samples.csv
    succeeded
    equal "$(column 2) $(records row '.[0] | "\(.iterations) \(.aggregate)"')" "30 3 10"
    us=$(csv samples.csv 'map(select(.rank == 0) | .exit_ns - .entry_ns) | add / 30000')
    holds "$(records row)" "(.time_us / $us - 1 | fabs) < 0.01 and (.mb_per_s * .time_us / .bytes - 1 | fabs) < 1e-6"
}

@test "-iter and -time bound an aggregate, and --stats names the modes" {
    launch 2 cb_imb_rma Unidir_put -msgsize 8 -iter 30 --policy=adaptive --stats --json=results.json
    succeeded
    equal "$(records row '.[1] | .iterations * .aggregate')" 30
    equal "$(grep '^# Unidir' out | cut -d , -f 3 | paste -sd ,)" " non-aggregate, aggregate"
    shim delay CALLS=MPI_Put US=2000
    launch 2 cb_imb_rma All_put_all -msgsize 8 -time 0.02 -c
    succeeded
    between 1 "$(column 2)" 10
}

@test "a swap has no operator, whatever the others use" {
    launch 2 cb_imb_rma Accumulate Compare_and_swap "${QUICK[@]}" -c --op=prod
    succeeded
}

@test "a target that does nothing does not lower the origin's time" {
    shim delay CALLS=MPI_Put US=500
    for classic in 0 1; do
        rm -f results.json
        crowd 3 CB_CLASSIC=$classic cb_imb_rma One_put_all -npmin 3 "${QUICK[@]}" --keep-all-rounds --json=results.json
        succeeded
        holds "$(records row)" '.min_us >= 1000 and .avg_us >= 1000 and .time_us >= 1000'
    done
}

@test "Truly_passive_put measures both times at every size, and only its target works" {
    shim delay CALLS=MPI_Win_flush US=2000
    launch 2 cb_imb_rma Truly_passive_put -msglog 0 -iter 5 --keep-all-rounds --json=results.json
    succeeded
    equal "$(sizes)" "0 1"
    holds "$(records row)" '.pure_us >= 1500 and .avg_us >= 1500 and .compute_us >= 1500'
    equal "$(column 3)" "$(records row 'map(.pure_us) | words' | xargs printf '%.2f\n' | paste -sd ' ')"
}

@test "too large an aggregate is refused, and an option of another of IMB's programs gets a note" {
    launch 2 cb_imb_rma Unidir_put -iter 2000000 -iter_policy off
    refused '2000000 accesses.*limit'
    refuses aggregate_mode cb_imb_ext -aggregate_mode some
    launch 2 cb_imb Bcast -msgsize 8 -iter 2 -aggregate_mode multi
    succeeded
    contains out '^Invalid benchmark name -aggregate_mode$'
}

@test "IMB-P2P names its grids, and the benchmarks that the ranks do not suit" {
    crowd 9 cb_imb_p2p -msgsz 8 -iter 1
    succeeded
    equal "$(sed -nE 's/^# (Benchmarking|!! Benchmark) //p' out | paste -sd '|')" "$(printf '%s|' \
        Ping{Pong,Ping}" is invalid for 9 processes !!" {Uni,Bi,Co}random "Stencil2D (3 x 3)" \
        "Stencil3D is invalid for 9 processes !!")SendRecv_Replace"
    launch 3 cb_imb_p2p Stencil2D
    refused 'grid.* has 3'
}

@test "a stencil's neighbours are those of its grid, and its rates count every rank's messages" {
    shim record CALLS=MPI_Isend RANK=5
    crowd 12 cb_imb_p2p Stencil2D Stencil3D -msgsz 8 -iter 1 -warm_up off --classic -pause 0 --json=results.json --samples=samples.csv
    succeeded
    equal "$(tables | sed 's/:[^ ]*//g')" "Stencil2D (4 x 3) Stencil3D (2 x 3 x 2)"
    equal "$(calls 'map(.peer) | words')" "4 3 2 8 4 4 3 1 11 11"
    holds "$(records row)" '(.messages_per_s * .time_us / 12e6 - 1 | fabs) < 1e-6'
    us=$(csv samples.csv 'map(select(.benchmark == "p2p_stencil3d") | .exit_ns - .entry_ns) | add / 12000')
    holds "$(records row '.[1:]')" "(.avg_us * 6 / $us - 1 | fabs) < 0.01"
}

@test "random partners change, reach every rank, and never deadlock on large messages" {
    shim record CALLS=MPI_Send RANK=0
    for words in "Unirandom --classic" Birandom Corandom; do
        # shellcheck disable=SC2086
        launch 5 cb_imb_p2p $words -msgsz 256k -iter 40 -pause 0 --start=none
        succeeded
        equal "$(calls 'map(.peer) | unique | words')" "1 2 3 4"
    done
}

@test "IMB-P2P's own options choose the sizes, the count and the pause" {
    for case in "-msglog 1=0 1 2" "-msglog 1:2=2 4" "-msgsz 5 -msgsz 1k=5 1024"; do
        # shellcheck disable=SC2086
        launch 2 cb_imb_p2p PingPong -iter 2 -msgrd off -msgwr no ${case%=*}
        succeeded
        equal "$(sizes)" "${case#*=}"
    done
    shim record CALLS=MPI_Send RANK=0
    launch 2 cb_imb_p2p PingPing -iter 1000,1 -msgsz 10000 -msgsz 4m -pause 200000
    succeeded
    equal "$(column 2)" "105 1"
    between 2e8 "$(calls 'group_by(.bytes) | .[1][0].entry_ns - .[0][-1].exit_ns')" 1e10
}

@test "--expect holds for them, and libfabric's kind of command line runs between nodes" {
    export OMPI_MCA_osc=pt2pt
    for words in "p2p unirandom" "rma bidir_get" "ext accumulate"; do
        # shellcheck disable=SC2086
        on_slurm "-N 2 -n 2" cb_imb_$words -npmin 2 -time 0.2 -mem 2 -msglog 2:3 --expect=tcp
        succeeded
    done
    launch 2 cb_imb_rma --expect=inter-node
    failed 2 inter-node
}

@test "cb_report gives a table the names and times of its result file" {
    needs_analysis
    for part in rma ext p2p; do
        crowd 4 cb_imb_$part -npmin 4 -msgsize 4096 -iter 2 --json=results.json --like=imb
        succeeded
        cat out >>log
    done
    PYTHONPATH=$SOURCE_DIR/scripts "$ANALYSIS_PYTHON" - <<'END'
from cbtools.results import load
log, records = ({row.series: row.value("time_us") for launch in load([path]).launches for row in launch.rows}
                for path in ("log", "results.json"))
assert len(log) == 26 + 11 + 7 and set(log) == set(records), set(log) ^ set(records)
wrong = {series: (us, records[series]) for series, us in log.items() if abs(us - records[series]) > 0.006 + us / 100}
assert not wrong, wrong
assert len(load(["log", "results.json"]).launches) == 3
END
}
