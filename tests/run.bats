#!/usr/bin/env bats
# cb_run, and the choice of type and operator.

load helpers/all

# cells N...: those fields of every row.
cells() {
    grep -v '^#' out | tr -s ' ' | cut -d' ' -f"$(IFS=,; echo "$*")" | paste -sd,
}

@test "cb_run measures every operation, size and type named, in order" {
    launch 3 cb_run MPI_Bcast,allreduce Barrier latency --sizes=16,8 -T int,double -i 7 --json=results.json --csv=results.csv
    succeeded
    rows=
    for name in "bcast -" "allreduce sum" "barrier -" "latency -"; do
        [ "$name" != "barrier -" ] || { rows+="barrier 0 MPI_CHAR - 7,"; continue; }
        for cell in "8 MPI_INT" "16 MPI_INT" "8 MPI_DOUBLE" "16 MPI_DOUBLE"; do rows+="${name% *} $cell ${name#* } 7,"; done
    done
    equal "$(cells 1 2 3 4 5)," "$rows"
    holds "$(records row) $(csv results.csv)" '.ranks == if .benchmark == "latency" then 2 else 3 end'
    equal "$(records row length) $(records end 'map(.status) | words')" "13 0"
}

@test "every operation of cb_run delivers the right data" {
    mapfile -t names < <(cb_run --help | sed -n '/^Operations/,/^$/p' | sed 1d | xargs -n1)
    launch 3 cb_run "${names[@]}" --sizes=24 -i 3 -x 2 -c
    succeeded
    equal "$(grep -c 'Pass$' out)" "${#names[@]}"
    between 40 "${#names[@]}" 256
}

@test "a ReproMPI input file runs as it stands" {
    printf 'MPI_Bcast 8 3\r\nMPI_Allreduce 1 4 MPI_Barrier 64 5\nMPI_Reduce_scatter\n12\n6\nMPI_Bcast 8 2\nIsend_Irecv 32 2\nEmpty 1 1' >./jobs
    shim record CALLS=MPI_Reduce_scatter
    launch 2 cb_run --jobs=jobs -T MPI_BYTE --start=barrier --run-time=local
    succeeded
    equal "$(cells 1 2 4 5)" "bcast 8 - 3,allreduce 1 bor 4,barrier 0 - 5,reduce_scatter_share 12 bor 6,bcast 8 - 2,isend_irecv 32 - 2,empty 0 - 1"
    equal "$(header policy) $(header start) $(header run_time)" "fixed barrier local"
    holds "$(calls)" '.bytes == 12'
}

@test "a job file may come from a spreadsheet, and leave out the iterations" {
    printf '\xef\xbb\xbf"Operation";"Size";"Rounds"\r\n"allreduce";1K;3\r\n\r\n# mine\r\nreduce, 2,\r\n;;\r\n' >./jobs
    launch 2 cb_run --jobs=jobs -i 9
    succeeded
    equal "$(cells 1 2 3 5)" "allreduce 1024 MPI_INT 3,reduce 2 MPI_CHAR 9"
}

@test "a job file may have a title, a sep= line, and its headed columns in any order among others" {
    while read -r text; do
        printf '%b' "$text" >./jobs
        launch 2 cb_run --jobs=jobs
        succeeded
        equal "$(cells 1 2 5)" "bcast 8 3,reduce 1024 4"
    done <<'END'
Jobs for the nightly run\noperation,size,rounds\nbcast,8,3\nreduce,1K,4\n
sep=,\r\nOperation,Size,Iterations\r\nbcast,8,3\r\nreduce,1K,4\r\n
Iterations;Size (bytes);Operation\n3;8;bcast\n4;1024;reduce\n
operation,size,iterations\nbcast,8.0,3.0\nreduce,1.024e+03,4E+00\n
operation,note,size,rounds\nbcast,"small, as in the solver",8,3\nreduce,,1K,4\n
END
}

@test "a bad job file is refused, with the line" {
    while IFS='|' read -r text message; do
        printf '%b' "$text" >./jobs
        refuses "$message" cb_run --jobs=jobs
    done <<'END'
bcast 8\nbcats 8\n|line 2: unknown operation 'bcats': did you mean bcast
bcast 8 3 4|line 1: '4' stands where an operation should
bcast 8 0|'0' is not a number of iterations
bcast 8 1.000|'1.000' is not a number of
bcast 8.5|'8.5' is not a size
bcast -8|'-8' is not a size
bcast 1,024|unknown operation 'bcast 1'
bcast,,10|the field before '10' is empty
bcast 8\nreduce\n|job 2, reduce, has no size
END
}

@test "cb_run refuses what it cannot do before it prints" {
    refuses 'name operations' cb_run
    refuses 'not both' cb_run bcast --jobs=jobs
    refuses 'did you mean allreduce' cb_run alreduce
    refuses 'it takes a list of mean' cb_run bcast --summary=mean,mode
    launch 2 cb_run bcast --sizes=6 -T int
    refused '6 bytes are not a whole number of MPI_INT'
    echo bcast 2 >./jobs
    launch 2 cb_run --jobs=jobs -T int
    refused 'jobs: 2 byte.s. hold no whole MPI_INT'
    launch 2 cb_run bcast --run-time=global --start=none
    refused 'global needs iterations that begin together'
}

