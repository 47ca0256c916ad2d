"""cb's raw layers beside the libraries' own tools, with the same buffers: one that is never written."""
import re
import shutil
import statistics

from harness import Unavailable, median_with_ci95, records_of, row

LARGE = 1 << 20

# Both sides run on loopback, each bound to a core as cb's ranks are.
SERVER_AND_CLIENT = """
    taskset -c 0 "$@" >/dev/null & server=$!
    for try in $(seq 100); do
        ss -Hltn "sport = :$0" | grep -q . && break
        sleep 0.02
    done
    taskset -c 1 "$@" 127.0.0.1 && wait $server
"""


def tool_output(bench, port, command):
    if not shutil.which(next(word for word in command if "=" not in word and word != "env")):
        raise Unavailable("needs fi_pingpong and ucx_perftest (Debian: libfabric-bin, ucx-utils)")
    return bench.run(["unshare", "--net", "sh", "-c", 'ip link set lo up && exec "$@"', "sh",
                      "bash", "-c", SERVER_AND_CLIENT, port, *command])[0]


def fi_pingpong_us(bench, provider, size, iterations):
    text = tool_output(bench, 47592, ["fi_pingpong", "-p", provider, "-e", "rdm", "-m", "tagged", "-S", size,
                                      "-I", iterations])
    return float(text.split()[-2])


def ucx_perftest_us(bench, transports, test, size, iterations):
    """The mean time of a message over the whole test."""
    text = tool_output(bench, 13337, ["env", f"UCX_TLS={transports}", "ucx_perftest", "-t", test, "-s", size,
                                      "-n", iterations, "-w", iterations // 10, "-O", 64 if "bw" in test else 1, "-f"])
    return float(re.findall(r"(?m)^ *\d+ +[\d.]+ +[\d.]+ +([\d.]+) ", text)[-1])


def cb_us(bench, program, layer, size, iterations):
    window = 64 if program == "bw" else 1
    results = bench.scratch / "layer.json"
    results.unlink(missing_ok=True)
    bench.locally([bench.cb(program), *f"--layer={layer}".split(), f"--sizes={size}", "--touch=none", "-i",
                   iterations // window, "-x", iterations // window // 10, "--keep-all-rounds", f"--json={results}"])
    result = records_of(results.read_text(), "row")[0]
    return size / result["mb_per_s"] if program == "bw" else result["time_us"]


def cases():
    """Yields a title, cb's program and layer, the size, the iterations, and the tool's function and arguments."""
    for path, provider, transports, scale in ("shared memory", "shm", "sm", 10), ("TCP", "tcp", "tcp", 1):
        ofi, ucx = f"ofi:{provider}", f"ucx:{transports}"
        yield f"libfabric, {path}, 8 B ping-pong", "latency", ofi, 8, 20000 * scale, fi_pingpong_us, [provider]
        yield f"libfabric, {path}, 1 MiB ping-pong", "latency", ofi, LARGE, 1000, fi_pingpong_us, [provider]
        yield f"UCX, {path}, 8 B ping-pong", "latency", ucx, 8, 20000 * scale, ucx_perftest_us, [transports, "tag_lat"]
        yield f"UCX, {path}, 1 MiB stream", "bw", ucx, LARGE, 1920, ucx_perftest_us, [transports, "tag_bw"]
    # ucx_perftest reads the CPU's counter, which is quicker than cb's default clock.
    yield "UCX, shared memory, 8 B, by TSC", "latency", "ucx:sm --timer=tsc", 8, 200000, ucx_perftest_us, [
        "sm", "tag_lat"]


def against_tools(bench):
    for title, program, layer, size, iterations, tool, arguments in cases():
        times = bench.alternate({"cb": lambda: cb_us(bench, program, layer, size, iterations),
                                 "tool": lambda: tool(bench, *arguments, size, iterations)})
        ratio, low, high = median_with_ci95([ours / theirs for ours, theirs in zip(times["cb"], times["tool"])])
        yield row(f"Time of a message: {title}",
                  f"{statistics.median(times['cb']):.2f} us, or {ratio:.2f} times (95%: {low:.2f} to {high:.2f})",
                  f"{statistics.median(times['tool']):.2f} us", "at most 1.05", ratio <= 1.05)
