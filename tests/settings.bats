#!/usr/bin/env bats
# What the result files record of the settings, and mistakes in starting a job.

load helpers/all

export SHARE_CLUSTERS=1

RELEASED=$SOURCE_DIR/tests/released/schema-1

# names PATTERN PROGRAM OPTION...: cb_report says that of a launch with the options, against one without.
names() {
    rm -f ./*.jsonl
    launch 2 "$2" --sizes=64 -i 3 --json=plain.jsonl
    launch 2 "$2" --sizes=64 -i 3 --json=other.jsonl "${@:3}"
    capture cb_report compare plain.jsonl other.jsonl
    contains out "the method differs: .*$1"
}

@test "a setting that shapes a result is stored, and cb_report names it" {
    needs_analysis
    names 'ddt is default in plain, vect:4:2 in other' cb_latency -D vect:4:2
    names 'workers is 1:2 in plain, 2:2 in other' cb_latency_mt -t 2:2
    names 'test_calls is 0 in plain, 5 in other; array_size is 32 in plain, 64 in other' cb_ibcast -t 5 -a 64
    names 'msg_pause is off in plain, on in other' cb_pingpong -msg_pause on
    CB_DDT=vect:4:2 launch 2 cb_latency --sizes=64 -i 3 --json=results.json
    holds "$(records run)" '.settings.ddt == "vect:4:2"'
}

@test "a list from a file is stored by its contents" {
    for edges in '0,1' '1,0' '# the same\n0, 1'; do
        printf '%b\n' "$edges" >edges
        launch 2 cb_neighbor_allgather -N graph:edges --sizes=8 -i 2 --json=results.json
    done
    equal "$(records run 'map(.settings.topology) | [.[0] == .[1], .[0] == .[2]] | words')" "false true"
}

@test "a released file, another seed and another time-out raise no alarm" {
    needs_analysis
    launch 2 cb_bw --sizes=1K -i 10 --timeout=99 --json=new.jsonl
    capture cb_report compare "$RELEASED/osu.jsonl" new.jsonl
    contains out '^1 KiB'
    lacks out 'method differs'
    launch 2 cb_bw --sizes=1K -i 10 --shuffle=1 --json=one.jsonl
    launch 2 cb_bw --sizes=1K -i 10 --shuffle=2 --json=two.jsonl
    capture cb_report compare one.jsonl two.jsonl
    lacks out 'method differs'
}

@test "a variable that is another form of an option's name is refused, with the right name" {
    CB_VALIDATE=1 refuses 'did you mean CB_VALIDATION' cb_latency
    CB_EXPECTED=efa refuses 'did you mean CB_EXPECT' cb_latency
    CB_ITERATION=10 refuses 'did you mean CB_ITERATIONS' cb_imb
    CB_WARM_UP_=1 refuses 'did you mean CB_WARM' cb_imb
    CB_MAX_LATENCIES=1 refuses 'did you mean CB_MAX_LATENCY' cb_check
    CB_ITERATION=3 CB_ROOT=/opt/cb CB_HOME=/opt/cb CB_QUICK=1 CB_TEST=welch launch 2 cb_bcast -m 1 -i 3
    succeeded
}

@test "a path that ends in a slash is a folder, which is made" {
    launch 2 cb_latency -m 1 -i 2 --json=new/deep/ --csv=new/
    succeeded
    equal "$(find new -type f | sed 's/cb_latency-[^.]*//' | sort | paste -sd ' ')" "new/.csv new/deep/.jsonl"
}

@test "a dash is no file" {
    for option in json csv samples; do
        refuses 'standard output holds the table' cb_latency "--$option=-"
    done
}

@test "a number with commas between its thousands is not taken for a list" {
    for sizes in 1,024 8,65,536 1,048,576 10,000; do
        refuses 'write thousands without them' cb_latency --sizes=$sizes
    done
    refuses 'write thousands without them' cb_imb -iter 1,024
    launch 2 cb_latency --sizes='8,64,128,100, 384' -i 2
    equal "$(sizes)" "8 64 100 128 384"
}

