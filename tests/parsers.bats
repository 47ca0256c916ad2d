#!/usr/bin/env bats
# The strict parsers reject output that would break a script written for OSU and IMB.

load helpers/all

# rejects SED_SCRIPT PROGRAM PARSER_OPTION...
rejects() {
    [ -f good ] || cp out good
    sed -E "$1" good >out
    if cmp -s good out; then
        fail "'$1' altered nothing"
    elif parse_strictly "${@:2}" 2>verdict; then
        fail "the parser accepted '$1'"
    else
        contains verdict '^not a drop-in: '
    fi
}

osu_output() {
    launch 2 cb_bw -m 1024:4096 -i 10
    drop_in cb_bw --sizes=1024,2048,4096
}

osu_rejects() {
    local script
    for script; do rejects "$script" cb_bw --sizes=1024,2048,4096; done
}

imb_output() {
    launch 2 cb_uniband -msglog 1 -iter 10
    drop_in cb_uniband --sizes=0,1,2
}

imb_rejects() {
    local script
    for script; do rejects "$script" cb_uniband --sizes=0,1,2; done
}

@test "OSU: an altered title" {
    osu_output
    osu_rejects 's/# OSU MPI/# cb MPI/' 's/Bandwidth Test/bandwidth Test/' '/^# OSU/s/$/ (cb v0.1)/' '1d'
}

@test "OSU: extra text anywhere but between the title and the heading" {
    osu_output
    osu_rejects '1i# note;' '/^2048/i# note;' "\$a# note;" "\$G" '/^# Datatype/G' '/^# OSU/anote;'
}

@test "OSU: extra text that other parsers would take for data" {
    osu_output
    osu_rejects '/^# OSU/a# cb: ranks=2' '/^# OSU/a# cb: 2 ranks;' '/^# OSU/a# cb: largest=4096;' \
        '/^# OSU/a# cb: command=cb_bw -f;' '/^# OSU/a# cb: unit=MB/s;' '/^# OSU/a# cb: unit=(us);' \
        '/^# OSU/a# cb: see=# Size;' '/^# OSU/a# cb: like=MPI Latency;' '/^# OSU/a# cb: like=MPI Bandwidth;'
}

@test "OSU: a header without the type or the method" {
    osu_output
    osu_rejects '/^# Datatype/d' 's/MPI_CHAR/MPI_INT/' '/start=/d'
}

@test "OSU: an altered heading or value" {
    osu_output
    osu_rejects 's/^# Size /# Size  /' '/^2048/s/$/              1.00/' '/^2048/s/ ([0-9.]+)$/\1*/' \
        '/^2048/s/.{18}$/               nan/' '/^2048/s/.{18}$/          1.00e+03/' \
        '/^2048/s/.{18}$/             0.256/' '/^2048/s/$/ /' 's/$/\r/'
}

@test "OSU: a row moved, changed or missing" {
    osu_output
    osu_rejects 's/^2048 / 2048/' 's/^2048/2047/' '/^2048/d' "\$d" '/^1024/{h;d};/^2048/G' '/^2048/p'
}

@test "OSU and IMB: anything on stderr" {
    osu_output
    echo note >err
    run parse_strictly cb_bw --sizes=1024,2048,4096
    equal "$status ${output%: *}" "1 not a drop-in: nothing goes to stderr"
    imb_output
    echo note >err
    run parse_strictly cb_uniband --sizes=0,1,2
    equal "$status ${output%: *}" "1 not a drop-in: nothing goes to stderr"
}

@test "IMB: a banner that looks like a table" {
    imb_output
    imb_rejects '1a# cb: BENCHMARKING=on;' '1a# cb: #repetitions=10;' '1a1 2 3' '/^# List of/d' '/^# Uniband/a# note;'
}

@test "IMB: an altered table head" {
    imb_output
    imb_rejects 's/^(# Benchmarking Uniband) /\1/' 's/^(# #processes = 2) /\1/' '/^# #processes/a# note;' \
        's/^#-{51}$/&-/' 's/^ ( +#bytes)/\1/' 's/Benchmarking /&Multi-/' 's/processes = 2/processes = 4/'
}

@test "IMB: an altered row" {
    imb_output
    imb_rejects '/^ +1 /s/$/ /' '/^ +1 /s/$/         1.00/' '/^ +1 /s/ ([0-9]+)$/\1*/' '/^ +1 /s/^ //' \
        '/^ +1 /s/.{13}$/       100.00/' '/^ +0 /s/0\.00/   0/' '/^ +0 /d' '/^ +1 /a# note;' '/^ +1 /G' \
        '/^ +1 /s/ 10 /  0 /'
}

@test "IMB: an altered ending" {
    imb_output
    imb_rejects '/^ +2 /q' '/MPI_Finalize/d' "/^ +2 /,\${/^\$/d}" "\$a# took 3 seconds" "\$adone"
}
