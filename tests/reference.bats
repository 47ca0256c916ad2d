#!/usr/bin/env bats
# docs/reference/, against the options that the programs take and the fields that they write.

load helpers/all
load helpers/sim

REFERENCE=$SOURCE_DIR/docs/reference

# entries PAGE...: the options that have an entry, which is a list item that begins "- `-x, --name=VALUE`: ".
entries() {
    # shellcheck disable=SC2016
    (cd "$REFERENCE" && grep -ohE '^- `-[^`]*`(, `-[^`]*`)*: ' "$@") | grep -oE '(`|, )--?[a-zA-Z][-a-z_]*' |
        tr -d '`, ' | sort -u
}

# options_of PATTERN: the options of the programs whose names match, from the tables behind the man pages.
options_of() {
    awk -F '\t' -v wanted="^($1)\$" '$1 == "program" { program = $2 }
        $1 == "option" && program ~ wanted { if ($2) print $2; print $3 }' \
        "$BUILD_DIR"/manual/{benchmarks,scripts}.tsv | sort -u
}

# missing LIST OTHER_LIST: the lines of the first that the second lacks.
missing() {
    comm -23 <(sort -u <<<"$1") <(sort -u <<<"$2") | xargs
}

# undocumented PAGE...: those of the names on standard input that no page has between backquotes.
undocumented() {
    # shellcheck disable=SC2016
    missing "$(cat)" "$(cd "$REFERENCE" && grep -ohE '`[a-z0-9_]+`' "$@" | tr -d '`')"
}

@test "every option of every program has an entry, and every entry an option" {
    needs_python
    shared=$(entries options.md)
    for tool in cb_check cb_run cb_guidelines cb_congestion; do
        equal "$tool: $(missing "$(options_of "$tool")" "$(entries options.md "$tool.md")")" "$tool: "
        equal "$tool.md: $(missing "$(entries "$tool.md")" "$(options_of "$tool")")" "$tool.md: "
    done
    equal "$(options_of cb_sweep | grep -vxE -- '-h|--help')" "$(entries cb_sweep.md)"
    equal "$(options_of cb_report | grep -vxE -- '-h|--help')" "$(entries cb_report.md model.md)"

    others=$(awk -F '\t' '$1 == "program" && $2 !~ /^cb_(check|run|guidelines|congestion|network_.*)$/ { print $2 }' \
        "$BUILD_DIR/manual/benchmarks.tsv" | paste -sd '|')
    equal "no entry: $(missing "$(options_of "$others")" "$shared")" "no entry: "
    # cb_partitioned_latency is built only where the MPI library has partitioned messages.
    equal "no option: $(missing "$shared" "$(options_of "$others")"$'\n-q\n--partitions')" "no option: "
}

@test "every field of a benchmark's result files is documented" {
    launch 2 cb_bcast -m 1 -i 10 -z --per-rank --json=results.json --csv=results.csv --samples=samples.csv
    succeeded
    { jq -r 'keys[]' results.json && head -qn 1 results.csv samples.csv | tr , '\n'; } >fields
    contains fields '^completion_us$'
    equal "$(undocumented output.md <fields)" ""
}

@test "every record and field of a check's result file is documented" {
    sim_platform 6 1 n2=6.25GBps
    simulate cb_check --trial-time=0.05 --json=results.json
    exited 2
    jq -r 'select(.type != "run") | .type, keys[]' results.json >fields
    contains fields '^finding$'
    equal "$(undocumented cb_check.md output.md <fields)" ""
}
