#!/usr/bin/env bats
# cb_sweep with real launchers, and how it and cb_report are installed. tests/python has the finer cases.

load helpers/all

QUICK=(--sizes=8 -i 10 --start=barrier)

# A Python that sees the standard library alone.
bare_python() {
    "$PYTHON" -c 'import tomllib, venv; venv.create("bare", symlinks=True)' 2>/dev/null ||
        without "needs Python 3.11 with venv"
}

# found FILTER FOLDER: the distinct values in its result files.
found() {
    jq -rs "map($1 // empty) | unique | join(\" \")" "$2"/*.jsonl
}

@test "HAN against tuned on the cluster yields the page" {
    needs_analysis
    LIMIT=120 on_cluster slurm cb_sweep -o han --preset han --launcher 'srun --mpi=pmix -N2' -n 4 -b bcast -l 1 \
        --mappings core -- "${QUICK[@]}"
    exited 0
    for side in tuned han; do
        equal "$(ls han/$side)" bcast-n4-core-001.jsonl
        equal "$(found .component han/$side) $(found .labels.config han/$side)" "$side $side"
        equal "$(found '.binding[]?.node' han/$side)" "0 1"
    done
    contains out "^Page: $PWD/han/report.html$"
    contains han/report.html tuned
    contains err '^\[1/2\] .* left$'
}

@test "three stacks run over TCP between the same nodes" {
    needs_python
    LIMIT=120 on_cluster slurm cb_sweep -o stacks --preset tcp-stacks --launcher 'srun --mpi=pmix -N2' -b latency -l 1 \
        --no-report -- "${QUICK[@]}"
    exited 0
    for side in ob1:ob1 libfabric:cm ucx:ucx; do
        contains "stacks/logs/${side%:*}/latency-n2-node-001.log" "pml=${side#*:};"
        contains "stacks/logs/${side%:*}/latency-n2-node-001.log" 'path=tcp\(measured\)'
    done
}

@test "Open MPI runs each algorithm that a sweep labels" {
    needs_python
    locally cb_sweep -o sweep --preset algorithms -b scan -n 2 -l 1 --no-report -- "${QUICK[@]}"
    exited 0
    equal "$(found .labels.algorithm sweep/default)/$(found .algorithm sweep/default)" 0/
    equal "$(found .labels.algorithm sweep/scan-1-linear)" 1
    contains sweep/logs/scan-1-linear/scan-n2-001.log 'algorithm=(1|linear)\('
    lacks sweep/logs/default/scan-n2-001.log 'no effect'
}

@test "a launch that hangs or fails is recorded, and the rest go on" {
    needs_python
    locally cb_sweep -o sweep -b bcast -n 2 -l 1 --no-report --config good --config wrong --arguments=--expect=efa \
        --config stuck --env "LD_PRELOAD=$BUILD_DIR/tests/shims/hang.so" --env SHIM_HANG_CALLS=MPI_Bcast \
        --arguments=--timeout=1 -- "${QUICK[@]}"
    exited 1
    equal "$(echo sweep/*/*.jsonl)" sweep/good/bcast-n2-001.jsonl
    equal "$(jq -rs 'sort_by(.case) | map(.outcome) | join(" ")' sweep/journal)" "ok hung failed"
    contains err '^wrong/bcast-n2 lacks 1 of 1: status 2: cb_bcast: expected efa'
}

@test "without the libraries a sweep still runs, and cb_report says what to install" {
    bare_python
    export CB_PYTHON=$PWD/bare/bin/python3
    locally cb_sweep -o sweep -b bcast -n 2 -l 1 -- "${QUICK[@]}"
    exited 0
    contains err 'to make it later, run: cb_report html '
    capture cb_report html sweep/default -o page.html
    failed 1 'python3-(numpy|scipy|matplotlib)'
    lacks err Traceback
    CB_PYTHON=false capture cb_sweep --help
    failed 1 'not Python 3.11'
}

@test "installed, both programs work wherever the tree is moved, and pass over a Python without the libraries" {
    needs_analysis
    bare_python
    capture make -C "$BUILD_DIR" install-exec-local install-data-hook DESTDIR="$PWD/root" prefix=/opt/cb
    exited 0
    mv root/opt/cb "moved here"
    ln -s "moved here/bin/cb_report" link
    lacks "moved here/bin/cb_report" "$SOURCE_DIR/scripts"
    printf '# OSU MPI Latency Test v7.5\n# Size Latency (us)\n8 %s\n' 2.0 >a.txt
    printf '# OSU MPI Latency Test v7.5\n# Size Latency (us)\n8 %s\n' 1.0 >b.txt
    capture env -u PYTHONDONTWRITEBYTECODE -u CB_PYTHON PATH="$PWD/bare/bin:$PATH" ./link compare a.txt b.txt
    exited 0
    contains out '50(\.0)?%'
    capture "moved here/bin/cb_sweep" -o sweep -b bcast -l 1 --dry-run
    exited 0
    contains out "$BUILD_DIR/cb_bcast"
    mv "moved here" root/opt/cb
    capture make -C "$BUILD_DIR" uninstall DESTDIR="$PWD/root" prefix=/opt/cb
    exited 0
    equal "$(find root -type f)" ""
}
