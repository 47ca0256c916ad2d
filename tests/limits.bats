#!/usr/bin/env bats
# The limits in docs/reference/options.md: a value at a limit is accepted, and one beyond it is refused at
# once, in little memory.

load helpers/all

# Runs the command after it under ulimit -v.
CAPPED=(prlimit "--as=$((256 << 20))")
CAPPED_WITH_LIBRARIES=(prlimit "--as=$((1 << 30))")

needs_a_cap() {
    [ -z "${SANITIZED:-}" ] || skip "AddressSanitizer cannot run under ulimit -v"
}

# beyond PATTERN PROGRAM ARGUMENT...
beyond() {
    LIMIT=20 capture "${CAPPED[@]}" "${@:2}"
    refused "$1" && equal "$(wc -l <err) line" "1 line"
}

# within PROGRAM ARGUMENT...: the options are read, and nothing is measured.
within() {
    LIMIT=20 capture "${CAPPED[@]}" "$@" --version
    succeeded
}

# lines COUNT TEXT
lines() {
    yes -- "$2" | head -n "$1"
}

commas() {
    lines "$@" | paste -sd,
}

letters() {
    printf "%$1s" '' | tr ' ' x
}

@test "numbers are taken up to their limits" {
    local program option prefix maximum
    needs_a_cap
    while read -r program option maximum prefix; do
        within "$program" "$option" "$prefix$maximum"
        beyond "$option '$prefix$((maximum + 1))'" "$program" "$option" "$prefix$((maximum + 1))"
    done <<END
cb_bcast -i 1000000000
cb_bcast -x 1000000000
cb_pingpong -iter 1000000000
cb_bcast -m $((1 << 50))
cb_bcast -m 1024 1:8:
cb_pingpong -msglog 30
cb_bw -W 1048576
cb_uniband -window_size 1048576
cb_latency_mt -t 1024
cb_ibcast -t 1000000
cb_ibcast -a 16777216
cb_bcast -u 10
cb_bcast --timeout 10000000
cb_guidelines --blocks 1000
END
    within cb_neighbor_alltoall -N cart:8:1
    beyond 'up to 8 dimensions' cb_neighbor_alltoall -N cart:9:1
}

@test "lists are taken up to their limits" {
    needs_a_cap
    within cb_bcast --sizes="$(commas 4096 8)" -i "$(seq -f %g:1 -s, 64)" --expect="$(commas 16 shm)" -z1,2,3,4,5 \
        --label=k{01..32}="$(letters 251)" --json="$(letters 4095)"
    beyond 'more than 4096 sizes' cb_bcast --sizes="$(commas 4097 8)"
    beyond 'more than 64 sizes' cb_bcast -i "$(seq -f %g:1 -s, 65)"
    beyond 'more than 16 expectations' cb_bcast --expect="$(commas 17 shm)"
    beyond 'up to five' cb_bcast -z1,2,3,4,5,6
    beyond 'more than 32 labels' cb_bcast --label=k{1..33}=v
    beyond 'up to 255 bytes' cb_bcast --label=k="$(letters 254)"
    beyond '--json' cb_bcast --json="$(letters 4096)"
    within cb_imb "$(commas 128 Bcast)"
    beyond 'more than 128 benchmarks' cb_imb "$(commas 129 Bcast)"
    within cb_run "$(commas 256 bcast)"
    beyond 'more than 256 operations' cb_run "$(commas 257 bcast)"
}

@test "files are taken up to their limits" {
    needs_a_cap
    lines 4096 8 >sizes
    lines 1048576 0,1 >blocks
    lines 4194304 0,1 >edges
    within cb_pingpong -msglen sizes
    within cb_neighbor_alltoall -D indx:blocks -N graph:edges
    echo 8 >>sizes
    echo 0,1 | tee -a blocks >>edges
    beyond 'line 4097: .*more than 4096' cb_pingpong -msglen sizes
    beyond 'line 1048577: .*more than 1048576' cb_latency -D indx:blocks
    beyond 'line 4194305: .*more than 4194304' cb_neighbor_alltoall -N graph:edges
}

