#!/usr/bin/env bats
# cb_check against a real Slurm: its names for the nodes, and its topology. tests/unit/test_check_site.c has the details.

load helpers/all

# in_job SCRIPT: runs the script as a batch job on all nodes. It leaves its output in the file job.out.
in_job() {
    needs_cluster
    printf '#!/bin/bash\nset -e\n%s\n' "$1" >job
    # shellcheck disable=SC2016
    LIMIT=120 capture "$SOURCE_DIR/tests/cluster/run" slurm bash -c '
        sbatch --quiet --exclusive --nodes="$CLUSTER_NODES" --output=job.out job || exit 125
        grep -q . <(tail -n +1 -f "$CLUSTER_DIR/ended")
        cat job.out
        grep -q JobState=COMPLETED "$CLUSTER_DIR/ended"'
}

# placement FILE: the nodes' names, and the node of each rank.
placement() {
    jq -r 'select(.type == "run") | [.hosts[], .binding[].node] | join(" ")' "$1"
}

# switches FILE
switches() {
    jq -rs 'map(select(.type == "switch") | "\(.level):\(.name)=\(.hosts | join(","))") | join(" ")' "$1"
}

@test "nodes have Slurm's names, also where mpirun hands every rank the name of the first node" {
    # shellcheck disable=SC2016
    CLUSTER_NAMES=gpu CLUSTER_SLOTS=2 AGENT=$SOURCE_DIR/tests/cluster/agent in_job '
        barrier=(cb_barrier -i 1 -x 0)
        mpirun=(mpirun -np 4 --map-by slot --bind-to none -x SLURMD_NODENAME -x SLURM_TASK_PID)
        srun --mpi=pmix -n4 "${barrier[@]}" --json=srun.json
        "${mpirun[@]}" printenv SLURMD_NODENAME >inherited
        "${mpirun[@]}" "${barrier[@]}" --json=mpirun.json
        # As through ssh, so that Slurm starts nothing on the second node.
        printf "#!/bin/sh\nexec setsid --fork env -u SLURM_TASK_PID %s \"\$@\"\n" "$AGENT" >ssh
        chmod +x ssh
        "${mpirun[@]}" --mca plm rsh --mca ras ^slurm --mca plm_rsh_agent "$PWD/ssh" --host node1:2,node2:2 \
            "${barrier[@]}" --json=ssh.json'
    exited 0
    equal "$(placement srun.json)" "gpu1 gpu2 0 0 1 1"
    equal "$(sort -u inherited)" gpu1
    equal "$(placement mpirun.json)" "gpu1 gpu2 0 0 1 1"
    equal "$(placement ssh.json)" "gpu1 node2 0 0 1 1"
}

@test "Slurm's topology gives the same switches from its file, from scontrol and from the environment" {
    mkdir -p site/racks
    cat >site/topology.conf <<'END'
include racks/first.conf   # sw.1
switchname = sw.2 \
    NODES = "gpu3 gpu4"
SwitchName=top LinkSpeed=100 Switches=sw.[1-\
2],
END
    echo 'SwitchName=sw.1 Nodes=gpu[1-2],' >site/racks/first.conf
    # Only the switches matter here, and not whether these crowded nodes pass.
    CLUSTER_NODES=4 CLUSTER_NAMES=gpu CLUSTER_TOPOLOGY=$PWD/site in_job '
        check() { srun --mpi=pmix cb_check --quick --load=0.1 --tolerance=90 --latency-tolerance=1000 "$@" || true; }
        scontrol show topology >shown
        check --json=environment.json
        check --json=file.json --topology=site/topology.conf
        check --json=shown.json --topology=shown'
    exited 0
    for source in environment file shown; do
        equal "$source $(switches $source.json)" "$source 0:sw.1=gpu1,gpu2 0:sw.2=gpu3,gpu4"
    done
}
