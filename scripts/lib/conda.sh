# shellcheck shell=bash
# MPI libraries from conda-forge.

# conda_prefix PACKAGE[=VERSION]: installs it once, outside the tree, and prints where. Or says why it cannot.
conda_prefix() {
    local prefix=${XDG_CACHE_HOME:-$HOME/.cache}/cb/${1/=/-}
    mkdir -p "${prefix%/*}"
    (
        flock 9
        [ ! -f "$prefix/complete" ] || exit 0
        command -v micromamba >/dev/null || { echo "needs micromamba, to install $1" >&2 && exit 1; }
        timeout 300 micromamba create -y -p "$prefix" --override-channels -c conda-forge "$1" >"$prefix.log" 2>&1 3>&- ||
            { echo "micromamba could not install $1: $(tail -n 1 "$prefix.log")" >&2 && exit 1; }
        touch "$prefix/complete"
    ) 9>"$prefix.lock" && echo "$prefix"
}
