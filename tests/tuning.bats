#!/usr/bin/env bats
# Open MPI follows what cb_report rules writes. What it should write is tested in tests/python.

load helpers/all

# forced ALGORITHM ARGUMENT...: a launch of an algorithm sweep.
forced() {
    OMPI_MCA_coll_tuned_use_dynamic_rules=1 OMPI_MCA_coll_tuned_bcast_algorithm=$1 \
        launch 2 cb_bcast -i 20 -x 2 --json=sweep.jsonl --label=algorithm="$1" "${@:2}"
    exited 0
}

# messages_of_broadcasts SIZE: how many messages rank 0 sends for 100 of them, by Open MPI's own count.
messages_of_broadcasts() {
    OMPI_MCA_pml_monitoring_enable=2 OMPI_MCA_pml_monitoring_enable_output=3 OMPI_MCA_pml_monitoring_filename=sent \
        launch 2 env OMPI_MCA_pml=ob1,monitoring cb_bcast --classic --start=none -m "$1:$1" -i 100 -x 0
    exited 0
    awk '$1 == "I" && $2 == 0 && $3 == 1 { print $6 }' sent.0.prof
}

# prepare NAME MPICC: a folder of settings for that Open MPI, and the program that shows what they do.
prepare() {
    local folder="$BATS_FILE_TMPDIR/$1 #1" release
    release=$("$2" --showme:version | grep -oE '[0-9]+(\.[0-9]+){2}')
    "$ANALYSIS_PYTHON" "$SOURCE_DIR/tests/tuning/prepare.py" "$release" "$folder" 2>prepared ||
        fail "$(<prepared)"
    OMPI_CC=cc "$2" -rdynamic -o "$folder/traffic" "$SOURCE_DIR/tests/tuning/traffic.c"
}

needs_monitoring() {
    needs_analysis
    ompi_info --param pml monitoring | grep -q monitoring || without "needs Open MPI's pml monitoring"
}

# One cluster serves both libraries.
record_traffic() {
    needs_monitoring
    needs_cluster
    [ ! -f "$BATS_FILE_TMPDIR/recorded" ] || return 0
    prepare system mpicc
    if prefix=$(conda_prefix openmpi=5.0 2>"$BATS_FILE_TMPDIR/absent"); then
        prepare 5.0 "$prefix/bin/mpicc"
    fi
    LIMIT=300 on_cluster slurm "$SOURCE_DIR/tests/tuning/launches" "$BATS_FILE_TMPDIR"/*/
    exited 0
    touch "$BATS_FILE_TMPDIR/recorded"
}

# follows NAME: under each kind of settings, each call sends exactly the messages of what should serve it.
follows() {
    local folder="$BATS_FILE_TMPDIR/$1 #1" kind name call messages
    local -A sent
    for name in tuned han adapt forced han-rules priority adapt-priority tuned-rules; do
        lacks "$folder/$name.err" .
        while read -r call messages; do
            sent[$name/$call]=$messages
        done <"$folder/$name.traffic"
    done
    for kind in han-rules priority adapt-priority tuned-rules; do
        contains "$folder/$kind/expected" .
        while read -r call name; do
            equal "$kind $call: ${sent[$kind/$call]}" "$kind $call: ${sent[$name/$call]:?}"
        done <"$folder/$kind/expected"
    done
    # That proves something only where the rivals can be told apart.
    while read -r call; do
        case $call in
            bcast:*) set -- tuned/han tuned/adapt han/adapt tuned/forced ;;
            reduce:6:*) set -- tuned/han tuned/adapt han/adapt ;;
            allgather:*) set -- tuned/han tuned/forced ;;
            *) set -- tuned/han ;;
        esac
        for name; do
            [ "${sent[${name%/*}/$call]}" != "${sent[${name#*/}/$call]}" ] || echo "$call: $name send the same"
        done
    done <"$folder/calls" >alike
    lacks alike .
}

@test "the system's Open MPI follows HAN's rules, the priorities and tuned's rules, by size and rank count" {
    record_traffic
    follows system
}

@test "conda-forge's Open MPI 5.0 follows them too" {
    record_traffic
    [ ! -s "$BATS_FILE_TMPDIR/absent" ] || without "$(<"$BATS_FILE_TMPDIR/absent")"
    follows 5.0
}

@test "Open MPI follows a generated rules file, at the size that it names" {
    needs_two_cores
    needs_monitoring
    # The shim makes the default lose at 4 KiB. The winner cuts a message into 16, which can be counted.
    for _ in 1 2 3 4 5; do
        no_shims
        OMPI_MCA_coll_tuned_bcast_algorithm_segmentsize=256 forced 3 -m 4096:4096
        shim delay CALLS=MPI_Bcast US=5000
        forced 0 -m 4096:4096 -i 4 -x 0
    done
    no_shims
    capture cb_report rules sweep.jsonl -o tuned.rules
    succeeded
    contains tuned.rules '^ +4096 3 4 256 '

    local size plain
    export OMPI_MCA_coll_tuned_use_dynamic_rules=1
    plain=$(messages_of_broadcasts 4096)
    export OMPI_MCA_coll_tuned_dynamic_rules_filename=$PWD/tuned.rules
    between 1400 $(($(messages_of_broadcasts 4096) - plain)) 1700
    for size in 2048 8192; do
        between -50 $(($(messages_of_broadcasts "$size") - plain)) 50
    done
}
