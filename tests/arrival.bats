#!/usr/bin/env bats
# --arrival: ranks that reach a collective at different times.

load helpers/all
load helpers/sim

export SHARE_CLUSTERS=1

# delays PROGRAM: the delays of 32 ranks in microseconds, as a jq program gives them for each rank.
delays() {
    jq -nr "[range(32) | $1] | map(tostring) | join(\" \")"
}

# is_true PATTERN [DELAYS]: cb achieves the delays, and its time is within 1% of an independent program's. Without
# DELAYS, that program is given those that cb recorded. Every node's clock is off by its own offset and drift.
is_true() {
    local algorithm planned
    for algorithm in binomial ompi_chain; do
        export SIM_OPTIONS=--cfg=smpi/reduce:$algorithm
        rm -f results.json
        SIM_CLOCKS=1 simulate cb_reduce -m 1K:1K -i 5 -x 2 -k fixed:0 --arrival="$1" --json=results.json
        exited 0
        read -ra planned <<<"${2:-$(records row '.[0].arrival_delays_us | words')}"
        holds "$(records row "[.[0].arrival_delays_us, [$(IFS=, && echo "${planned[*]}")]] | transpose")" \
            '.[0] - .[1] | fabs < 0.05'
        simulate arrival_truth "${planned[@]}"
        exited 0
        echo "$1 $algorithm: cb $(records row '.[0].after_last_entry_us'), truth $(<out)"
        between "$(<out) * 0.99" "$(records row '.[0].after_last_entry_us')" "$(<out) * 1.01"
    done
}

@test "with one late rank, the time after the last entry is within 1% of the truth" {
    sim_cluster 8 4
    is_true first:200 "$(delays 'if . == 0 then 200 else 0 end')"
    is_true root:200 "$(delays 'if . == 0 then 200 else 0 end')"
    is_true last:200 "$(delays 'if . == 31 then 200 else 0 end')"
}

@test "with spread delays, the time after the last entry is within 1% of the truth" {
    sim_cluster 8 4
    is_true ascending:200 "$(delays '200 * . / 31')"
    is_true descending:200 "$(delays '200 * (31 - .) / 31')"
    is_true random:200
    holds "$(records row)" '.arrival_delays_us | (unique | length) == 32 and min > -0.05 and max < 200.05 and max - min > 150'
    delays '. * 37 % 101 + 0.5' | tr ' ' '\n' >trace
    is_true file:trace "$(xargs <trace)"
}

@test "a seed gives the same delays again, and another seed gives others" {
    sim_cluster 2 2
    for pattern in random:100 random:100:1 random:100:2; do
        simulate cb_allreduce -m 8:8 -i 3 --arrival=$pattern --json=results.json
        exited 0
    done
    equal "$(records row 'map(.arrival) | words')" "random:100:1 random:100:1 random:100:2"
    equal "$(records row 'map(.arrival_delays_us | map(round)) | [.[0] == .[1], .[0] == .[2]] | words')" "true false"
}

@test "the root pattern follows a rotating root" {
    sim_cluster 4 1
    simulate cb_bcast -m 8:8 -i 8 -k rotate --arrival=root:100 --samples=samples.csv
    exited 0
    equal "$(csv samples.csv 'map(.root) | unique | words')" "0 1 2 3"
    holds "$(csv samples.csv 'group_by(.round) | map(max_by(.entry_ns))')" '.rank == .root and .arrival == "root:100"'
}

@test "on real cores, an observer sees the delay, and the table, --stats and the files state the pattern" {
    needs_two_cores
    shim record CALLS=MPI_Allreduce
    launch 2 cb_allreduce -m 8:8 -i 200 --arrival=last:100 --json=results.json --csv=results.csv
    drop_in cb_allreduce --sizes=8
    equal "$(header arrival)" last:100
    between 98 "$(calls 'group_by(.index) | map((.[1].entry_ns - .[0].entry_ns) / 1000) | median')" 102
    holds "$(records row) $(csv results.csv)" '.arrival == "last:100" and .completion_us > 100 and .after_last_entry_us < 30'
    launch 2 cb_allreduce -m 8:8 -i 20 --arrival=last:100 --stats
    contains out '^# Size .* AfterLast .* ArrivalErr'
}

