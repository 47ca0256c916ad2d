#!/usr/bin/env bats
# Result files and the richer tables.

load helpers/all

@test "--json holds the run, its rows and its end" {
    launch 2 cb_bcast -m 2 -i 100 -f --keep-all-rounds --json=results.json
    drop_in cb_bcast --sizes=1,2 --full
    equal "$(jq -r .type results.json | paste -sd' ')" "run row row end"
    equal "$(jq -r '.run_id | strings' results.json | uniq -c | awk '{ print $1 }')" 4
    holds "$(records run)" '.schema == 1 and (.command | tostring | test("cb_bcast.*-f")) and
        ([.version, .date, .settings, .mpi, .hosts] | all(length > 0)) and has("warnings")'
    holds "$(records row)" '(.benchmark | test("bcast")) and .ranks == 2 and .iterations == 100 and
        .min_us <= .avg_us and .avg_us <= .max_us and .p50_us > 0 and .p50_us <= .p99_us and
        .completion_us >= 0.999 * .max_us and .skew_us >= 0 and .ci95_pct >= 0'
    holds "$(records end)" '.status == 0'
}

@test "the table, the JSON, the CSV and the samples agree" {
    launch 2 cb_allreduce -m 8:8 -i 50 --keep-all-rounds --json=results.json --csv=results.csv --samples=samples.csv
    succeeded
    average=$(records row '.[0].avg_us')
    between "$average - 0.006" "$(column 2)" "$average + 0.006"
    between "$average - 0.006" "$(csv samples.csv 'map(.exit_ns - .entry_ns) | mean / 1000')" "$average + 0.006"
    fields='map([.benchmark, .datatype, .bytes, .ranks, .iterations, .start, .avg_us, .p99_us, .mb_per_s])'
    equal "$(csv results.csv "$fields")" "$(records row "$fields")"
}

@test "samples have every timed iteration on every rank, in order" {
    launch 3 cb_bcast -m 2 -i 12 --samples=samples.csv
    succeeded
    equal "$(csv samples.csv 'map([.bytes, .round, .rank]) | [length, (unique | length)] | words')" "72 72"
    holds "$(csv samples.csv 'group_by([.bytes, .rank]) | map(sort_by(.round) | map(.entry_ns, .exit_ns))')" '. == sort'
}

@test "what was not measured is null" {
    launch 2 cb_allreduce -m 8:8 -i 1 --json=results.json --csv=results.csv
    succeeded
    holds "$(records row) $(csv results.csv)" '.ci95_pct == null and .messages_per_s == null and .validation == null'
}

@test "bandwidth rows have the table's values" {
    launch 2 cb_mbw_mr -m 1K:1K -i 10 --json=results.json
    succeeded
    holds "$(records row)" "(.mb_per_s / $(column 2) - 1 | fabs) < 0.001 and
                            (.messages_per_s / $(column 3) - 1 | fabs) < 0.001"
}

@test "launches collect in one file, with one CSV heading" {
    for program in cb_latency cb_pingpong; do
        launch 2 "$program" -m 8:8 -i 10 --json=results.json --csv=results.csv
        succeeded
    done
    equal "$(records row 'map(.run_id) | unique | length')" 2
    equal "$(csv results.csv 'map(.bytes) | words')" "8 8"
}

@test "a folder gets a new file for each launch" {
    mkdir folder
    for _ in 1 2; do
        launch 2 cb_latency -m 8:8 -i 10 --json=folder
        succeeded
    done
    equal "$(find folder -type f | wc -l) $(cat folder/* | jq -r .type | paste -sd' ')" "2 run row end run row end"
}

@test "labels are stored as they were given" {
    note=$'say "a,b" \\ \t é=1'
    CB_LABEL=site=lab launch 2 cb_latency -m 8:8 -i 10 --json=results.json --label=rack=7 --label="note=$note"
    drop_in cb_latency --sizes=8
    equal "$(records run '.[0].labels | "\(.site) \(.rack) \(.note)"')" "lab 7 $note"
}

@test "the result file does not hold the environment" {
    API_TOKEN=not-for-the-file launch 2 cb_latency -m 8:8 -i 10 --json=results.json
    succeeded
    lacks results.json not-for-the-file
}

@test "--stats shows completion, percentiles and skew" {
    launch 2 cb_bcast -m 2 -i 100 --stats
    succeeded
    equal "$(sizes)" "1 2"
    for word in '[Cc]ompl' '[Pp]50|[Mm]edian' '[Pp]99' '[Ss]kew' '[Ll]ate\b'; do
        contains out "$word"
    done
}

@test "--per-rank singles out a slow rank" {
    needs_two_cores
    shim delay CALLS=MPI_Allreduce RANK=1 US=5000
    launch 2 cb_allreduce -m 8:8 -i 20 -x 0 --per-rank
    exited 0
    between 0 "$(sed -n 's/.* rank=0;.* us=\(.*\);/\1/p' out)" 2500
    between 5000 "$(sed -n 's/.* rank=1;.* us=\(.*\);/\1/p' out)" 20000
}

@test "--progress writes to stderr and leaves the table alone" {
    launch 2 cb_allreduce -m 8 --policy=time:0.3 --progress
    contains err .
    : >err
    drop_in cb_allreduce --sizes=4,8
}
