# Assertions on measured times. A launch lasts milliseconds, so one busy moment of the machine can spoil it. These
# assertions therefore hold each row's median over five launches to its range. Every row must pass.

# observe NAME LOW HIGH VALUE...: notes one launch's values, one for each row, and the range that they belong in.
observe() {
    local value row=0
    (($# > 3)) || fail "the launch gave no $1" || return
    for value in "${@:4}"; do
        [[ $value =~ ^-?[0-9.]+(e[-+]?[0-9]+)?$ ]] || fail "expected a number for $1, found '$value'" || return
        echo "$1[$((row++))] $2 $3 $value"
    done >>observed
}

# observe_column N LOW HIGH: the same, for a column of the table.
observe_column() {
    # shellcheck disable=SC2046
    observe "column-$1" "$2" "$3" $(column "$1")
}

# in_the_median COMMAND...: the command launches a program and calls observe. It is run five times, or fewer if the
# launches that remain can no longer move any median out of its range.
in_the_median() {
    local launches
    rm -f observed
    for launches in 1 2 3 4 5; do
        "$@"
        ((launches < 3)) || ! awk -v remaining=$((5 - launches)) '
            { below[$1] += $4 < $2; above[$1] += $4 > $3; range[$1] = $2 " to " $3; values[$1] = values[$1] " " $4 }
            END {
                for (row in range)
                    if (below[row] + remaining > 2 || above[row] + remaining > 2)
                        wrong = wrong row ": expected a median of " range[row] ", found" values[row] "\n"
                printf "%s", wrong
                exit wrong != ""
            }' observed >medians || return 0
    done
    fail "$(<medians)"
}
