#!/usr/bin/env bats
# cb_congestion and GPCNeT's two programs. Most tests are in the simulator, where the true factors are known.
# tests/unit/test_congestion.c has the confidence intervals and the verdicts.

load helpers/all
load helpers/fabric
load helpers/sim

# Simulated time is costly, so the runs are short. By default, a simulated MPI_Test would take 100 us.
export SIM_OPTIONS=--cfg=smpi/test:0

congestion() {
    rm -f results.json
    simulate cb_congestion --time=0.001 --json=results.json "$@"
}

# Enough iterations for every 99th percentile, with the load that tests/sim/under_load.c can see.
longer() {
    congestion --time=0.03 --bandwidth-size=1K --congestors=alltoall --congestor-size=256K "$@"
}

# impact TEST STATISTIC [FILTER]
impact() {
    records impact "map(select(.name == \"$1\" and .statistic == \"$2\")) | ${3:-.}"
}

@test "on a non-blocking switch all four congestors run, and the bandwidth's factor is 1" {
    sim_cluster 12 2
    congestion -c --csv=results.csv --progress
    exited 0
    between 0.98 "$(impact ring-bandwidth mean '.[0].factor')" 1.02
    equal "$(records congestor 'map(.name, (.hosts | length)) | words')" "alltoall 3 incast 2 put-incast 2 get-bcast 2"
    holds "$(records congestor)" '.link_mb_per_s > 500 and .link_mb_per_s < 12500 and .weak == false'
    equal "$(jq -s 'map(select(.type == "congestor").hosts[], select(.type == "victim").name) | unique | length' results.json)" 12
    # Two ranks share a link of 12.5 GB/s.
    between 5000 "$(impact ring-bandwidth mean '.[0].quiet_mb_per_s')" 6250
    contains out '^ring-bandwidth +131072 +p99 +- +- +MB/s/rank +- +too few iterations$'
    contains err '^# cb: progress=6/6;'
    equal "$(csv results.csv 'map(.type) | group_by(.) | map(.[0], length) | words')" "congestor 4 impact 6 victim 3"
    jq -r 'select(.type != "run" and .type != "end") | .type, keys[]' results.json | sort -u >fields
    while read -r field; do
        grep -qF "\`$field\`" "$SOURCE_DIR"/docs/reference/{cb_congestion,output}.md || fail "$field is not documented"
    done <fields
}

# SimGrid shares a link equally among the messages in flight. Each victim has 16, and each sender of the incast 8.
# narrow_backbone NODES VICTIMS
narrow_backbone() {
    local factor
    sim_backbone "$1" 1 1GBps
    congestion --congestors=incast --congestor-size=128K --max-impact=2
    failed 2 'times worse under load .* exceeds --max-impact=2$'
    factor=$(jq -n "(16 * $2 + 8 * ($1 - $2 - 1)) / (16 * $2)")
    between "0.95 * $factor" "$(impact ring-bandwidth mean '.[0].factor')" "1.05 * $factor"
}

@test "on a narrow backbone the factor is that of fair sharing, and cb_report compares and draws it" {
    needs_analysis
    narrow_backbone 10 2
    contains out '^FAIL: '
    mv results.json narrow.json
    sim_cluster 10 1
    congestion --congestors=incast --congestor-size=128K
    capture cb_report compare narrow.json results.json
    succeeded
    lacks out warning
    contains out 'ring-bandwidth +128 KiB +mean +2\.[67][0-9] +1\.00 .* results suffers less'
    capture cb_report html narrow.json results.json -o page.html
    succeeded
    contains page.html 'cb_congestion: quiet and under load'
}

@test "the same two factors on 256 nodes" {
    [ -n "${FULL_MATRIX:-}" ] || skip "takes minutes; set FULL_MATRIX=1"
    LIMIT=1800 narrow_backbone 256 52
    sed -n 's/^ring-bandwidth .* mean/# narrow: &/p' out >&3
    sim_cluster 256 1
    LIMIT=1800 congestion
    succeeded
    sed -n 's/^ring-bandwidth .* mean/# non-blocking: &/p' out >&3
    between 0.98 "$(impact ring-bandwidth mean '.[0].factor')" 1.02
}

