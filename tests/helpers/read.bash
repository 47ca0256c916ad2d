# Reading what a launch left behind.

JQ_FUNCTIONS='def median: sort | .[length / 2 | floor]; def mean: add / length; def words: map(tostring) | join(" ");'

# header KEY: the value in the "# cb:" lines.
header() {
    grep '^# cb:' out | grep -oE " $1=[^;]*" | cut -d= -f2- | paste -sd' '
}

# column N: that field of every row in the table, on one line.
column() {
    awk -v n="$1" '/^ *[0-9]/ { print $n }' out | paste -sd' '
}

sizes() {
    column 1
}

# doubling FIRST LAST
doubling() {
    local size
    for ((size = $1; size <= $2; size *= 2)); do echo "$size"; done | paste -sd' '
}

# calls [FILTER]: jq over the array of calls that the record shim saw, by rank and then in order.
calls() {
    jq -rcs "$JQ_FUNCTIONS ${1:-.}" calls/*.jsonl
}

# records TYPE [FILTER]: jq over the array of those records in results.json.
records() {
    jq -rcs "$JQ_FUNCTIONS map(select(.type == \"$1\")) | ${2:-.}" results.json
}

# csv FILE [FILTER]: jq over the array of lines, each an object by column name.
csv() {
    "$PYTHON" -S "$SOURCE_DIR/tests/parsers/csv_to_json.py" "$1" | jq -rcs "$JQ_FUNCTIONS ${2:-.}"
}

# The median over iterations of the time from the first rank's entry to the last's, in microseconds.
true_skew_us() {
    calls 'group_by(.index) | map(map(.entry_ns) | (max - min) / 1000) | median'
}
