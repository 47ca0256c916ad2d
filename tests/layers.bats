#!/usr/bin/env bats
# --layer: the point-to-point benchmarks on libfabric and UCX directly, and cb_check's use of them.

load helpers/all
load helpers/data-network

FEW=(-i 2 -x 1)
EVERY_SIZE=--sizes=0,$(doubling 1 4194304 | tr " " ,)

# passes_every_size LAYER PATH
passes_every_size() {
    exited 0
    equal "$(header layer) $(header path)" "$1 $2(measured)"
    equal "$(sizes)" "0 $(doubling 1 4194304)"
    equal "$(grep -c 'Pass$' out)" 24
}

@test "both layers pass -c from 0 bytes to 4 MiB on shared memory, and MPI carries none of the messages" {
    needs_layers
    shim record CALLS=all
    for layer in ofi ucx; do
        launch 2 cb_latency --layer=$layer -c "$EVERY_SIZE" "${FEW[@]}"
        passes_every_size $layer shm
        equal "$(cat calls/* | wc -l)" 0
        launch 2 cb_bibw --layer=$layer -c "$EVERY_SIZE" -W 4 "${FEW[@]}"
        passes_every_size $layer shm
    done
    launch 2 cb_latency -m 8:8 "${FEW[@]}"
    between 6 "$(cat calls/* | wc -l)" 100
}

@test "so they do on TCP under srun, on the interface that MPI uses" {
    needs_layers
    needs_cluster
    for layer in ofi ucx; do
        DATA_RATES=10gbit capture "$CLUSTER/run" slurm "$CLUSTER/data-network" env -u UCX_NET_DEVICES -u UCX_TLS \
            srun --mpi=pmix -N2 cb_bw --layer=$layer -c "$EVERY_SIZE" -W 4 "${FEW[@]}" --expect=tcp --json=$layer.json
        passes_every_size $layer tcp
        equal "$(jq -r 'select(.type == "row") | .layer + " " + .layer_device' $layer.json | uniq)" "$layer eth1"
    done
}

@test "several pairs, changing partners and every kind of start work on a raw layer" {
    needs_layers
    launch 6 cb_uniband --layer=ofi:tcp -c --sizes=0,100000 -iter 2 --json=results.json
    exited 0
    equal "$(records row 'map("\(.ranks):\(.validation)") | unique | words')" "2:Pass 4:Pass 6:Pass"
    for start in barrier dissemination none; do
        launch 4 cb_mbw_mr --layer=ucx --start=$start -c --sizes=8,100000 "${FEW[@]}"
        exited 0
    done
    launch 2 cb_pingpong --layer=ofi --classic -msglog 2 -iter 5
    exited 0
    equal "$(sizes)" "0 1 2 4"
}

@test "a bit that libfabric or UCX flips is caught" {
    needs_layers
    for layer in ofi:tcp ucx:tcp; do
        no_shims
        shim flip_tcp
        launch 2 UCX_TLS=tcp cb_latency --layer=$layer -c --sizes=8,5000 "${FEW[@]}"
        exited 1
        equal "$(column 3)" "Pass Fail"
    done
    launch 2 cb_latency --layer=mpi,ofi:tcp -c --sizes=5000 "${FEW[@]}"
    failed 1 'with ofi:tcp: .*wrong'
    lacks out 'MPI is'
}

@test "a raw layer takes MPI's provider and version of the interface, and leaves MPI's names alone" {
    needs_layers
    launch 2 OMPI_MCA_pml=cm OMPI_MCA_mtl=ofi OMPI_MCA_mtl_ofi_provider_include=tcp FI_TCP_IFACE=lo \
        cb_latency --layer=mpi,ofi,ofi:shm --sizes=8 "${FEW[@]}" --json=results.json
    exited 0
    equal "$(records run '.[0].layers | map(.transport, .path) | words')" \
        "tcp/ofi_rxm tcp(measured) tcp/ofi_rxm tcp(measured) shm shm(measured)"
    holds "$(records run '.[0].layers[1:2]')" '.version | test("^[0-9.]+\\(api-1\\.[0-9]+\\)$")'
    equal "$(records layer_conclusion '.[1].cause')" path
    contains out 'compares two paths'
}

