# Checks the warnings in a launch's files "out" and "err" against evidence.
#
# Most tests demand an empty stderr. But tests share their cores, so cb often has good reason to warn of noise, and a
# launcher may have warnings of its own. Ignoring all such lines would let a false warning pass. So a line is moved to
# the file "excused" only if the launcher wrote it, or if the evidence confirms what cb says:
#
#   - "witnessed" has the kernel's account of each rank (see tests/shims/witness.c);
#   - the variable "results" names the launch's result file, if it wrote one;
#   - the variable "quotas" lists this machine's CPU quotas, in cores.
#
# For example, "other work took 40% of the time of rank (1)" comes from watching for 100 ms, so rank 1 must have lost
# 40 ms. If the kernel says 2 ms, the warning is false, and the exit status is 1. If the ranks left no account, as in the
# simulator, the warning stays where it is. With keep=1 cb's warnings are checked, but none is moved.

BEGIN {
    read_witnesses()
    read_results()
    sift("out")
    sift("err")
    exit false_warnings > 0
}

function read_witnesses(    began, ended) {
    while ((getline < "witnessed") > 0) {
        if ($1 == "began") {
            is_rank[$2] = ++began
        } else {
            ended++
            preemptions += $3
            if ($3 > 0 && $4 > lost_us[$2]) lost_us[$2] = $4
        }
    }
    all_ranks_reported = began > 0 && ended == began
}

# The number that follows a pattern in a text, or 0.
function number_after(text, pattern) {
    return match(text, pattern) ? substr(text, RSTART + RLENGTH) + 0 : 0
}

# Counts the rows that deserve each warning by the rules in common/report/warnings.c.
function read_results(    iterations, interrupted, field) {
    while (results != "" && (getline < results) > 0) {
        if (!/"type": *"row"/) continue
        rows++
        iterations = number_after($0, "\"iterations\":")
        interrupted = number_after($0, "\"interrupted_rounds\":")
        field = /"arrival": *"/ ? "after_last_entry_ci95_pct" : "ci95_pct"
        deserving["uncertain"] += number_after($0, "\"" field "\":") > 50
        deserving["excluded"] += interrupted > 0.05 * iterations
        deserving["mostly_interrupted"] += interrupted > 0.5 * iterations
    }
}

function reject(line, reason) {
    print "a false warning: " reason ": " line > "/dev/stderr"
    false_warnings++
    return 0
}

# The same, for a reason that holds only if every rank gave its account.
function reject_by_witness(line, reason) {
    return all_ranks_reported ? reject(line, reason) : 0
}

# Whether every percentage in a list such as "bcast:8B(+-73%),bcast:16B(+-51%)" reaches the minimum.
function all_reach(list, minimum) {
    for (; match(list, /[0-9.]+%/); list = substr(list, RSTART + RLENGTH))
        if (substr(list, RSTART) + 0 < minimum) return 0
    return 1
}

# Checks one part of the line on stderr, such as " rows_excluded=1; excluded=bcast:8B(25%);".
function confirms_rows(line, kind, minimum_pct, needs_preemption,    count) {
    if (!match(line, " rows_" kind "=[0-9]+; [^;]*;")) return 1
    if (!all_reach(substr(line, RSTART, RLENGTH), minimum_pct)) return reject(line, "a row is below " minimum_pct "%")
    count = number_after(line, " rows_" kind "=")
    if (rows && count > deserving[kind]) return reject(line, "the result file has " deserving[kind] + 0 " such rows")
    if (needs_preemption && count > preemptions)
        return reject_by_witness(line, "the ranks were preempted " preemptions + 0 " times")
    return 1
}

function confirms_contention(line,    rank) {
    rank = number_after(line, "of rank \\(")
    # 1% of the watch is 1,000 us. A tenth less allows for the two clocks being read at different moments.
    if (lost_us[rank] >= 900 * number_after(line, "other work took ")) return 1
    return reject_by_witness(line, "rank " rank " lost " lost_us[rank] + 0 " us")
}

function confirms_quota(line,    cores, i, claimed) {
    claimed = number_after(line, "control group has \\(")
    for (i = split(quotas, cores); i > 0; i--)
        if (cores[i] > 0.99 * claimed && cores[i] < 1.01 * claimed) return 1
    return reject(line, "no control group has that quota")
}

# What is left of a line without the warnings that are confirmed.
function unconfirmed_part(line) {
    if (line ~ /other work took [0-9]+% of the time of rank/) return confirms_contention(line) ? "" : line
    if (line ~ /CPU quota throttles/) return confirms_quota(line) ? "" : line
    if (line !~ / rows_[a-z_]+=/) return line
    if (!confirms_rows(line, "uncertain", 50, 0) || !confirms_rows(line, "excluded", 5, 1) ||
        !confirms_rows(line, "mostly_interrupted", 0, 1))
        return line
    gsub(/ rows_(uncertain|excluded|mostly_interrupted)=[0-9]+; [^;]*;/, "", line)
    # Ranks that lose their cores to other tests cannot keep a synchronised start.
    if (ENVIRON["SIDE_BY_SIDE"] != "" && preemptions > 0) sub(/ rows_with_dissemination_start=[0-9]+;/, "", line)
    return line ~ / rows_/ ? line : ""
}

# Open MPI marks a line with "[HOST:PID]". A line that a rank's MPI library wrote is not the launcher's.
function is_from_launcher(line) {
    if (line ~ /^\[[^]: ]+:[0-9]+\] /) return !(number_after(line, ":") in is_rank)
    return line ~ /^srun: ([Ww]arning|[Jj]ob [0-9]+ |Requested partition|Required node|Nodes .* ready)/
}

function sift(file,    lines, count, i, rest, text, changed, in_box) {
    while ((getline rest < file) > 0) lines[++count] = rest
    close(file)
    for (i = 1; i <= count; i++) {
        rest = lines[i] ~ /^# cb: warning=/ ? unconfirmed_part(lines[i]) : lines[i]
        if (keep) rest = lines[i]
        # Open MPI puts its longer warnings between two lines of dashes.
        if (file == "err" && (in_box || (lines[i] ~ /^-----+$/ && lines[i + 1] ~ /^WARNING/))) {
            if (lines[i] ~ /^-----+$/) in_box = !in_box
        } else if (file == "err" && is_from_launcher(lines[i])) {
        } else if (rest == lines[i]) {
            text = text rest "\n"
            continue
        } else if (rest != "") {
            text = text rest "\n"
        }
        print lines[i] > "excused"
        changed = 1
    }
    if (changed) printf "%s", text > file
}
