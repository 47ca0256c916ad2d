# Prints the function _cb_table, which completion.bash reads.

function end_scope() {
    if (scope == "")
        return
    # Many programs take the same options.
    if (rows in scopes) {
        scopes[rows] = scopes[rows] " | " scope
    } else {
        scopes[rows] = scope
        order[++count] = rows
    }
    scope = ""
}

$1 == "program" || $1 == "command" {
    if ($1 == "command")
        commands[program] = commands[program] " " $2
    end_scope()
    scope = program (command ? "/" command : "")
    rows = ""
}
$1 == "program" { names = names " " program }

$1 == "operand" { rows = rows "operand " (is_path($2) ? "path" : "word " $3) "\n" }

$1 == "option" {
    kind = $4 == "" ? "flag" : $5 ? "optional" : is_path($4) ? "path" : "word"
    if ($2 != "")
        rows = rows $2 " " kind " " choices($4, $6) "\n"
    rows = rows $3 " " kind " " choices($4, $6) "\n"
}

END {
    end_scope()
    print "\n_cb_table() {\n    case $1 in"
    for (program in commands)
        print "        " program "/) echo '" substr(commands[program], 2) "' ;;"
    for (i = 1; i <= count; i++)
        print "        " scopes[order[i]] ") echo '" order[i] "' ;;"
    print "    esac\n}"
    if (names != "")
        print "\ncomplete -F _cb" names
}