@test "a huge or endless file is refused" {
    needs_a_cap
    truncate -s 100G huge
    for file in huge /dev/zero; do
        beyond 'larger than 64 MiB' cb_pingpong -msglen $file
        beyond 'larger than 64 MiB' cb_imb -input $file
    done
    beyond 'larger than 64 MiB' cb_latency -D indx:/dev/urandom
    beyond 'larger than 64 MiB' cb_neighbor_alltoall -N graph:<(yes 0,1)
}

@test "a pipe without a writer is refused" {
    mkfifo pipe
    LIMIT=20 refuses 'pipe.*nothing writes' cb_pingpong -msglen pipe
}

@test "a pipe with a writer reaches rank 0 whole" {
    mkfifo pipe
    for size in {1..20}; do echo "$size" && sleep 0.02; done 3>&- | timeout 20 tee pipe >/dev/null 3>&- &
    launch 2 cb_pingpong -msglen pipe -iter 2
    drop_in cb_pingpong --sizes="$(seq -s, 20)"
}

@test "a graph and a datatype that only rank 0 can read reach the others" {
    mkdir only-here
    printf '0,1\n1,2\n2,0\n0,2\n' >only-here/edges
    printf '0,2\n4,3\n' >only-here/blocks
    local command=(cb_neighbor_alltoall -m 8:8 -i 2 -N graph:edges -D indx:blocks)
    locally mpirun -np 1 -wdir only-here "${command[@]}" : -np 2 "${command[@]}"
    exited 0
    equal "$(sizes) $(column 3)" "8 5"
}

@test "too many jobs are refused" {
    needs_a_cap
    lines 65537 'bcast 8' >many
    seq -f 'bcast %g' 4097 >sizes
    LIMIT=20 launch 2 "${CAPPED_WITH_LIBRARIES[@]}" cb_run --jobs=many
    refused 'line 65537: .*more than 65536 jobs'
    LIMIT=20 launch 2 "${CAPPED_WITH_LIBRARIES[@]}" cb_run --jobs=sizes
    refused 'more than 4096 different sizes'
    LIMIT=20 launch 2 "${CAPPED_WITH_LIBRARIES[@]}" cb_run "$(commas 17 bcast)" --sizes="$(seq -s, 4096)"
    refused 'more than 65536 jobs'
    LIMIT=20 launch 2 "${CAPPED_WITH_LIBRARIES[@]}" cb_run --jobs=/dev/zero
    refused 'larger than 64 MiB'
}

@test "a derived datatype beyond its limit is refused" {
    needs_a_cap
    echo 1073741823,1073741823 >blocks
    LIMIT=20 launch 2 "${CAPPED_WITH_LIBRARIES[@]}" cb_latency -m 1G:1G -D cont
    refused 'limit of 1073741823 elements'
    LIMIT=20 launch 2 "${CAPPED_WITH_LIBRARIES[@]}" cb_latency -m 8:8 -D indx:blocks
    refused 'not enough memory'
}

@test "cb_sweep refuses what lies beyond its limits" {
    needs_a_cap
    needs_python
    beyond 'larger than 1 MiB' cb_sweep <(yes '#') -o sweep
    beyond 'from 1 to 10000' cb_sweep -o sweep -b bcast -l 10001
    beyond 'more than 1000000 launches' cb_sweep -o sweep -b bcast -l 10000 -n "$(seq -s, 101)"
    echo "ranks = $(letters 5000 | tr x '[')" >deep.toml
    beyond 'not valid TOML' cb_sweep deep.toml -o sweep
    [ ! -e sweep ]
}

@test "cb_report refuses an endless file" {
    needs_a_cap
    LIMIT=60 capture env OPENBLAS_NUM_THREADS=1 "${CAPPED_WITH_LIBRARIES[@]}" cb_report rules /dev/zero
    if grep -qE 'needs|lacks' err; then without "needs Python 3.11 with NumPy and SciPy"; fi
    refused '/dev/zero: a device'
}
