#!/usr/bin/env bats
# cb_report model against Open MPI and the simulator. Its arithmetic and its readers are tested in tests/python.

load helpers/all
load helpers/sim

model() {
    needs_analysis
    capture "$SOURCE_DIR/scripts/cb_report" model "$@"
    exited 0
}

# modelled_edges OPERATION NUMBER RANKS ROOT CHAINS: "SENDER RECEIVER" for each message, as the model has them.
modelled_edges() {
    PYTHONPATH=$SOURCE_DIR/scripts "$PYTHON" - "$@" <<'END' | sort
import sys
from cbtools.model.machine import star
from cbtools.model.trees import Case, algorithm_of, tree_of
operation, number = sys.argv[1:3]
ranks, root, chains = map(int, sys.argv[3:])
case = Case(operation, algorithm_of(operation, number), "", star("core", ranks), chains=chains)
for child, parent in enumerate(tree_of(case, root).parents):
    if child != root:
        print(*(parent, child)[::1 if operation == "bcast" else -1])
END
}

@test "the model's trees are those that Open MPI's own message counts show" {
    local forced operation
    "$PYTHON" -c 'import sys; sys.exit(sys.version_info < (3, 11))' || without "needs Python 3.11"
    for forced in bcast={2,5,6} reduce={2,4,5}; do
        operation=${forced%=*}
        launch_on_cores 2 9 env OMPI_MCA_pml=ob1,monitoring OMPI_MCA_pml_monitoring_enable=2 \
            OMPI_MCA_pml_monitoring_enable_output=3 OMPI_MCA_pml_monitoring_filename=sent \
            OMPI_MCA_coll_tuned_use_dynamic_rules=1 "OMPI_MCA_coll_tuned_${operation}_algorithm=${forced#*=}" \
            "OMPI_MCA_coll_tuned_${operation}_algorithm_chain_fanout=3" \
            "cb_$operation" --classic --start=none -k fixed:2 -m 8:8 -i 100 -x 0
        exited 0
        equal "$(modelled_edges "$operation" "${forced#*=}" 9 2 3)" \
            "$(awk '$1 == "I" && $6 >= 100 { print $2, $3 }' sent.*.prof | sort)"
    done
}

@test "a real ping-pong is fitted at the distance of its two cores" {
    needs_two_cores
    launch 2 cb_latency --sizes=8,4K -i 20 --json=results.json
    exited 0
    model results.json --format=csv
    equal "$(csv out 'map(.distance) | unique | words')" "$(records run '.[0].binding
        | if any(.sockets // "," | test("[-,]")) then "unbound" elif .[0].sockets != .[1].sockets then "socket"
          elif .[0].caches == .[1].caches and (.[0].caches // "," | test("[-,]") | not) then "cache" else "core" end')"
    between 0.999 "$(jq -n "$(csv out '.[1].message_us') / $(records row '.[1].time_us')")" 1.001
}

@test "in the simulator, every algorithm is within 10% on shapes that were not fitted" {
    needs_simulator
    LIMIT=300 capture "$PYTHON" "$SOURCE_DIR/tests/bench/model.py" "$BUILD_DIR" sim --quick
    exited 0
    # With a moving root, the model has to choose the roots that cb did.
    sim_cluster 3 7
    SIM_OPTIONS=--cfg=smpi/reduce:ompi_binomial simulate cb_reduce --sizes=8 -i 8 \
        --label=algorithm=binomial --json=moving.jsonl
    exited 0
    model sim/fit.jsonl --against sim/trees.jsonl --format=csv
    equal "$(<err)" ""
    equal "$(csv out 'group_by([.operation, .algorithm]) | map(length) | words')" "4 4 4 4 4 4 4 4"
    holds "$(csv out 'group_by([.operation, .algorithm])')" \
        '[map(.completion_error_pct), map(.mean_error_pct)] | all(map(tonumber | fabs) | sort | .[2] < 10)'
    model sim/fit.jsonl --against moving.jsonl --format=csv
    holds "$(csv out)" '[.completion_error_pct, .mean_error_pct] | all(tonumber | fabs < 2)'
}