@test "with a delay in MPI's calls, the conclusion blames MPI" {
    needs_layers
    needs_two_cores
    shim delay CALLS=MPI_Send US=200
    launch 2 cb_latency --layer=ucx,mpi --sizes=8,4K -i 20 --json=results.json --csv=results.csv
    exited 0
    contains out '^# Size +mpi \(us\) +ucx \(us\) +mpi/ucx'
    contains out '^# At 8 bytes, MPI adds [12][0-9]{2}\.[0-9]+ us'
    equal "$(records layer_conclusion '.[0].cause')" mpi
    holds "$(records row 'map(select(.layer == "ucx"))')" '.time_us < 50 and .time_ratio_low > 4 and .time_ratio_low <= .time_ratio'
    equal "$(csv results.csv 'map(.layer) | words')" "mpi ucx mpi ucx"
}

@test "with a throttled link, the conclusion blames the fabric" {
    needs_layers
    needs_quiet
    CLUSTER_RATES="- 200mbit" on_slurm -N2 cb_bw --layer=mpi,ofi --sizes=8,256K -W 2 -i 2 -x 0 --json=results.json
    exited 0
    equal "$(records layer_conclusion '.[0].cause')" fabric
    holds "$(records row 'map(select(.bytes > 8))')" '.mb_per_s > 15 and .mb_per_s < 28'
}

@test "a layer on another interface than MPI's gets no conclusion about MPI" {
    needs_layers
    needs_cluster
    DATA_RATES=10gbit capture "$CLUSTER/run" slurm "$CLUSTER/data-network" srun --mpi=pmix -N2 \
        cb_latency --layer=mpi,ofi:tcp@eth0,ofi --sizes=8 "${FEW[@]}" --json=results.json
    exited 0
    equal "$(records run '.[0].layers | map(.device) | words')" "eth1 eth0 eth1"
    equal "$(records layer_conclusion 'map(.cause == "path") | words')" "true false"
}

