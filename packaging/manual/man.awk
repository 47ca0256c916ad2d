# Writes NAME.1 for each program, and cb.1, which lists them, into the folder "out".

function roff(text) {
    gsub(/\\/, "\\e", text)
    gsub(/-/, "\\-", text)
    gsub(/'/, "\\(aq", text)
    gsub(/\^/, "\\(ha", text)
    return text ~ /^\./ ? "\\&" text : text
}

function put(line) {
    print line >page
    titled = line ~ /^\.S[HS] [^\n]*$/
}

function begin_page(name, summary) {
    page = out "/" name ".1"
    sub(/\.$/, "", summary)
    put(".TH " toupper(name) " 1 " date " \"cb " version "\" \"cb manual\"\n.ad l\n.nh")
    put(".SH NAME\n" name " \\- " roff(summary))
}

function end_page(others) {
    put(".SH SEE ALSO\n" others "The manual is in\n.IR @docdir@ .")
    close(page)
}

$1 != "verbatim" && verbatim { put(".fi\n.RE"); verbatim = 0 }

$1 == "program" {
    if (page)
        end_page(".BR cb (1).\n")
    begin_page($2, summary = $3)
    listing = listing ".TP\n.BR " $2 " (1)\n" roff($3) "\n"
}
$1 == "usage" && !command { put(".SH SYNOPSIS\n" roff($2) "\n.SH DESCRIPTION\n" roff(summary)) }
$1 == "usage" && command { put(roff($2)) }
$1 == "heading" { put(".SH " $2) }
$1 == "section" || $1 == "command" { put(".SS " roff($2)) }
$1 == "text" { put((titled ? "" : ".PP\n") roff($2)) }
$1 == "item" { put(".TP\n.B " roff($2) "\n" roff($3)) }
$1 == "verbatim" { put((verbatim++ ? "" : ".RS 4\n.nf\n") roff($2)) }

$1 == "operand" {
    put(".TP\n.I " roff($2) "\n" roff($4))
    gsub(/ /, ", ", $3)
    if ($3 != "")
        put(".br\nOne of: " roff($3))
}

$1 == "option" {
    value = $4 == "" ? "" : ($3 ~ /^--/ ? "=" : " ") "\\fI" roff($4) "\\fR"
    put(".TP\n" ($2 == "" ? "" : "\\fB" roff($2) "\\fR, ") "\\fB" roff($3) "\\fR" ($5 ? "[" value "]" : value))
    put(roff($7))
    if ($6 != "" && $4 !~ /\|/ && !index($7, substr($6, 1, 12)))
        put(".br\nTakes: " roff($6))
    if ($8 != "")
        put(".br\nVariable: " $8)
}

END {
    if (!page)
        exit
    if (verbatim)
        put(".fi\n.RE")
    end_page(".BR cb (1).\n")
    begin_page("cb", "comparable MPI benchmarks")
    put(".SH DESCRIPTION\ncb takes the options and prints the tables of the OSU Micro-Benchmarks and the Intel MPI")
    put("Benchmarks, but starts all ranks together on a job-wide clock, moves the root, sends fresh data and proves")
    put("which fabric carried it.\nSizes take K, M or G.")
    printf ".SH PROGRAMS\n%s", listing >page
    end_page("")
}