@test "--shuffle changes the order of measuring, by its seed, and not that of the table" {
    for seed in 1 1 2; do
        launch 2 cb_run bcast reduce -m 4:32 -i 2 "--shuffle=$seed" --json=results.json
        succeeded
        equal "$(cells 2)" 4,8,16,32,4,8,16,32
    done
    holds "$(records row '[map([.benchmark, .bytes]) | [.[:8], .[8:16], .[16:]]]')" \
        '.[0] == .[1] and .[0] != .[2] and (.[0] | sort) == (.[2] | sort) and .[0] != (.[0] | sort)'
}

@test "the summaries are those of the iterations, by each run time" {
    declare -A of_iteration=([average]='map(.exit_ns - .entry_ns) | mean' [local]='map(.exit_ns - .entry_ns) | max'
        [global]='(map(.exit_ns) | max) - (map(.entry_ns) | min)')
    shim delay CALLS=MPI_Bcast RANK=1 US=20
    for kind in "${!of_iteration[@]}"; do
        rm -f samples.csv
        launch 2 cb_run bcast --sizes=8 -i 40 "--run-time=$kind" --start=barrier --samples=samples.csv \
            --summary=stddev,max,min,median,variance,mean --keep-all-rounds
        succeeded
        expected=$(csv samples.csv "group_by(.round) | map((${of_iteration[$kind]}) / 1000) | sort | mean as \$mean |
            (map(pow(. - \$mean; 2)) | add / 39) as \$variance |
            [(\$variance | sqrt), max, min, (.[19:21] | mean), \$variance, \$mean]")
        holds "$(jq -c "[., [$(cells 6 7 8 9 10 11 | tr ' ' ,)]] | transpose" <<<"$expected")" \
            '(.[0] - .[1] | fabs) <= 0.002 + 0.002 * .[0]'
    done
}

@test "--per-rank shows the slow rank" {
    needs_two_cores
    shim delay CALLS=MPI_Bcast RANK=1 US=5000
    launch 2 cb_run bcast --sizes=8 -i 20 -x 2 -k fixed:0 --per-rank --json=results.json
    succeeded
    contains out '^#   rank=1; host=.*; us=[0-9]{4,}\.'
    holds "$(records row)" '.per_rank[1].avg_us >= 5000 and .per_rank[0].avg_us < 2500'
}

@test "a pilot prints a job file whose iterations follow the scatter and the precision" {
    launch 2 cb_run bcast allreduce --sizes=8 -i 200 --pilot=50 --json=results.json
    succeeded
    mv out jobs
    # shellcheck disable=SC2016
    holds "$(jq -cs '[.[1:3], .[3:5]]' results.json)" \
        '([.[0].iterations * pow(.[0].ci95_pct / 50; 2), 10 * (.[0].roots // 1)] | max) as $need |
         .[1].rounds >= $need - 0.01 and .[1].rounds < $need + 2'
    launch 2 cb_run --jobs=jobs
    succeeded
    equal "$(cells 5)" "$(records pilot 'map(.rounds) | words' | tr ' ' ,)"
    launch 2 cb_run allreduce --sizes=8 -i 2 --pilot=1
    succeeded
    contains out '^allreduce +8 +# too few iterations'
}

@test "cb_run stops at wrong data, and keeps the rows before it" {
    shim corrupt CALLS=MPI_Allreduce RANK=1
    launch 2 cb_run bcast allreduce reduce --sizes=8 -i 3 -c --op=max
    failed 1 'validation failed'
    equal "$(awk '!/^#/ { print $1, $NF }' out | paste -sd,)" "bcast Pass,allreduce Fail"
}

@test "every operator reaches the library and gives the right result" {
    for op in sum prod min max band bor land lor; do
        case $op in
            b*) types=byte,char,int ;;
            l*) types=char,int ;;
            *) types=char,int,float,double ;;
        esac
        launch 5 cb_run allreduce exscan reduce_scatter reduce_local --sizes=400 -i 2 -x 2 -c "--op=$op" -T "$types" --start=none
        succeeded
        equal "$(cells 4 11 | tr , '\n' | sort -u)" "$op Pass"
    done
}

@test "the single benchmarks take --op and plain type names" {
    launch 2 cb_allreduce -T double --op=MPI_MIN -m 8:8 -i 3 -c --json=results.json
    drop_in cb_allreduce --sizes=8 --validation --types=MPI_DOUBLE
    equal "$(header op) $(records row 'map(.reduction) | words')" "min min"
    CB_OP=prod launch 2 cb_imb Reduce -m 8:8 -i 3 -c
    succeeded
    contains out 'MPI_Op +: +MPI_PROD'
    launch 2 cb_acc_latency --op=band -T byte -m 8:8 -i 3 -c
    succeeded
    launch 2 cb_allreduce -T float --op=band
    refused 'op=band: MPI does not define it on MPI_FLOAT'
    refuses 'does not apply' cb_bcast --op=max
    refuses 'does not apply' cb_cas_latency --op=max
}
