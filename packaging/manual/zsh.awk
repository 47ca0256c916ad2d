# Prints the completion function for zsh.

function quoted(text) {
    gsub(/\[|\]|:/, "\\\\&", text)
    gsub(/'/, "'\\''", text)
    return text
}

function action(value, words) {
    return ":" quoted(value) ":" (is_path(value) ? "_files" : words == "" ? " " : "(" quoted(words) ")")
}

function add(spec) {
    specs[scope] = specs[scope] " \\\n        '" spec "'"
}

$1 == "program" { names = names " " program }
$1 == "command" { commands[program] = commands[program] " " $2 }
$1 == "program" || $1 == "command" { order[++count] = scope = program (command ? "/" command : "") }
$1 == "operand" { add(($2 ~ /^(KIND|FILE)/ ? "" : "*") action($2, $3)) }

$1 == "option" {
    rest = "[" quoted($7) "]" ($4 == "" ? "" : ($5 ? ":" : "") action($4, choices($4, $6)))
    if ($2 != "")
        add("*" $2 ($5 ? "-" : "") rest)
    add("*" $3 ($4 == "" || $3 !~ /^--/ ? "" : $5 ? "=-" : "=") rest)
}

END {
    print "#compdef" names "\n\nlocal scope=$service"
    for (program in commands) {
        print "if [[ $service == " program " ]] && ((CURRENT > 2)); then"
        print "    scope+=/$words[2]; shift words; ((CURRENT--))\nfi"
        scope = program
        add(action("COMMAND", substr(commands[program], 2)))
    }
    print "case $scope in"
    for (i = 1; i <= count; i++)
        print "    " order[i] ") _arguments" specs[order[i]] " ;;"
    print "esac"
}
