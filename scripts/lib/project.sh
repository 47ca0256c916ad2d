# shellcheck shell=bash
# What the scripts share: finding and installing packages, and building.

source_dir=$(cd "$(dirname "${BASH_SOURCE[0]}")/../.." && pwd)
PATH=$PATH:/usr/sbin:/sbin

# Automake cannot build elsewhere while the source tree is configured.
if [ -f "$source_dir/config.status" ]; then
    build_dir=$source_dir
else
    build_dir=$(realpath -m "${BUILD_DIR:-$source_dir/build}")
fi

die() {
    echo "${0##*/}: $*" >&2
    exit 1
}

# Debian's packages serve its own Python, which need not be the first on PATH.
system_python=/usr/bin/python3
[ -f /etc/debian_version ] || system_python=python3

has_module() {
    "$system_python" -c 'import importlib.util, sys; sys.exit(not importlib.util.find_spec(sys.argv[1]))' "$1"
}

has_clang_sanitizers() {
    compgen -G "$(clang -print-runtime-dir)/libclang_rt.asan*"
}

# needs GROUP: a line for each need, with its Debian package and a command that shows it is met.
needs() {
    case $1 in
        build)
            echo "gcc             command -v cc"
            echo "libc6-dev       cc -E -include stdio.h -x c /dev/null"
            echo "make            command -v make"
            echo "autoconf        command -v autoreconf"
            echo "automake        command -v automake"
            echo "libopenmpi-dev  mpicc -E -include mpi.h -x c /dev/null"
            echo "openmpi-bin     command -v mpirun"
            ;;
        layers)
            echo "pkg-config      command -v pkg-config"
            echo "libfabric-dev   pkg-config --exists libfabric"
            echo "libucx-dev      pkg-config --exists ucx"
            ;;
        test)
            echo "bats            command -v bats"
            echo "jq              command -v jq"
            echo "python3         command -v python3"
            echo "tcl             command -v tclsh"
            echo "binutils        command -v readelf"
            echo "git             command -v git"
            echo "locales         test -f /usr/share/i18n/locales/de_DE"
            echo "mandoc          command -v mandoc"
            echo "zsh             command -v zsh"
            ;;
        analysis)
            echo "python3-numpy       has_module numpy"
            echo "python3-scipy       has_module scipy"
            echo "python3-matplotlib  has_module matplotlib"
            echo "python3-pytest      has_module pytest"
            echo "python3-pandas      has_module pandas"
            echo "prometheus          command -v promtool"
            ;;
        simulator)
            echo "libsimgrid-dev  command -v smpicc"
            echo "g++             command -v c++"
            ;;
        cluster)
            echo "iproute2        command -v ip"
            echo "munge           command -v munged"
            echo "slurm-wlm       command -v slurmctld"
            echo "mpich           command -v mpirun.mpich"
            echo "libmpich-dev    mpicc.mpich -E -include mpi.h -x c /dev/null"
            ;;
        rdma)
            echo "qemu-system-x86    command -v qemu-system-x86_64"
            echo "kmod               command -v depmod"
            echo "iproute2           command -v rdma"
            echo "ibverbs-providers  test -f /etc/libibverbs.d/rxe.driver"
            ;;
        release)
            echo "clang                  command -v clang"
            echo "lld                    command -v ld.lld"
            echo "libclang-rt-dev        has_clang_sanitizers"
            echo "libc6-dev-arm64-cross  test -f /usr/aarch64-linux-gnu/include/stdio.h"
            ;;
        lint)
            echo "clang-format    command -v clang-format"
            echo "clang-tidy      command -v clang-tidy"
            echo "shellcheck      command -v shellcheck"
            echo "flake8          flake8 --version"
            echo "mypy            has_module mypy"
            echo "python3-numpy   has_module numpy"
            ;;
    esac
}

# missing_packages GROUP...
missing_packages() {
    local group need
    for group; do
        needs "$group" | while read -ra need; do
            "${need[@]:1}" </dev/null >/dev/null 2>&1 || echo "${need[0]}"
        done
    done
}

# Runs as root. Debian starts a package's daemons unless policy-rc.d forbids it, and the tests start their own.
apt_install() {
    local policy=/usr/sbin/policy-rc.d
    if [ ! -e $policy ]; then
        trap 'rm -f /usr/sbin/policy-rc.d' EXIT
        printf '#!/bin/sh\nexit 101\n' >$policy
        chmod +x $policy
    fi
    export DEBIAN_FRONTEND=noninteractive
    # One unreachable source need not stop the installation.
    apt-get -qq update || true
    apt-get -qq -y --no-install-recommends install "$@"
}

# install_packages GROUP...: fails, with a list, if something is missing and cannot be installed.
install_packages() {
    local missing sudo=()
    mapfile -t missing < <(missing_packages "$@")
    ((${#missing[@]})) || return 0
    [ "$(id -u)" = 0 ] || sudo=(sudo)
    if ! command -v apt-get >/dev/null || ! command -v "${sudo[0]:-true}" >/dev/null; then
        echo "${0##*/}: please install what Debian calls: ${missing[*]}" >&2
        return 1
    fi
    echo "Installing ${missing[*]}"
    "${sudo[@]}" bash -c "$(declare -f apt_install); apt_install \"\$@\"" bash "${missing[@]}" </dev/null
}

# Configures when there is no Makefile, or when CC or CFLAGS is set to something new.
configure_build() {
    local name stale=
    [ -f "$build_dir/Makefile" ] || stale=yes
    for name in CC CFLAGS; do
        [ -z "${!name:-}" ] || grep -qsxF "$name = ${!name}" "$build_dir/Makefile" || stale=yes
    done
    if [ ! -x "$source_dir/configure" ] || [ ! -f "$source_dir/Makefile.in" ]; then
        (cd "$source_dir" && autoreconf -i) || return
    fi
    [ -n "$stale" ] || return 0
    mkdir -p "$build_dir"
    (cd "$build_dir" && "$source_dir/configure" --quiet && make -s clean >/dev/null)
}

# build TARGET...
build() {
    echo "Building in $build_dir"
    configure_build && make -s -C "$build_dir" -j "$(nproc)" "$@" >/dev/null
}
