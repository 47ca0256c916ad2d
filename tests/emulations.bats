#!/usr/bin/env bats
# Every emulation gives the library's result: -c holds both, byte for byte, to the same expected data.

load helpers/all
load helpers/sim

ROOTED=(bcast gather reduce scatter)
OTHERS=(allgather allreduce alltoall reduce_scatter_block scan)
# One element; a count that divides by 2 to 7; one that divides by none of them, and is odd in bytes too.
CHECKED=(-c '--sizes=4,1680,4037' -i 1 -x 0 --test=welch --json=results.json)

# on_layout NODE...: a block has one root, so there are as many blocks as ranks.
on_layout() {
    rm -f results.json
    sim_layout "$@"
    simulate cb_guidelines "${ROOTED[@]}" "${CHECKED[@]}" --blocks=$# --start=dissemination
    succeeded
    simulate cb_guidelines "${OTHERS[@]}" "${CHECKED[@]}" --blocks=2 --start=dissemination
    succeeded
}

# ways TYPE KEY: "operation:way,way ..." from those records.
ways() {
    records "$1" "group_by(.operation) | map(.[0].operation + \":\" + (map(.$2) | unique | join(\",\"))) | words"
}

skipped() {
    equal "$(ways skipped rival)" "$(xargs <<<"$1")"
}

reasons() {
    equal "$(records skipped 'map(.reason) | unique | join("; ")')" "$1"
}

@test "on even nodes all emulations are measured, and right" {
    on_layout 0 0 0 1 1 1
    skipped ''
    equal "$(records blocks 'map(select(.by | test("library|pieces") | not)) | group_by(.operation)[]
        | .[0].operation + ": " + (map(.by) | unique | words)')" "\
allgather: allgatherv allreduce alltoall gather+bcast hierarchical lane zero-copy-lane
allreduce: hierarchical lane reduce+bcast reduce_scatter+allgatherv reduce_scatter_block+allgather
alltoall: alltoallv lane
bcast: allgatherv hierarchical lane scatter+allgather
gather: allgather gatherv hierarchical lane reduce
reduce: allreduce hierarchical lane reduce_scatter reduce_scatter+gatherv reduce_scatter_block+gather
reduce_scatter_block: allreduce hierarchical lane reduce+scatter reduce_scatter
scan: exscan+reduce_local hierarchical lane
scatter: bcast hierarchical lane scatterv"
}

@test "on uneven nodes, where some roots are in no lane" {
    on_layout 0 0 1 1 1
    skipped 'allgather:lane,zero-copy-lane alltoall:lane gather:lane reduce_scatter_block:lane scatter:lane'
    reasons 'the nodes have different numbers of ranks'
}

@test "with ranks dealt out to the nodes, or in no order" {
    on_layout 0 1 0 1
    skipped 'scan:hierarchical,lane'
    reasons 'the ranks of a node are not consecutive'
    on_layout 0 1 1 0
    skipped 'allgather:zero-copy-lane scan:hierarchical,lane'
}

@test "with a rank a node, on one node, and with one lane" {
    local case nodes
    for case in '0 1=every node has one rank' '0 0=all ranks are on one node' \
        '0 1 0=a node has only one rank, so there is one lane'; do
        rm -f results.json
        read -ra nodes <<<"${case%=*}"
        sim_layout "${nodes[@]}"
        simulate cb_guidelines bcast "${CHECKED[@]}" --blocks=3
        succeeded
        reasons "${case#*=}"
    done
    skipped bcast:lane
}

@test "with other datatypes and operators" {
    sim_layout 0 0 1 1
    simulate cb_guidelines -c --sizes=72 -i 1 --test=welch --blocks=2 -T double --op=max
    succeeded
    simulate cb_guidelines -c --sizes=9 -i 1 --test=welch --blocks=2 -T byte --op=bor
    succeeded
}

@test "with Open MPI on real nodes" {
    LIMIT=120 on_cluster 'mpirun -np 4 --map-by slot --host node1:2,node2:2' \
        cb_guidelines -c --sizes=4037 -i 1 --test=welch --blocks=4 --start=dissemination --json=results.json
    exited 0
    equal "$(header nodes)" 2
    skipped ''
}

@test "the blocks visit every root" {
    shim record CALLS=MPI_Scatterv
    launch_on_cores 2 3 cb_guidelines scatter --sizes=1 -i 1 --test=welch --blocks=3 --start=dissemination
    exited 0
    equal "$(calls 'map(.root) | unique | words')" '0 1 2'
}

@test "a wrong result is caught, and its emulation named" {
    shim corrupt CALLS=MPI_Alltoallv RANK=1
    launch 2 cb_guidelines alltoall -c --sizes=64 --json=results.json
    failed 1 'alltoall by alltoallv: validation failed on rank 1 at size 64'
    equal "$(records comparison length)" 0
}

# Every way to put 2 to 5 ranks on nodes. For 6 and 7, every set of node sizes: consecutive, and dealt out.
all_layouts() {
    "$PYTHON" - <<'END'
def placements(ranks):
    return [[0]] if ranks == 1 else [[*rest, node] for rest in placements(ranks - 1) for node in range(max(rest) + 2)]


layouts = [layout for ranks in (2, 3, 4, 5) for layout in placements(ranks)] + [[0, 1, 1, 2, 0, 2], [0, 1, 1, 0, 0, 1]]
for layout in placements(6) + placements(7):
    sizes = [layout.count(node) for node in range(max(layout) + 1)]
    dealt = [node for turn in range(7) for node, size in enumerate(sizes) if turn < size]
    if sizes == sorted(sizes) and layout in (sorted(layout), dealt):
        layouts.append(layout)
for layout in layouts:
    print(*layout)
END
}

@test "on all layouts of 2 to 7 ranks" {
    [ -n "${FULL_MATRIX:-}" ] || skip "set FULL_MATRIX=1"
    local layouts layout nodes
    mapfile -t layouts < <(all_layouts)
    between 100 "${#layouts[@]}" 200
    for layout in "${layouts[@]}"; do
        read -ra nodes <<<"$layout"
        on_layout "${nodes[@]}"
    done
    echo "# ${#layouts[@]} layouts" >&3
}

@test "with Open MPI on real nodes of 2 to 7 ranks" {
    [ -n "${FULL_MATRIX:-}" ] || skip "set FULL_MATRIX=1"
    local case ranks map hosts
    for case in '2 slot node1:1,node2:1' '3 slot node1:1,node2:2' '4 node node1:2,node2:2' '5 slot node1:3,node2:2' \
        '6 slot node1:2,node2:2,node3:2' '6 node node1:3,node2:3' '7 node node1:2,node2:2,node3:3'; do
        read -r ranks map hosts <<<"$case"
        CLUSTER_NODES=3 LIMIT=300 on_cluster "mpirun -np $ranks --map-by $map --host $hosts" \
            cb_guidelines "${CHECKED[@]}" --blocks="$ranks" --start=dissemination
        exited 0
    done
}