@test "cb_run, cb_guidelines, cb_imb and the non-blocking collectives take a pattern" {
    sim_cluster 4 1
    simulate cb_run bcast allgather --sizes=8 -i 3 --arrival=last:50 --json=results.json
    succeeded
    contains out ' AfterLast'
    simulate cb_imb Alltoall -npmin 4 -msgsize 8 -iter 3 --arrival=last:50 --json=results.json
    succeeded
    simulate cb_ireduce -m 8:8 -i 3 --arrival=last:50 --json=results.json
    succeeded
    equal "$(records row length)" 4
    holds "$(records row)" '.arrival == "last:50" and (.arrival_delays_us | map(round)) == [0, 0, 0, 50]'
    rm results.json
    simulate cb_guidelines bcast --sizes=8 --arrival=last:50 --json=results.json
    exited 0
    holds "$(jq -cs 'map(select(.after_last_entry_us))' results.json)" \
        '.arrival == "last:50" and .completion_us == null and (.after_last_entry_us | max) < 40'
}

@test "a pattern is refused where there is no synchronised start" {
    for option in --classic --start=barrier --start=none; do
        launch 2 cb_bcast -m 8:8 --arrival=last:10 $option
        refused 'synchronised start'
    done
    launch_on_cores 1 3 cb_bcast -m 8:8 --arrival=last:10
    refused 'needs a synchronised start.*Give each rank a core'
}

@test "a pattern that does not fit the benchmark or the job is refused" {
    launch 2 cb_latency --arrival=last:10
    refused 'arrival'
    launch 2 cb_allreduce --arrival=root:10
    refused 'root'
    printf '0\n10\n20\n' >trace
    launch 2 cb_bcast --arrival=file:trace
    refused '\b3\b.*\b2\b'
    for pattern in last last: last:-1 last:1e8 last:10:3 latest:10 random:10:x file: none:1; do
        refuses 'arrival' cb_bcast --arrival=$pattern
    done
}

@test "a file of delays gives the same pattern however it was saved" {
    sim_cluster 3 1
    while read -r text; do
        printf '%b' "$text" >trace
        simulate cb_barrier -i 3 --arrival=file:trace --json=results.json
        succeeded
    done <<'END'
0\n12.5\n40\n
0,\n12.5,\n40,\n
2 40\n0 0\n1 12.5
0.000000e+00 0.000000e+00\n1.000000e+00 1.250000e+01\n2.0 40.0\n
\xef\xbb\xbfTrace of step 7\r\n\r\n"Delay (us)";"Rank";"Host"\r\n0;0;a\r\n12.5;1;b\r\n;;\r\n40;2;c\r\n
END
    equal "$(records row 'map([.arrival, (.arrival_delays_us | map(2 * . | round))]) | unique | map(.[1])')" '[[0,25,80]]'
}

@test "a bad file of delays is refused with the cause" {
    while IFS='|' read -r text message; do
        printf '%b' "$text" >trace
        refuses "$message" cb_bcast --arrival=file:trace
    done <<'END'
|lists nothing
0\nsoon\n|line 2.*'soon' is not a delay
0 1\n0 2\n|rank 1 has no delay
0\n12,5\n|write fractions with a point
0,\n1,\n|the column of delays is empty
rank\tdelay\n0\t\n1\t\n|line 2.*has no delay
delay\n0\n1 500\n|line 3.*some lines have a rank
rank,delay (ms)\n0,1\n1,2\n|microseconds
END
}

@test "srun runs cb_bcast on two nodes, with and without a pattern" {
    needs_two_cores
    on_slurm "-N2 -n2" cb_bcast -m 8:16
    drop_in cb_bcast --sizes=8,16
    on_slurm "-N2 -n2" cb_bcast -m 8:16 --arrival=first:300 --json="$PWD/results.json"
    drop_in cb_bcast --sizes=8,16
    holds "$(records row)" '.arrival_delays_us[0] - .arrival_delays_us[1] | . > 250 and . < 350'
}