@test "a job file whose heading has a unit is refused, and another column is not taken for the count" {
    for heading in 'operation,size (KiB),rounds' 'operation;size_mb' 'operation size KiB'; do
        printf '%s\nbcast,64,4\n' "$heading" >jobs.csv
        launch 2 cb_run --jobs=jobs.csv
        refused 'line 1: the heading .* is about another unit'
    done
    for text in 'operation,size,ranks\nbcast,64,4\n' 'operation,size,rounds,ranks\nbcast,64,3,4\n'; do
        printf '%b' "$text" >jobs.csv
        launch 2 cb_run --jobs=jobs.csv -i 5 --json=results.json
        succeeded
    done
    equal "$(records row 'map(.iterations) | words')" "5 3"
    printf 'Operation,Message size (bytes),Iterations\nbcast,64,4\n' >jobs.csv
    launch 2 cb_run --jobs=jobs.csv
    succeeded
}

@test "different programs in one job are refused at once" {
    LIMIT=20 launch 1 cb_latency : -np 1 cb_bw
    refused 'rank 0 runs cb_latency, but rank 1 runs cb_bw'
    for programs in "cb_check : -np 1 cb_bw" "cb_bw : -np 1 cb_check"; do
        # shellcheck disable=SC2086
        LIMIT=20 launch 1 $programs
        refused 'runs cb_check, but rank . runs cb_bw'
    done
}

@test "so are two versions of one program" {
    ${CC:-mpicc} -D_GNU_SOURCE -DPACKAGE_VERSION='"99"' -DPROGRAM=cb_program_latency -I"$SOURCE_DIR" -o newer \
        "$SOURCE_DIR"/common/{main,run/identity}.c "$BUILD_DIR"/lib{benchmarks,common}.a -lm -ldl -pthread
    LIMIT=20 launch 1 cb_latency : -np 1 ./newer
    refused 'rank 1 runs another version'
}

@test "an MPI window that cannot be made is named, with the remedy" {
    for kind in allocate create dynamic; do
        OMPI_MCA_osc=rdma on_cluster "mpirun -np 2" cb_put_latency -m 8 -i 2 -w $kind
        failed 1 'the MPI window could not be made .* OMPI_MCA_osc'
    done
}

@test "a passive target synchronises its window around validation, and only then" {
    for option in -c --per-rank; do
        shim record CALLS=MPI_Win_sync RANK=1
        launch 2 cb_put_latency -m 8:8 -i 3 -x 2 -s lock $option
        succeeded
        syncs+=("$(cat calls/* | wc -l)")
    done
    equal "${syncs[*]}" "10 0"
}

@test "CSV has the date, the hosts and the warnings" {
    launch_on_cores 1 2 cb_bcast -m 1 -i 2 --csv=results.csv --json=results.json
    exited 0
    holds "$(csv results.csv)" "[.date, .hosts] == $(records run '.[0] | [.date, .hosts[0]]') and
                                (.warnings | contains(\"share a core\"))"
}

@test "a CSV file keeps its own later columns, whichever release began it" {
    for later in "" ",hosts" ",from_the_future,date"; do
        { head -n 1 "$RELEASED/osu.csv" | tr -d '\n' && echo "$later"; } >results.csv
        launch 2 cb_latency -m 1 -i 2 --csv=results.csv
        succeeded
        equal "$(awk -F, '{ print NF }' results.csv | uniq | wc -l) $(wc -l <results.csv)" "1 2"
    done
    holds "$(csv results.csv)" '.from_the_future == null and (.date | endswith("Z"))'
}

@test "rank 0 exchanges messages with few ranks, whatever is gathered" {
    shim record CALLS=MPI_Isend,MPI_Send,MPI_Irecv,MPI_Recv COMM=harness RANK=0
    launch 16 cb_mbw_mr -m 1 -i 1 -W 1 --start=dissemination --per-rank --samples=samples.csv --json=results.json
    exited 0
    equal "$(records row '.[0].per_rank | map(.rank) | words')" "$(seq -s ' ' 0 15)"
    equal "$(csv samples.csv 'map(.rank) | words')" "$(seq -s ' ' 0 15)"
    # Its children, and its partners in the barrier.
    equal "$(calls 'map(.peer) | unique | words')" "1 2 4 8 12 14 15"
}
