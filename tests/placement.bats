#!/usr/bin/env bats
# Where the ranks run, who talks to whom, and --expect.

load helpers/all

export SHARE_CLUSTERS=1

QUICK=(-m 8:8 -i 10 -x 0)

partners() {
    calls 'map([.rank, .peer] | sort | map(tostring) | join("-")) | unique | words'
}

@test "on one machine a pair is intra-node, which is no cause for a warning" {
    needs_two_cores
    launch 2 cb_latency "${QUICK[@]}" --expect=intra-node
    succeeded
    equal "$(header nodes) $(header pairs) [$(header warning)]" "1 intra-node []"
}

@test "ranks that share a core get a warning" {
    launch_on_cores 1 2 cb_latency "${QUICK[@]}"
    drop_in cb_latency --sizes=8
    contains out '^# cb: warning=.*core'
}

@test "--expect=inter-node on one machine measures nothing" {
    shim record CALLS=MPI_Send,MPI_Isend,MPI_Bcast
    for program in cb_latency cb_uniband cb_bcast; do
        rm -f results.json
        launch 2 "$program" --expect=inter-node --json=results.json
        failed 2 inter-node
        no_table
        equal "$(ls calls)" ""
        holds "$(records end)" '.status == 2'
    done
}

@test "--pairs=inter-node on one machine is refused" {
    launch 2 cb_pingpong --pairs=inter-node
    refused 'pairs=inter-node'
}

@test "a rank on each node meets --expect=inter-node and fails intra-node" {
    on_slurm -N2 cb_latency "${QUICK[@]}" --expect=inter-node
    drop_in cb_latency --sizes=8
    equal "$(header pairs)" inter-node
    on_slurm -N2 cb_allreduce --expect=intra-node
    failed 2 intra-node
    no_table
}

@test "PingPong with two tasks a node says that it measures inside a node" {
    on_slurm "-N2 --ntasks-per-node=2" cb_pingpong "${QUICK[@]}"
    drop_in cb_pingpong --sizes=8 --ranks=4
    equal "$(header nodes) $(header pairs)" "2 intra-node"
    contains out '^# cb: warning=.*(node|shared.memory)'
}

@test "PingPong with two tasks a node fails CB_EXPECT=inter-node" {
    CB_EXPECT=inter-node on_slurm "-N2 --ntasks-per-node=2" cb_pingpong
    failed 2 inter-node
    no_table
}

@test "--pairs=inter-node and -map make PingPong cross nodes" {
    shim record CALLS=MPI_Send
    on_slurm "-N2 --ntasks-per-node=2" cb_pingpong "${QUICK[@]}" --pairs=inter-node --expect=inter-node
    succeeded
    equal "$(header pairs) $(partners)" "inter-node 0-2"
    on_slurm "-N2 --ntasks-per-node=2" cb_pingpong "${QUICK[@]}" -map 2x2 --expect=inter-node --json=results.json
    drop_in cb_pingpong --sizes=8 --ranks=4 --mapped
    equal "$(header pairs) $(partners) $(records run '.[0].settings.map')" "inter-node 0-2 2x2"
}

@test "--pairs chooses partners by node, however ranks were dealt out" {
    shim record CALLS=MPI_Isend
    on_slurm "-N2 -n4 -m cyclic" cb_mbw_mr "${QUICK[@]}"
    succeeded
    equal "$(header pairs) $(partners)" "intra-node 0-2 1-3"
    on_slurm "-N2 -n4 -m cyclic" cb_mbw_mr "${QUICK[@]}" --pairs=inter-node
    succeeded
    equal "$(header pairs) $(partners)" "inter-node 0-1 2-3"
    on_slurm "-N2 -n4 -m block" cb_mbw_mr "${QUICK[@]}" --pairs=intra-node
    succeeded
    equal "$(header pairs) $(partners)" "intra-node 0-1 2-3"
}

@test "pairs of both kinds are called mixed, and meet neither expectation" {
    three_and_one="mpirun -np 4 -H node1:3,node2:1 --map-by slot"
    on_cluster "$three_and_one" cb_mbw_mr "${QUICK[@]}"
    drop_in cb_mbw_mr --sizes=8 --pairs=2
    equal "$(header pairs)" mixed
    for kind in inter-node intra-node; do
        on_cluster "$three_and_one" cb_mbw_mr --expect="$kind"
        failed 2 "$kind"
    done
}

@test "a slow link between the nodes shows in the bandwidth" {
    CLUSTER_RATES="- 80mbit" on_slurm -N2 cb_bw -m 64K:64K -W 8 -i 5 -x 0
    succeeded
    between 5 "$(column 2)" 10.5
}

@test "--per-rank and the result file name each rank's host" {
    on_slurm -N2 cb_allreduce "${QUICK[@]}" --per-rank --json=results.json
    succeeded
    contains out '\b0\b.*node1'
    contains out '\b1\b.*node2'
    holds "$(records run)" '.hosts | tostring | test("node1") and test("node2")'
}