@test "a delay in 2% of the loaded calls is in the 99th percentile, and one in 0.5% is not" {
    sim_cluster 4 1
    SIM_DELAY_US=40 SIM_DELAY_EVERY=50 longer --time=0.06
    succeeded
    between 39.6 "$(impact allreduce p99 '.[0] | .loaded_us - .quiet_us')" 40.4
    between 0.6 "$(impact allreduce mean '.[0] | .loaded_us - .quiet_us')" 1
    # A ring's latency is half of an iteration.
    between 19.8 "$(impact ring-latency p99 '.[0] | .loaded_us - .quiet_us')" 20.2
    SIM_DELAY_US=40 SIM_DELAY_EVERY=200 longer
    between 0.99 "$(impact ring-latency p99 '.[0].factor')" 1.01
}

@test "a machine that only drifts has a factor of 1 within its interval, and the run takes the time asked for" {
    sim_cluster 4 1
    SIM_DRIFT=0.0001 longer --max-impact=1.5
    succeeded
    contains out '^PASS: no factor exceeds 1.5'
    contains out '^ring-latency +8 +mean +1\.[5-9]'
    holds "$(records impact)" '.factor_low <= 1 and 1 <= .factor_high'
    holds "$(records impact 'map(select(.statistic == "mean"))')" '.factor_high < 1.1'
    holds "$(records congestion)" '.blocks == 20 and .seconds > 0.027 and .seconds < 0.033'
}

@test "a load that hardly runs gives no factor, in any output" {
    sim_cluster 4 1
    SIM_STALL_US=1000 congestion --max-impact=5
    failed 3 'the load did not run'
    contains out '^note: too few nodes to run incast, put-incast, get-bcast as well'
    contains out '^alltoall .* 0\.0%  too weak$'
    lacks out 'PASS|Worst|1\.00'
    holds "$(records impact)" '.factor == null and (.withheld | length > 0)'
    holds "$(records victim)" '.factor == null'
    SIM_STALL_US=1000 simulate cb_network_load_test --time=0.001
    failed 3 'the load did not run'
    equal "$(grep -c '| *nanX | *nanX |$' out)" 3
}

@test "the victims behind the congested uplink are named, and the seed chooses them" {
    sim_tree 4 5 s1=2GBps s{0,2,3}=1000GBps
    congestion --victims=50 --congestors=alltoall --congestor-size=64K --bandwidth-size=64K --seed=4
    succeeded
    equal "$(records victim 'map(.name | select(test("^n[5-9]$"))) | sort | words')" "n5 n9"
    contains out '^Worst victims in ring-bandwidth: n[59] [0-9.]+, n[59] '
    holds "[$(records victim)]" 'length == 10 and .[1].factor > 1.2 * .[2].factor'
}

@test "-c finds data that is corrupt only under load" {
    sim_cluster 4 1
    SIM_CORRUPT=1 congestion -c --congestor-size=256K
    failed 1 'allreduce: validation failed on rank'
    lacks out Factor
}

@test "a longer run takes no more memory" {
    sim_cluster 4 1
    SIM_HEAP=short longer --time=0.005
    SIM_HEAP=long longer --time=0.05
    succeeded
    paste short long | awk '$2 > $1 + 16384 { exit 1 } END { exit NR != 4 }' || fail "$(paste short long)"
}

# The numbers become N, and cb's own lines are left out. tests/gpcnet/ has GPCNeT 1.3's layout in this form.
layout() {
    grep -v '^# cb: ' out | awk '/^\|.* B\) / { gsub(/[0-9]+\.[0-9]|nan/, "&@"); while (match($0, /[0-9.na]+@/))
        $0 = substr($0, 1, RSTART - 1) sprintf("%" RLENGTH - 1 "s", "N") substr($0, RSTART + RLENGTH) } 1'
}

