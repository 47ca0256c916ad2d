#!/usr/bin/env bats
# Man pages and shell completion, against what the programs say and accept.

load helpers/all

MANUAL=$BUILD_DIR/manual

programs() {
    find "$BUILD_DIR" -maxdepth 1 -name 'cb_*' -type f -executable -printf '%f\n' | sort
}

# completed LINE: what bash offers at its end.
completed() {
    # shellcheck disable=SC2016
    bash -c '. "$1"; COMP_LINE=$2 COMP_POINT=${#2} COMP_WORDBREAKS=" =:"; _cb; echo "${COMPREPLY[*]}"' \
        bash "$MANUAL/cb.bash" "$1"
}

@test "every program has a page, with the options of its --help" {
    needs_python
    for program in $(programs); do
        contains "$MANUAL/cb.1" "^\.BR $program \(1\)"
        [ "$program" != cb_report ] || continue
        equal "$program $(sed -n '/^\\fB/ { s/\\-/-/g; s/.*\\fB\([^\\]*\)\\fR.*/\1/p }' "$MANUAL/$program.1" | sort)" \
            "$program $("$program" --help | sed -nE 's/^  (-.( [A-Z]+)?, )?(-[-a-z_]+).*/\3/p' | sort)"
    done
    contains "$MANUAL/cb_bcast.1" '^Variable: CB_ROOT_RANK$'
    contains "$MANUAL/cb_report.1" '^\.SS compare$'
    contains "$MANUAL/cb_report.1" 'max\\-slowdown'
}

@test "the pages are valid roff" {
    needs_program mandoc
    capture mandoc -Tlint -Wwarning "$MANUAL"/*.1
    cat out
    succeeded
}

@test "bash completes options, values, lists, names and commands, also behind a launcher" {
    equal "$(completed 'cb_bcast --ro')" --root-rank=
    equal "$(completed 'cb_latency --ro')" ""
    equal "$(completed './cb_bcast -m 8 --touch=')" "write cold none"
    equal "$(completed 'cb_bcast -k ')" "rotate fixed:"
    equal "$(completed 'cb_bcast --start=window:')" ""
    equal "$(completed 'cb_check --expect=inter-node,e')" inter-node,efa
    equal "$(completed 'cb_check --expect=ucx:rc,e')" rc,efa
    equal "$(completed 'cb_imb -msgl')" "-msglog -msglen"
    equal "$(completed 'cb_imb Bcast Unib')" Uniband
    equal "$(completed 'srun -N2 --mpi=pmix /opt/cb/bin/cb_check --qu')" --quick
    needs_python
    equal "$(completed 'cb_report comp')" compare
    equal "$(completed 'cb_report compare a b --format=m')" markdown
    equal "$(completed 'cb_report plot time')" timeline
    equal "$(completed 'cb_sweep --preset h')" han
}

@test "the programs accept every value and name that bash offers" {
    # shellcheck disable=SC1091
    . "$MANUAL/cb.bash"
    for program in $(programs | grep -vE 'sweep|report'); do
        _cb_table "$program" | awk -v program="$program" '{
            for (i = 3; i <= NF; i++)
                if ($i !~ /:$/) print program, ($1 == "operand" ? "" : $1 ($2 == "optional" ? "=" : " ")) $i }'
    done | sort -u -k 2 >offers
    between 150 "$(wc -l <offers)" 2000
    while read -ra words; do
        "${words[@]}" --help >/dev/null || fail "refused: ${words[*]}"
    done <offers
}

@test "zsh completes options, values and commands" {
    needs_program zsh
    needs_python
    mkdir functions && cp "$MANUAL/_cb" functions
    cat >typist <<'END'
zmodload zsh/zpty
zpty shell zsh -f -i
zpty -w shell 'fpath=($PWD/functions $fpath); autoload compinit; compinit -u -D; bindkey -e'
zpty -w shell 'cb_bcast cb_imb cb_report() { echo $0 $* >>typed }'
for line in $'cb_bcast --tou\tc\t' $'cb_imb -data_t\td\tUnib\t' $'cb_report comp\t--fo\tm\t' exit; zpty -w shell $line
zpty -r shell >/dev/null
END
    TERM=xterm capture zsh typist
    equal "$(paste -sd '|' typed)" \
        "cb_bcast --touch=cold|cb_imb -data_type double Uniband|cb_report compare --format=markdown"
}
