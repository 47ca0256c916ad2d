#!/usr/bin/env bats
# make install-aliases and the module file.
# shellcheck disable=SC2154

load helpers/all
load helpers/install

# The same as "stage install-aliases", from a copy of the first such installation: making one takes seconds.
stage_aliases() {
    if [ ! -d "$BATS_FILE_TMPDIR/a root" ]; then
        stage install-aliases
        exited 0
        mv "a root" "$BATS_FILE_TMPDIR"
    fi
    cp -a "$BATS_FILE_TMPDIR/a root" .
    prefix="$PWD/a root/opt/cb"
}

@test "each of OSU's names is in bin and once in OSU's tree, and runs after a move" {
    stage_aliases
    tree=$prefix/libexec/osu-micro-benchmarks/mpi
    equal "$(find "$tree" -type l -printf '%f\n' | sort)" "$(find "$prefix/bin" -name 'osu_*' -printf '%f\n' | sort)"
    equal "$(find "$prefix" -xtype l)" ""
    for path in pt2pt/osu_{latency_mt,multi_lat} pt2pt/persistent/osu_bw_persistent one-sided/osu_get_acc_latency \
        collective/osu_{ibarrier,neighbor_alltoallw} congestion/osu_bw_fan_in startup/osu_hello; do
        equal "$(readlink -f "$tree/$path")" "$(readlink -f "$prefix/bin/cb_${path#*osu_}")"
    done
    equal "$(find "$prefix/bin" -name 'cb_*' -printf '%f\n' | grep -vE 'scan|imb|pingpong|uniband' |
        while read -r name; do [ -L "$prefix/bin/osu_${name#cb_}" ] || echo "$name"; done |
        grep -E 'lat|bw|all|cast|gather|scatter|reduce|barrier')" ""
    equal "$(find "$prefix" -name 'osu_*scan*' -o -name osu_check -o -name osu_pingpong)" ""
    mv "$prefix" moved
    launch 2 moved/libexec/osu-micro-benchmarks/mpi/pt2pt/osu_latency -m 1 -i 2
    drop_in cb_latency --sizes=1
}

@test "IMB-MPI1 and IMB-NBC run their own default sets" {
    stage_aliases
    PATH=$prefix/bin:$PATH
    launch 2 IMB-MPI1 -msgsize 8 -iter 2
    drop_in cb_imb --sizes=8 --names="${IMB_MPI1[*]}"
    launch 2 IMB-NBC -msgsize 8 -iter 2
    drop_in cb_imb --sizes=8 --names="${IMB_NBC[*]}"
}

@test "IMB's other programs have their names too" {
    stage_aliases
    for case in RMA=MPI-RMA RMA-GPU=MPI-RMA EXT=MPI-2 P2P=IMB-P2P MPI4=MPI-4; do
        alone "$prefix/bin/IMB-${case%=*}" -v
        contains out ", ${case#*=} part$"
    done
}

@test "GPCNeT's programs have their names" {
    stage_aliases
    for name in network_test network_load_test; do
        alone "$prefix/bin/$name" --version
        contains out "^cb_$name "
    done
}

@test "it can be repeated, and make uninstall leaves nothing" {
    stage_aliases
    for target in install-aliases uninstall; do
        stage "$target"
        exited 0
    done
    equal "$(find "$prefix" ! -type d)" ""
    [ ! -e "$prefix/libexec/osu-micro-benchmarks" ]
}

@test "a file or link that is not cb's is neither replaced nor removed" {
    bin="a root/opt/cb/bin"
    mkdir -p "$bin"
    echo theirs >"$bin/osu_bw"
    ln -s elsewhere "$bin/IMB-MPI1"
    stage install-aliases
    exited 2
    contains err 'kept .*/osu_bw,'
    contains err 'kept .*/IMB-MPI1,'
    [ -x "$bin/osu_latency" ]
    stage uninstall
    exited 0
    equal "$(<"$bin/osu_bw") $(readlink "$bin/IMB-MPI1") $(find "$prefix" ! -type d | wc -l)" "theirs elsewhere 2"
}

@test "the module file puts the installed bin on PATH" {
    stage install
    exited 0
    equal "$(find "$prefix/bin" -type l)" ""
    module=$(echo "$prefix"/share/modulefiles/cb/*)
    equal "$(head -n 1 "$module")" '#%Module1.0'
    needs_program tclsh
    # shellcheck disable=SC2016
    { echo 'proc unknown args { puts $args }' && cat "$module"; } >module.tcl
    capture tclsh module.tcl
    succeeded
    contains out '^prepend-path PATH /opt/cb/bin$'
    contains out '^setenv OSU_MPI_DIR /opt/cb/libexec/osu-micro-benchmarks/mpi$'
}