@test "network_test and network_load_test print GPCNeT's tables, and validate" {
    sim_cluster 4 1
    simulate cb_network_test --time=0.001 -c
    succeeded
    diff "$SOURCE_DIR/tests/gpcnet/network_test.txt" <(layout)
    # SimGrid gives a link of 12.5 GB/s about 10,000 MiB/s with these messages, and a small one 2 us.
    holds "$(awk -F '|' '/ BW/ && NF > 4 { print $3 }' out | jq -s)" '. > 9500 and . < 10500'
    holds "$(awk -F '|' '/ Lat / && NF > 4 { print $3 }' out | jq -s)" '. == 1'
    sim_cluster 10 1
    simulate cb_network_load_test --time=0.001
    succeeded
    diff "$SOURCE_DIR/tests/gpcnet/network_load_test.txt" <(layout)
    contains out '^# cb: get-bcast .*%$'
}

@test "jobs and options that cannot work are refused" {
    sim_cluster 3 2
    congestion
    refused 'needs at least 4 nodes, but the job has 3: two victims must talk'
    simulate cb_network_load_test
    contains out '^ERROR: this application must be run on at least 4 nodes$'
    sim_layout 0 1 2 3 3
    congestion
    refused 'as many ranks on each'
    sim_cluster 5 1
    congestion --congestors=incast,alltoall
    refused '2 of the 5 nodes are victims, which leaves 3 for 2 congestor'
    congestion --victims=99
    refused 'leaves 0 for 1 congestor'
    congestion --expect=intra-node
    exited 2
    for option in --congestors={,bcast,'incast,'} --victims={0,100} --max-impact=0.9 --allreduce-size=12 \
        --{latency,bandwidth,congestor}-size={0,2G} --time=0 --seed=-1; do
        refuses "${option%=*}" cb_congestion "$option"
    done
    refuses congestors cb_network_test --congestors=incast
}

@test "it runs under Slurm across leaf switches, and does not blame the fabric for the shared cores" {
    needs_cluster
    OMPI_MCA_osc=pt2pt CLUSTER_NODES=6 DATA_UPLINKS="400mbit 400mbit" LIMIT=120 capture taskset -c "$(first_cores 1)" \
        "$CLUSTER/run" slurm "$SOURCE_DIR/tests/cluster/data-network" srun --mpi=pmix -N6 cb_congestion \
        --congestors=incast,put-incast --time=0.2 --bandwidth-size=1K -c --expect=tcp --max-impact=1000 --json=results.json
    failed 3 'a busy CPU may explain the times: rank [0-5] on node[1-6] lost'
    holds "$(records congestor)" '.total_mb_per_s > 0'
    holds "$(impact ring-bandwidth mean)" '.quiet_us > 0 and .loaded_us > 0 and .factor == null'
}

# on_four_nodes OPTION...: with Open MPI, on made-up nodes whose InfiniBand ports have 100 Gb/s.
on_four_nodes() {
    on_nodes 4 cb_congestion --time=0.05 --bandwidth-size=1K "$@"
}

@test "the load is a share of the links' rate where that is known, and --expect applies" {
    mlx5 4 1
    carried_by mlx5_0
    on_four_nodes --congestors=incast --expect=infiniband
    contains out "^Shares are of 12500 MB/s, the rate of a node's links$"
    holds "$(records congestor)" '.share_pct * 125 / .link_mb_per_s | . > 0.999 and . < 1.001'
    on_four_nodes --expect=tcp
    failed 2 'expected tcp'
    lacks out Victims
}

@test "-c checks the congestors' data too" {
    mlx5 4 1
    carried_by mlx5_0
    shim corrupt CALLS=MPI_Put,MPI_Win_flush
    on_four_nodes --congestors=put-incast -c
    failed 1 'put-incast: validation failed on rank'
}

@test "the watchdog ends a congestor that hangs" {
    needs_quiet
    mlx5 4 1
    carried_by mlx5_0
    shim hang CALLS=MPI_Alltoall
    on_four_nodes --timeout=1
    failed 4 'no progress.* while measuring ring-latency under load'
}
