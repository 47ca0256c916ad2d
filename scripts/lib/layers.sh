# shellcheck shell=bash
# Checks who includes whom. docs/developing.md has the order.

layers=(base stats . ranks gpu fabric layers memory cli clock measure plan probe report run)

# Prints "FROM TO" for each include between modules. A module is a .c file and its header.
includes() {
    grep -rE --include='*.[ch]' '^#include "' common pt2pt collective suite |
        sed -E 's/\.[ch]:#include "/ /; s/\.h".*//' | awk '$1 != $2'
}

check_layers() {
    includes | tsort >/dev/null || return
    includes | awk -v order="${layers[*]}" '
        function level(module, parts) {
            if (module == "common/main" || module ~ /^suite/) return 200
            if (module !~ /^common/) return 100
            return place[split(module, parts, "/") == 2 ? "." : parts[2]]
        }
        BEGIN { for (i = split(order, names); i > 0; i--) place[names[i]] = i }
        level($1) < level($2) { print $1 " must not include " $2; wrong = 1 }
        END { exit wrong }'
}