@test "cb_report plots the layers together, and never pools them" {
    needs_layers
    needs_analysis
    mkdir all
    launch 2 cb_latency --layer=mpi,ofi:tcp --sizes=8,16 "${FEW[@]}" --json=all/both.json
    launch 2 cb_latency --sizes=8,16 "${FEW[@]}" --policy=fixed --json=all/mpi.json
    launch 2 cb_latency --layer=ucx --sizes=8,16 "${FEW[@]}"
    cp out all/ucx.log
    capture cb_report summary all --format=csv
    exited 0
    equal "$(csv out 'map(select(.bytes == 8) | "\(.layer // "")=\(.launches)") | words')" "=2 ofi:tcp=1 ucx=1"
    capture cb_report export all/both.json
    equal "$(csv out 'map(select(.bytes == 8) | "\(.layer // "")=\(.path)") | words')" "=shm ofi:tcp=tcp"
    capture cb_report plot size all/both.json -o layers.svg
    exited 0
    for name in 'by layer' 'mpi \(1 launch' 'ofi:tcp \(1 launch'; do contains layers.svg "$name"; done
}

@test "what a layer cannot do gets one clear error" {
    needs_layers
    for value in verbs ofi: ofi@ mpi:tcp ofi,,ucx 'ofi:t cp'; do refuses 'layer' cb_latency "--layer=$value"; done
    refuses 'ofi is named twice' cb_latency --layer=ofi,OFI
    refuses 'layer' cb_bcast --layer=ofi
    for case in 'ofi:nothing|no provider nothing' 'ofi:tcp@none9|has no device none9' 'ucx:nothing|ucp_init failed' \
        'ofi --like=osu-7.4|cannot be combined with --like' 'ofi -D cont|derived' 'mpi,ofi --stats|--stats' \
        'ofi -W 100000|smaller window'; do
        # shellcheck disable=SC2086
        launch 2 UCX_LOG_LEVEL=fatal cb_bibw -m 8:8 --layer=${case%|*}
        failed 1 "${case#*|}"
        equal "$(sizes)" ""
    done
    # shellcheck disable=SC2016
    launch 2 bash -c '[ "$OMPI_COMM_WORLD_RANK" = 0 ] || export FI_PROVIDER=udp; exec cb_latency --layer=ofi:tcp'
    failed 1 'no provider tcp.* under FI_PROVIDER=udp'
    launch 2 cb_latency --layer=ofi:tcp --expect=shm -m 8:8
    failed 2 'expected shm.* but TCP carried the data'
    cp "$SOURCE_DIR/tests/released/schema-1/osu.csv" old.csv
    launch 2 cb_latency --layer=ofi --csv=old.csv
    failed 1 'has no layer column'
}

@test "a peer that only MPI can reach gives an error, and no hang" {
    needs_layers
    needs_cluster
    for layer in ofi:tcp@eth1 ucx:tcp@eth1; do
        # shellcheck disable=SC2016
        LIMIT=30 capture "$CLUSTER/run" slurm "$CLUSTER/data-network" bash -c 'ip link set data2 nomaster &&
            OMPI_MCA_btl_tcp_if_include=eth0 UCX_LOG_LEVEL=fatal exec srun --mpi=pmix -N2 cb_latency --layer=$0 --timeout=6' $layer
        failed 1 "^cb_latency: --layer=$layer: "
    done
}

@test "the programs need neither library to start, and say so if one that is asked for is missing" {
    needs_layers
    readelf -d "$BUILD_DIR/cb_latency" >dynamic
    lacks dynamic 'libfabric|libucp'
    [ "$(id -u)" = 0 ] || without "needs root, to hide a library"
    # shellcheck disable=SC2016
    hidden=(unshare --mount sh -c 'mount --bind /dev/null "$0" && exec "$@"'
        "$(realpath "$(pkg-config --variable=libdir libfabric)/libfabric.so.1")")
    locally OMPI_MCA_mca_base_component_show_load_errors=0 "${hidden[@]}" mpirun -np 2 cb_latency -m 8:8 "${FEW[@]}"
    exited 0
    locally OMPI_MCA_mca_base_component_show_load_errors=0 "${hidden[@]}" mpirun -np 2 cb_latency --layer=ofi
    failed 1 'cannot load libfabric.so.1'
}

@test "cb_check says whether a slow link is just as slow without MPI" {
    needs_layers
    needs_two_cores
    CLUSTER_CORES=$(first_cores 2 | tr , ' ')
    export CLUSTER_CORES
    DATA_RATES="400mbit" check_cluster 2 --min-bw=100 --load=0 --trial-time=5
    failed 2 'link node1 - node2: bandwidth .* Without MPI it is just as slow \([0-9.]+ MB/s through ofi:tcp.*@eth1\)'
    holds "$(records finding)" '.cause == "fabric" and .raw_figure > 35 and .raw_figure < 55'

    shim delay CALLS=MPI_Isend MIN_BYTES=1000000 US=50000
    CLUSTER_RATES="- 1gbit" on_slurm -N2 cb_check --min-bw=50 --load=0 --trial-time=5 --raw-layer=ucx
    failed 2 'Without MPI it is faster \([0-9.]+ MB/s through ucx:tcp/eth0\), so look at the MPI library'
}

@test "cb_check does not blame MPI for a slow link if the layer could only take another interface" {
    needs_layers
    needs_two_cores
    CLUSTER_CORES=$(first_cores 2 | tr , ' ')
    export CLUSTER_CORES
    for layer in ofi ucx; do
        rm -f results.json
        BEFORE='export FI_TCP_IFACE=eth0 UCX_NET_DEVICES=eth0' DATA_RATES="400mbit" \
            check_cluster 2 --min-bw=100 --load=0 --trial-time=5 --raw-layer=$layer
        failed 2 "Without MPI, $layer:tcp.*eth0 gets [0-9.]+ MB/s, but its path \(tcp\) is not known to be MPI's"
        equal "$(records finding '.[0].cause')" path
    done
}
