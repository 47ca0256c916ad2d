#!/usr/bin/env python3
"""The error of `cb_report model` in SimGrid, on shapes that it was not fitted to. See docs/reference/model.md.

    tests/bench/model.py BUILD_DIR NEW_FOLDER [--quick]
"""
import argparse
import os
import subprocess
from pathlib import Path

SOURCE = Path(__file__).resolve().parents[2]
LINEAR = {"bcast": "flattree", "reduce": "ompi_basic_linear"}
# The simulator's own trees. The reductions are Open MPI's, but in segments; the broadcast is MPICH's.
NATIVE = (("bcast", "binomial", "binomial_tree"), ("reduce", "binomial", "ompi_binomial"),
          ("reduce", "binary", "ompi_binary"))
FITTED = ((1, 2), (1, 8), (2, 1), (8, 1))  # nodes, ranks on each
UNFITTED = ((3, 7, "core"), (3, 7, "node"), (4, 32, "core"), (4, 32, "node"), (6, 22, "core"), (16, 8, "node"),
            (48, 1, "core"), (8, 64, "core"))
SIZES = "8,256,4K,32K,256K,1M"


def simulate(folder, file, shape, program, *options, algorithm=None, tree=None):
    nodes, cores, mapping = shape
    order = [rank // cores if mapping == "core" else rank % nodes for rank in range(nodes * cores)]
    (folder / "hosts").write_text("".join(f"n{node}\n" for node in order))
    subprocess.run(["smpirun", "-np", str(len(order)), "-platform", SOURCE / "tests/sim/cluster.xml", "-hostfile",
                    "hosts", "--log=root.threshold:error", "--cfg=smpi/simulate-computation:no",
                    *([f"--cfg=smpi/{program}:{algorithm}"] if algorithm else []),
                    f"./cb_{program}", "-i", "2", "-x", "2", f"--json={file}.jsonl", *options],
                   cwd=folder, env={**os.environ, **({"SIM_TREE": tree} if tree else {})}, check=True,
                   stdout=subprocess.DEVNULL, timeout=600)


def measure(folder, quick):
    sizes = f"--sizes={'8,256K' if quick else SIZES}"

    def collective(file, shape, operation, name, **how):
        simulate(folder, file, shape, operation, sizes, "-k", "fixed:0", f"--label=algorithm={name}",
                 f"--label=mapping={shape[2]}", **how)

    for shape in (1, 2, "core"), (2, 1, "core"):
        simulate(folder, "fit", shape, "latency", sizes)
    for operation, linear in LINEAR.items():
        for shape in FITTED:
            collective("fit", (*shape, "core"), operation, "linear", algorithm=linear)
        for shape in UNFITTED[:2] if quick else UNFITTED:
            collective("trees", shape, operation, "linear", algorithm=linear)
            for tree in "chain", "binary", "binomial":
                collective("trees", shape, operation, tree, tree=tree)
    for operation, name, algorithm in () if quick else NATIVE:
        for shape in UNFITTED[:-1]:
            collective("native", shape, operation, name, algorithm=algorithm)


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("build", type=Path)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--quick", action="store_true", help="two small shapes and two sizes; only measure")
    args = parser.parse_args()
    args.folder.mkdir()
    subprocess.run([SOURCE / "tests/sim/with-trees", args.build, args.folder], check=True)
    measure(args.folder, args.quick)
    for name in () if args.quick else ("trees", "native"):
        print(f"\n{name}.jsonl", flush=True)
        subprocess.run([SOURCE / "scripts/cb_report", "model", "fit.jsonl", "--against", f"{name}.jsonl"],
                       cwd=args.folder, check=True)


if __name__ == "__main__":
    main()
