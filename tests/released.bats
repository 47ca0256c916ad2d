#!/usr/bin/env bats
# The files in tests/released, as released versions wrote them, stay usable. tests/python/test_released.py reads
# them whole.

load helpers/all

# continues NAME RANKS PROGRAM ARGUMENT...: today's launch appends to the released files of that name, with every
# field that they have, of the same type.
continues() {
    local old=$SOURCE_DIR/tests/released/schema-1/$1 files=(--json=results.json) fields lines
    cat "$old.jsonl" >results.json
    [ ! -f "$old.csv" ] || { cat "$old.csv" >results.csv && files+=(--csv=results.csv); }
    launch "${@:2}" "${files[@]}"
    exited 0
    lines=$(wc -l <"$old.jsonl")
    head -n "$lines" results.json | cmp - "$old.jsonl"
    tail -n "+$((lines + 1))" results.json >new.json
    # Only some checks need retests.
    # shellcheck disable=SC2016
    fields='map(.type as $of | select($of != "retest") | to_entries[] | {name: "\($of).\(.key)", kind: (.value | type)}) | unique'
    holds "$(jq -c --argjson new "$(jq -s "$fields" new.json)" --arg program "$3" -s \
        "(map(select(.program == \$program))[0].run_id) as \$id | map(select(.run_id == \$id)) | $fields |
         map(. as \$old | . + {today: (\$new | map(select(.name == \$old.name).kind))})" "$old.jsonl")" \
        '.today != [] and (.kind == "null" or .today - [.kind, "null"] == [])'
    [ -f "$old.csv" ] || return 0
    equal "$(grep -c '^run_id' results.csv)" 1
    holds "$(csv results.csv '[last]')" ".run_id == $(jq -s '.[0].run_id' new.json)"
}

@test "the benchmarks append to schema 1 files, and keep their fields" {
    cat "$SOURCE_DIR/tests/released/schema-1/samples.csv" >samples.csv
    continues osu 2 cb_allreduce --sizes=4 -i 12 -c -z --per-rank --samples=samples.csv
    equal "$(csv samples.csv 'group_by(.run_id) | map(length) | sort | words')" "24 48"
    continues imb 2 cb_imb PingPong -msgsize 64 -iter 10
}

@test "the tools append to schema 1 files, and keep their fields" {
    continues sync 2 cb_sync -i 5
    continues run 2 cb_run bcast --sizes=8 -i 100 --pilot=5
    continues guidelines 2 cb_guidelines bcast --sizes=8,16 -i 2
}

@test "cb_check appends to schema 1 files, and keeps their fields" {
    launch() { on_cluster "mpirun -np $1" "${@:2}"; }
    continues check 2 cb_check --trial-time=2
}
