# shellcheck shell=sh
# start.sh PROGRAM FOLDER ARGUMENT...: runs start.py under the best Python. FOLDER is where PROGRAM was found.
# The first python3 on PATH is often a module or a virtual environment that lacks the system's libraries.

libraries=
[ "$1" != cb_report ] || libraries="numpy scipy matplotlib"
[ "$1" != cb_sweep ] || libraries=scipy

# Prints how many libraries are missing, then the interpreter itself: a version manager's wrapper is slow and edits PATH.
probe='
import importlib.util, sys
if sys.version_info >= (3, 11):
    print(sum(not importlib.util.find_spec(name) for name in sys.argv[1].split()), sys.executable)'

best=
fewest=9

# Succeeds if there is no need to look further.
consider() {
    found=$("$1" -P -c "$probe" "$libraries" 2>/dev/null </dev/null) || return
    case $found in [0-3]\ ?*) ;; *) return 1 ;; esac
    if [ "${found%% *}" -lt "$fewest" ]; then
        fewest=${found%% *}
        best=${found#* }
    fi
    [ "$fewest" = 0 ]
}

search() {
    rest=$PATH:/usr/bin:
    while [ -n "$rest" ]; do
        folder=${rest%%:*}
        rest=${rest#*:}
        for python in "$folder"/python3 "$folder"/python3.[1-9][0-9]; do
            [ -x "$python" ] && consider "$python" && return
        done
    done
}

if [ -n "${CB_PYTHON:-}" ]; then
    consider "$CB_PYTHON"
    problem="CB_PYTHON=$CB_PYTHON is not Python 3.11 or later"
else
    search
    problem="needs Python 3.11 or later; put it on PATH, or name it in CB_PYTHON"
fi
if [ -z "$best" ]; then
    echo "$1: $problem" >&2
    exit 1
fi
exec "$best" -P "${0%/*}/start.py" "$@"
