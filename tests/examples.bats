#!/usr/bin/env bats
# The scripts in examples/, through sbatch.

load helpers/all

# submit SCRIPT ARGUMENT...: leaves the job's status, and its output in out. sbatch --wait would poll too slowly,
# and a faster poll would take a core from the job. With $network set, the cluster is started through that script.
submit() {
    needs_cluster
    # shellcheck disable=SC2016
    LIMIT=${LIMIT:-120} capture "$SOURCE_DIR/tests/cluster/run" slurm ${network:+"$network"} bash -c '
        job=$(sbatch --parsable "$@") || exit 125
        grep -q "^JobId=$job " <(tail -n +1 -f "$CLUSTER_DIR/ended")
        cat ./cb-*-"$job".out
        [[ $(scontrol show job "$job") =~ \ ExitCode=([0-9]+):0 ]] || exit 125
        exit "${BASH_REMATCH[1]}"' bash "$SOURCE_DIR/examples/$1" "${@:2}"
}

# The steps of a bring-up, with the options of each launch, and how the job ended.
steps() {
    sed -n 's/^== //p' out | paste -sd '|'
}

# The first heading of the page, and the nodes that it names.
page_head() {
    sed -n 's/<p class="verdict [a-z]*">\(.*\)<.*/\1/p' cb-bring-up-1/report.html | head -n 1
    sed -n 's/.*Nodes that failed: <code>\([^<]*\)<.*/\1/p' cb-bring-up-1/report.html | head -n 1
}

# scripted_check 'STATUS [BAD_NODES]'...: in place of cb_check, a program that ends its Nth launch as the Nth argument
# says, and adds its nodes and options to the file launches. No page is made.
scripted_check() {
    mkdir bin
    printf '%s\n' "$@" >script
    cat >bin/cb_check <<'END'
#!/bin/bash
((SLURM_PROCID == 0)) || exit 0
echo "$SLURM_STEP_NODELIST $*" >>launches
read -r status nodes < <(sed -n "$(wc -l <launches)p" script)
for option; do
    [[ $option != --bad-nodes=* ]] || printf %s "$nodes" >"${option#*=}"
done
[ "$status" != cancelled ] || { scancel "$SLURM_JOB_ID" && exec sleep 30; }
exit "$status"
END
    chmod +x bin/cb_check
    ln -s /bin/true bin/cb_report
    PATH=$PWD/bin:$PATH
}

@test "bring-up launches the commands that its manual lists" {
    scripted_check 0 0 0
    CLUSTER_NODES=3 CLUSTER_SLOTS=8 submit bring-up.sbatch infiniband 80%
    exited 0
    equal "$(steps)" "Step 1: 3 nodes, 1 on each|Step 2: 2 nodes, 8 on each|Step 3: 3 nodes, 1 on each|All steps passed"
    equal "$(sed -E 's/^[^ ]+ //; s/ --(json|bad-nodes)=[^ ]+//g' launches)" \
        "$(sed -n 's/^    srun .* cb_check //p' "$SOURCE_DIR/docs/accepting-a-cluster.md")"
    equal "$(wc -c <cb-bring-up-1/bad-nodes.txt)" 0
}

@test "bring-up goes on without the bad nodes, also after a launch that MPI aborted" {
    scripted_check '2 node1' '137 node4,stranger' 3 0 '2 node[2,4]' 0
    CLUSTER_NODES=6 submit bring-up.sbatch
    exited 2
    equal "$(cut -d ' ' -f 1 launches | paste -sd ' ')" \
        "node[1-6] node[2-6] node[2-3,5-6] node[2-3] node[2-3,5-6] node[3,5-6]"
    equal "$(<cb-bring-up-1/bad-nodes.txt)" "node[1-2,4]"
    lacks out 'All steps passed'
}

@test "bring-up stops at a failure that names no node" {
    scripted_check 4
    submit bring-up.sbatch efa 9000
    exited 4
    equal "$(steps)" "Step 1: 2 nodes, 1 on each|Stopped in step 1, which ended with status 4"
    contains launches ' --expect=efa --min-bw=9000 '
}

@test "bring-up gives up on a step that keeps finding bad nodes" {
    scripted_check '2 node1' '2 node2' '2 node3'
    CLUSTER_NODES=5 MAX_LAUNCHES=2 submit bring-up.sbatch
    exited 2
    contains out 'there may be more'
    equal "$(wc -l <launches) $(<cb-bring-up-1/bad-nodes.txt)" "2 node[1-2]"
}

@test "a bring-up that is cancelled still lists the nodes that it has found" {
    needs_cluster
    scripted_check 'cancelled node2'
    # shellcheck disable=SC2016
    CLUSTER_NODES=3 capture "$SOURCE_DIR/tests/cluster/run" slurm bash -c \
        'sbatch "$0" && until grep -qs "^To take" cb-bring-up-1.out; do sleep 0.1; done' "$SOURCE_DIR/examples/bring-up.sbatch"
    exited 0
    contains cb-bring-up-1.out '^== The job was cancelled in step 1'
    equal "$(wc -l <launches) $(<cb-bring-up-1/bad-nodes.txt)" "1 node2"
}

@test "bring-up takes a cluster with a dead and a slow node to a page and a host list that name those two" {
    needs_analysis
    needs_quiet
    cat >cut-cable <<END
#!/bin/sh
exec "$SOURCE_DIR/tests/cluster/data-network" sh -c 'ip link set data3 down && exec "\$@"' sh "\$@"
END
    chmod +x cut-cable
    export CLUSTER_NODES=6 CLUSTER_SLOTS=2 CLUSTER_NAMES=gpu DATA_RATES="200mbit 200mbit 200mbit 200mbit 100mbit 200mbit"
    network=$PWD/cut-cable LIMIT=300 LOAD_SECS=3 TIMEOUT_SECS=5 submit bring-up.sbatch
    exited 2
    equal "$(<cb-bring-up-1/bad-nodes.txt)" "gpu[3,5]"
    page_head >heading
    contains heading ' checks together: FAIL$'
    contains heading '^gpu3,gpu5$'
    contains out '^== The other 4 nodes passed step 3'
    lacks out 'All steps passed'
}

# Each cluster numbers its jobs from 1, so the night's folder must be moved before the next.
night() {
    BENCHMARKS=latency LAUNCHES=3 submit nightly.sbatch "all nights" --sizes=256K -i 4 -x 1
    [ -z "$(find "all nights" -name '*-1')" ] || mv "all nights"/*-1 "all nights/$1"
}

# The links' rate sets the times, so the machine's noise cannot.
@test "the nightly gate passes a healthy cluster, fails a throttled node, and cannot tell if a benchmark is killed" {
    needs_analysis
    export MAX_SLOWDOWN=100 CLUSTER_RATES="- 100mbit"
    night first
    exited 0
    contains out 'is now the baseline'
    ln -sfn first "all nights/baseline"

    night healthy
    exited 0
    contains out '^256 KiB .* 3, [0-9]+ '

    CLUSTER_RATES="- 10mbit" night throttled
    exited 2
    contains out '^cb_sweep: a slowdown of more than 100% is confirmed'

    mkdir killing
    printf '#!/bin/sh\nexec "%s" --bin="%s" "$@"\n' "$(command -v cb_sweep)" "$PWD/killing" >killing/cb_sweep
    printf '#!/bin/sh\nexec timeout -s KILL 1 "%s" "$@" -i 1000\n' "$(command -v cb_latency)" >killing/cb_latency
    chmod +x killing/*
    PATH=$PWD/killing:$PATH night killed
    exited 3
    contains out '^cb_sweep: cannot rule out .* launches failed'
}
