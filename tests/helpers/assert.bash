# Assertions. Use these rather than "! command", which never fails a Bats test.

fail() {
    echo "$*" >&2
    return 1
}

# equal ACTUAL EXPECTED
equal() {
    [ "$1" = "$2" ] || fail "expected '$2', found '$1'"
}

# between LOW VALUE HIGH
between() {
    [[ $2 =~ ^-?[0-9.]+(e[-+]?[0-9]+)?$ ]] || fail "expected a number, found '$2'" || return
    awk "BEGIN { exit !($1 <= $2 && $2 <= $3) }" || fail "expected $1 to $3, found $2"
}

# contains FILE PATTERN
contains() {
    grep -qE -- "$2" "$1" || fail "$1 has no line that matches '$2'"
}

# lacks FILE PATTERN
lacks() {
    [ -f "$1" ] || fail "there is no file $1" || return
    ! grep -E -- "$2" "$1" >&2 || fail "$1 has a line that matches '$2'"
}

# shellcheck disable=SC2154
exited() {
    [ "$status" = "$1" ] || fail "expected status $1, found $status"
}

succeeded() {
    exited 0 && lacks err .
}

# failed STATUS PATTERN: one message in all, which matches. The launcher adds text of its own.
failed() {
    exited "$1" || return
    grep -E '^(cb_[a-z0-9_]+|osu_[a-z_]+|IMB-[A-Z1]+): ' err >message || fail "there is no message" || return
    equal "$(wc -l <message) message" "1 message" && contains message "$2"
}

no_table() {
    lacks out '^ *[0-9]|# Size|#bytes'
}

# refused PATTERN
refused() {
    failed 1 "$1" && no_table
}

# refuses PATTERN PROGRAM ARGUMENT...: for errors that need no MPI job to be found.
refuses() {
    alone "${@:2}"
    refused "$1"
}

# drop_in PROGRAM PARSER_OPTION...: the launch succeeded, and its output passes the strict parser.
drop_in() {
    exited 0 && parse_strictly "$@"
}

parse_strictly() {
    local parser=osu
    case $1 in cb_pingpong | cb_uniband | cb_imb) parser=imb ;; esac
    "$PYTHON" -S "$SOURCE_DIR/tests/parsers/$parser.py" "${1#cb_}" out err "${@:2}" >parsed
}

# holds ITEMS FILTER: the jq filter is true of each item, and there are some. ITEMS is a JSON array.
holds() {
    local wrong
    wrong=$(jq -c "if length == 0 then \"no items\" else first(.[] | select(($2) | not)) end" <<<"${1:-[]}") || return
    [ -z "$wrong" ] || fail "not true that $2: $wrong"
}
