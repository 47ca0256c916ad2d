"""Made-up results of cb_check, in the layout in which it writes them."""

import itertools
import json
import secrets
from datetime import UTC, datetime, timedelta

FIRST_DAY = datetime(2026, 3, 1, 2, tzinfo=UTC)
PORT = {"name": "mlx5_0:1", "kind": "ib", "driver": "mlx5_core", "state": "ACTIVE", "gbit_per_s": 100,
        "usable_gbit_per_s": 100, "link_layer": "InfiniBand", "firmware": "20.39.1002", "mtu": 4092, "pcie_lanes": 16,
        "pcie_max_lanes": 16, "pcie_gt_per_s": 16, "pcie_max_gt_per_s": 16, "numa_node": 0, "pcie_slot": "0000:43:00",
        "saturated": [], "errors": 0}


def slow(host, **more):
    return {"type": "finding", "fault": "bandwidth", "scope": "node", "result": "fail", "host": host, "figure": 6000,
            "peers": 12000, "text": f"node {host}: bandwidth 6000 MB/s both ways; its peers have 12000 (the median of "
                                    "4 retests). Check its cable, switch port and PCIe link"} | more


def check_records(day, hosts, *findings, mtu="1500", pairs=None, settings=None, references=(), finished=True,
                  mb_per_s=12000, uplinks_judged=0):
    """`day` counts from 1 March 2026, and may have a fraction."""
    def named(results):
        return {finding.get(key) for finding in findings if finding["result"] in results
                for key in ("host", *("host_a", "host_b") * (finding["scope"] == "link"))}

    bad, doubted = named(["fail"]), named(["fail", "unconfirmed"])
    date = (FIRST_DAY + timedelta(days=day - 1)).strftime("%Y-%m-%dT%H:%M:%SZ")
    yield {"type": "run", "schema": 1, "date": date, "program": "cb_check", "settings": settings or {}, "hosts": hosts}
    for host in hosts:
        yield {"type": "node", "host": host, "devices": "1 x ib/mlx5_core ACTIVE 100 Gb/s InfiniBand",
               "memlock": "unlimited", "binding": f"1 rank on CPUs 0-{len(hosts)}", "mpi": "Open MPI v4.1.4",
               "provider": "pml ucx", "firmware": "20.39.1002", "mtu": mtu, "pcie": "x16 at 16 GT/s", "gpu": None,
               "ports": [PORT]}
    for a, b in itertools.combinations(hosts, 2) if pairs is None else pairs:
        yield {"type": "pair", "round": 1, "rail": 0, "alone": False, "host_a": a, "host_b": b, "path": "ib",
               "path_known": "measured", "latency_us": 1.512, "a_to_b_mb_per_s": 12000.123,
               "b_to_a_mb_per_s": 12000.123, "a_wrong_bytes": 0, "b_wrong_bytes": 0, "a_errors": 0, "b_errors": 0,
               "link_gbit_per_s": 100.0, "a_lost_pct": 0, "b_lost_pct": 0}
    yield from findings
    if not finished:
        return
    for host in hosts:
        yield {"type": "node_speed", "host": host, "rail": 0, "ports": "mlx5_0:1 (InfiniBand, 100 Gb/s)",
               "send_mb_per_s": 6000 if host in bad else mb_per_s, "receive_mb_per_s": 12100, "latency_us": 1.5}
        yield {"type": "load_node", "host": host, "period_mb_per_s": [11923.4567] * 40,
               "period_least_mb_per_s": [11823.4567] * 40}
    of_fabric = any(finding["scope"] == "fabric" for finding in findings)
    yield {"type": "verdict", "result": min((finding["result"] for finding in findings), default="pass"),
           "compared": len(hosts) > 2, "bad_hosts": [host for host in hosts if host in bad and host not in references],
           "passed_hosts": [host for host in hosts if not (of_fabric or host in doubted or host in references)],
           "reference_hosts": list(references), "uplinks_judged": uplinks_judged}
    yield {"type": "end", "status": 2 * bool(findings)}


def write_check(folder, *args, name=None, **options):
    """Appends a check to a file, whose name is random unless it is given."""
    run_id = secrets.token_hex(8)
    path = folder / (name or f"{run_id}.jsonl")
    with path.open("a") as file:
        for record in check_records(*args, **options):
            print(json.dumps({"type": record["type"], "run_id": run_id, **record}, separators=(",", ":")), file=file)
    return path
