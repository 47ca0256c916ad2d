#!/bin/bash
# A Prolog for slurm.conf that keeps jobs off a node whose port is down, slow or set up wrongly. Slurm then drains the
# node, and puts a batch job back in the queue. See docs/running-a-cluster.md.
#
# A Prolog has no PATH, so edit these three lines. To hold the node to a known good one, use
#   options=(--baseline=/etc/cb/good.jsonl --reference=node1)
cb_check=/usr/local/bin/cb_check
scontrol=/usr/bin/scontrol
options=("--expect=infiniband,rails:2,rate:200")

reason=$("$cb_check" --local "${options[@]}" 2>&1)
case $? in
    0) exit 0 ;;
    2)
        # Otherwise the reason would only be "Prolog error".
        "$scontrol" update NodeName="$SLURMD_NODENAME" State=DRAIN Reason="$reason"
        exit 1
        ;;
    *)
        # A mistake in the options, or a missing file, must not drain the whole cluster.
        /usr/bin/logger --tag cb_check "the node was not checked: $reason"
        exit 0
        ;;
esac
