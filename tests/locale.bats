#!/usr/bin/env bats
# A locale with a decimal comma, also when a library in the process adopts it, as some MPIs and profilers do.

load helpers/all

setup_file() {
    cd "$BATS_FILE_TMPDIR" || return
    localedef -i de_DE -f UTF-8 ./de_DE.UTF-8 >/dev/null 2>&1 || return 0
    cc -shared -fPIC -o adopt.so -x c - <<'END'
#include <locale.h>
#include <stdio.h>

int PMPI_Init(int *argc, char ***argv) __attribute__((weak));

/* On loading, before the options are read; and in MPI_Init, after that. */
__attribute__((constructor)) static void adopt(void)
{
    const char *name = setlocale(LC_ALL, "");
    FILE *proof = fopen("adopted", "a");
    fprintf(proof, "%s %.1f\n", name, 0.5);
    fclose(proof);
}

int MPI_Init(int *argc, char ***argv)
{
    adopt();
    return PMPI_Init(argc, argv);
}
END
}

# For the launches that follow; others take env "${preload[@]}".
in_german() {
    [ -f "$BATS_FILE_TMPDIR/adopt.so" ] || without "needs localedef and its sources (Debian: locales)"
    preload[0]+=$BATS_FILE_TMPDIR/adopt.so
    preload+=("LOCPATH=$BATS_FILE_TMPDIR" LC_ALL=de_DE.UTF-8)
}

was_german() {
    contains adopted '^de_DE.UTF-8 0,5$'
}

has_points_only() {
    exited 0 && was_german && contains out '[0-9]\.[0-9]' && lacks out '(^| )[0-9]+,[0-9]+( |%|$)'
}

@test "OSU's table and the result files keep their decimal points" {
    needs_quiet
    in_german
    launch 2 cb_bcast -m 8:16 -i 20 --start=window:200.5 --timeout=30.5 --json=results.json --csv=results.csv
    drop_in cb_bcast --sizes=8,16
    was_german
    contains out 'start=window:200\.5'
    holds "$(records row)" '.time_us > 0'
    holds "$(csv results.csv)" '(.time_us | tonumber) > 0'
}

@test "IMB's table keeps its decimal points, and its options take them" {
    in_german
    launch 2 cb_pingpong -msglog 1 -iter 20 -time 0.5 -mem 0.5
    drop_in cb_pingpong --sizes=0,1,2
    was_german
}

@test "the tools keep their decimal points" {
    in_german
    launch 2 cb_run bcast -m 8:8 -i 20 --summary=mean,deviation
    has_points_only
}

@test "a decimal comma is still refused, and errors read the same" {
    local words
    in_german
    for words in "-time 0,5" "-msglen missing"; do
        alone cb_pingpong "${words% *}" "${words#* }"
        mv err expected
        refuses "${words% *}" env "${preload[@]}" cb_pingpong "${words% *}" "${words#* }"
        diff expected err
    done
    was_german
}

@test "cb_sweep reads and prints the same" {
    local command=(cb_sweep -o sweep -b bcast -n 2 --seed 1 --timeout 1.5 --dry-run)
    in_german
    capture "${command[@]}"
    if grep -q 'needs Python' err; then without "needs Python 3.11"; fi
    exited 0
    cat out err >expected
    capture env "${preload[@]}" "${command[@]}"
    cat out err | diff expected -
    was_german
}

@test "cb_report makes the same page, with its tables and pictures" {
    in_german
    printf '# OSU MPI Latency Test v7.4\n# Size Avg Latency(us)\n8 0.25\n' >before
    printf '# OSU MPI Latency Test v7.4\n# Size Avg Latency(us)\n8 0.75\n' >after
    capture cb_report html before after -o expected.html
    if grep -qE 'needs|lacks' err; then without "needs Python 3.11 with NumPy, SciPy and Matplotlib"; fi
    exited 0
    capture env "${preload[@]}" cb_report html before after -o page.html
    exited 0
    was_german
    contains page.html '0\.75'
    cmp expected.html page.html
}
