#!/usr/bin/env bats
# Which algorithm cb_report and cb_sweep call the best, in the simulator, where the truth is known.

load helpers/all
load helpers/sim

# sweep OPTION... -- BENCHMARK_OPTION...: cb_reduce on 8 nodes of 4 ranks.
sweep() {
    local variant
    needs_simulator
    needs_analysis
    sim_cluster 8 4
    variant=$("$SOURCE_DIR/tests/build-variant" "$BUILD_DIR" sim cb_reduce 3>&-)
    capture cb_sweep -o sweep -b reduce -n 32 -l 3 --bin "$variant" --launcher 'smpirun -platform platform.xml
        -hostfile hosts --log=root.threshold:error --cfg=smpi/simulate-computation:no' "$@" -i 2 -x 1 -k fixed:0
}

# as_tuned CONFIGURATION NUMBER: the launches with what Open MPI would record of a forced algorithm.
as_tuned() {
    jq -c --arg number "$2" 'if .type == "run" then .labels.algorithm = $number
        elif .type == "row" then .component = "tuned" | .algorithm = (if $number == "0" then null else "forced" end)
        else . end' sweep/"$1"/*.jsonl
}

@test "a linear reduce, whose mean over ranks is the lowest, is called 7.7 times slower" {
    local slower='takes 66[0-9]% more completion time \(7\.7 times slower\)'
    sweep --no-report --max-slowdown=10 --config rab --options=--cfg=smpi/reduce:rab \
        --config linear --options=--cfg=smpi/reduce:ompi_basic_linear -- --sizes=16K
    exited 2
    contains out "^16 KiB +19\.9[0-9] +153\.[0-9]+ .* linear $slower"

    capture cb_report compare sweep
    exited 0
    contains out "linear $slower, but by the mean linear takes 68% less time"
    capture cb_report compare sweep --max-slowdown=10
    exited 2
    contains err "linear $slower"
    capture cb_report compare sweep --max-slowdown=10 --mean
    exited 0
    contains out '^16 KiB +14\.9[0-9] +4\.79 '

    { as_tuned rab 0 && as_tuned linear 1; } >tuned.jsonl
    capture cb_report rules tuned.jsonl
    exited 0
    contains out '^0 # collectives'
    contains err "algorithm 1 $slower"
    { as_tuned linear 0 && as_tuned rab 7; } >tuned.jsonl
    capture cb_report rules tuned.jsonl
    exited 0
    contains out '^ +16384 7 .*\(7\.7 times faster\)'
}

@test "a sweep shows that the best reduce changes when the last rank is late" {
    sweep --arrivals none,last:200 --config binomial --options=--cfg=smpi/reduce:ompi_binomial \
        --config chain --options=--cfg=smpi/reduce:ompi_chain -- --sizes=1K
    exited 0
    contains out '^ *Side +none +last:200 '
    contains out '^ *binomial +7\.4[0-9] \[1\] +7\.4[0-9] \[2\] '
    contains out '^ *chain +(17\.9|18\.0)[0-9] \[2\] +2\.2[0-9] \[1\] '
    contains out '^Best: binomial under none; chain under last:200\.'
    contains sweep/report.html '<img alt="reduce, MPI_INT, 32 ranks, 1 KiB: by arrival pattern"'
}

@test "the bus bandwidth of a gather stays below the links' rate, also in a file of an earlier release" {
    needs_analysis
    sim_cluster 8 1
    simulate cb_gather --sizes=60K -i 2 -x 1 -k fixed:0 --json=results.json
    exited 0
    jq -c 'if .type == "row" then (.bus_time_us / .time_us) as $factor | del(.bus_time_us)
        | .algorithm_mb_per_s *= $factor | .bus_mb_per_s *= $factor else . end' results.json >earlier.json
    holds "$(jq -sc 'map(select(.type == "row"))' earlier.json)" '.bus_mb_per_s > 12500'
    for file in results.json earlier.json; do
        capture cb_report summary --bus --format=csv "$file"
        exited 0
        holds "$(csv out)" "(.value | tonumber) as \$bus | \$bus < 12500
            and (\$bus / $(records row '.[0].bus_mb_per_s') - 1 | fabs) < 0.001"
    done
}
