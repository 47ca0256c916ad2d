#!/usr/bin/env bats
# The helpers themselves: they must not hide a fault of cb, nor blame cb for the launcher's words.

load helpers/all

# check STREAM LINE 'RANK PREEMPTIONS LOST_US'...: as if a launch with those ranks had printed the line.
check() {
    local account
    truncate -s 0 out err witnessed
    echo "# cb: warning=$2" >"$1"
    for account in "${@:3}"; do printf 'began %s\nended %s\n' "1${account%% *}" "$account"; done >witnessed
    status=0
    check_warnings "cb_bcast --json=results.json" 2>reason
}

is_excused() {
    check "$@" && lacks "$1" .
}

is_false() {
    if check "$@"; then fail "the helpers accepted '$2'"; else contains reason '^a false warning: '; fi
}

@test "a warning of CPU contention is excused only if that rank lost that much time" {
    local warning='other work took 40% of the time of rank (1) on (host). Ranks affected: 1;'
    is_excused out "$warning" '0 0 10' '1 9 41000'
    is_false out "$warning" '0 9 41000' '1 1 2000'
    is_false out "$warning" '0 0 10' '1 0 41000'
    is_false out 'a CPU quota throttles rank (0) on (host): its control group has (0.123) cores for (2) ranks;' '0 1 1'
}

@test "a warning about rows is excused only if the kernel and the result file confirm it" {
    local excluded='see --json; rows_excluded=1; excluded=bcast:8B(25%);'
    local uncertain='see --json; rows_uncertain=1; uncertain=bcast:8B(+-73%);'
    is_excused err "$excluded" '0 3 9000'
    is_false err "$excluded" '0 0 0'
    is_false err "${excluded/25/2}" '0 3 9000'
    is_false err 'see --json; rows_mostly_interrupted=2; mostly_interrupted=bcast:8B,bcast:16B;' '0 1 9000'
    is_false err "${uncertain/73/20}" '0 3 9000'
    echo '{"type":"row","iterations":100,"ci95_pct":73.2,"interrupted_rounds":25}' >results.json
    is_excused err "$excluded" '0 3 9000'
    is_excused err "$uncertain" '0 0 0'
    echo '{"type":"row","iterations":100,"ci95_pct":7,"completion_ci95_pct":73.2,"interrupted_rounds":2}' >results.json
    is_false err "$excluded" '0 3 9000'
    is_false err "$uncertain" '0 3 9000'
}

@test "any other warning of cb's stays where the test will see it" {
    check err 'see --json; rows_short_of_precision=1; rows_excluded=1; excluded=bcast:8B(25%);' '0 3 9000'
    equal "$(<err)" '# cb: warning=see --json; rows_short_of_precision=1;'
    check err 'see --json; rows_excluded=1; excluded=bcast:8B(25%);'
    contains err rows_excluded
}

@test "every rank of a launch gives its account" {
    launch 3 cb_bcast -m 1 -i 2
    equal "$(awk '$1 == "ended" { print $2 }' witnessed | sort | xargs)" "0 1 2"
}

@test "a warning of mpirun's own fails no test, but the same line from a rank does" {
    mkdir bin
    cat >bin/mpirun <<END
#!/bin/sh
echo "[host:\$\$] plm:rsh: Warning: setpgid(2,2) failed in parent with errno=Permission denied(13)" >&2
printf '%s\n' ------------ 'WARNING: a request was made to bind a process.' ------------ >&2
exec $(command -v mpirun) "\$@"
END
    chmod +x bin/mpirun
    PATH=$PWD/bin:$PATH launch 2 cb_latency -m 1 -i 2
    drop_in cb_latency --sizes=1
    contains excused setpgid
    # shellcheck disable=SC2016
    launch 2 sh -c 'echo "[host:$$] Warning" >&2 && exec cb_latency -m 1 -i 2'
    equal "$(grep -c Warning err)" 2
}

# replay 'VALUE...'...: in_the_median sees those rows in successive launches.
replay() {
    launches_left=("$@")
    in_the_median next_launch
}

next_launch() {
    # shellcheck disable=SC2086
    observe time 10 20 ${launches_left[0]}
    launches_left=("${launches_left[@]:1}")
}

@test "in_the_median passes on the median of every row, and not on the best launch or the best row" {
    replay '15 15' '99 15' '15 99' '1 15' '15 1'
    for launches in '15,15,99,99,99' '15 99,15 99,15 99,15 99,15 99' '1,15,1,15,1'; do
        IFS=, read -ra launches <<<"$launches"
        run replay "${launches[@]}"
        exited 1
    done
}
