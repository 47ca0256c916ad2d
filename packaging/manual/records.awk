# What man.awk, bash.awk and zsh.awk share. They read records of tab-separated fields:
#
#   program NAME SUMMARY          what follows describes this program,
#   command NAME HELP             or this command of it
#   option LETTER NAME VALUE OPTIONAL TAKES HELP VARIABLE
#   operand VALUE WORDS HELP
#   usage, heading, section, text and verbatim TEXT; item TERM TEXT
#
# Only the programs listed in the variable "programs" are read.

BEGIN { FS = "\t" }

$1 == "program" { program = $2; command = "" }
$1 == "command" { command = $2 }
!index(" " programs " ", " " program " ") { next }

function is_path(value) {
    return value ~ /^(PATH|FILE|DIR|FOLDER|PREFIX|SIDE)/
}

# The literal words in an option's VALUE or TAKES, separated by spaces. "window:US" gives "window:".
function choices(value, takes,    items, count, i, found) {
    sub(/^a list of /, "", takes)
    sub(/^a [^,]*/, "", takes)
    count = value ~ /\|/ ? split(value, items, "|") : split(takes, items, /,? or |,? and |, /)
    for (i = 1; i <= count; i++) {
        sub(/:[A-Z].*/, ":", items[i])
        if (items[i] ~ /^([a-z][-a-z0-9_]*:?|[01])$/)
            found = found (found == "" ? "" : " ") items[i]
    }
    return found
}
