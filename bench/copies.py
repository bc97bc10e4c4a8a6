"""Holds Skerry's copy speeds against plain timed copies, and times its GPU commands.

Usage: python bench/copies.py [PATH_TO_SKERRY]. It needs CuPy, and measures GPU 0.
"""

import json
import statistics
import subprocess
import sys
import time

import cupy

SIZE = 512 << 20
ROUNDS = 9
COMMANDS = [
    "deviceQuery",
    "check --device cuda:0",
    "bandwidthTest --mode=shmoo",
    "bandwidthTest --memory=pageable",
]


def run(program: str, line: str) -> tuple[float, str]:
    """The seconds that a command takes from start to exit, and its output."""
    start = time.perf_counter()
    process = subprocess.run([program, *line.split()], capture_output=True, text=True, check=True)
    return time.perf_counter() - start, process.stdout


def plain_speed(*pairs: tuple[int, int], copies: int = 3) -> float:
    """GB/s of cudaMemcpyAsync, with a stream for each (target, source): a median of 5 samples."""
    runtime = cupy.cuda.runtime
    streams = [cupy.cuda.Stream(non_blocking=True) for _ in pairs]
    speeds: list[float] = []
    for _ in range(6):
        runtime.deviceSynchronize()
        start = streams[0].record(cupy.cuda.Event())
        for _ in range(copies):
            for stream, (target, source) in zip(streams, pairs, strict=True):
                runtime.memcpyAsync(target, source, SIZE, runtime.memcpyDefault, stream.ptr)
        stops = [stream.record(cupy.cuda.Event()) for stream in streams]
        runtime.deviceSynchronize()
        milliseconds = max(cupy.cuda.get_elapsed_time(start, stop) for stop in stops)
        speeds.append(len(pairs) * copies * SIZE / milliseconds / 1e6)
    return statistics.median(speeds[1:])


def plain_speeds() -> dict[str, float]:
    """Like Skerry, it pins fresh buffers each time: where they lie affects the speed."""
    runtime = cupy.cuda.runtime
    inbox, outbox = runtime.hostAlloc(SIZE, 0), runtime.hostAlloc(SIZE, 0)
    data = cupy.random.random(SIZE // 8)
    spare = cupy.empty_like(data)
    runtime.memcpy(outbox, data.data.ptr, SIZE, runtime.memcpyDefault)
    up, down = (spare.data.ptr, outbox), (inbox, data.data.ptr)
    speeds = {
        "host_to_device": plain_speed(up),
        "device_to_host": plain_speed(down),
        "both_ways": plain_speed(up, down),
        "within_device": 2 * plain_speed((spare.data.ptr, data.data.ptr), copies=30),
    }
    runtime.freeHost(inbox)
    runtime.freeHost(outbox)
    return speeds


def summary(speeds: list[float]) -> str:
    return f"{statistics.median(speeds):.1f} ({min(speeds):.1f} to {max(speeds):.1f})"


def main() -> None:
    program = sys.argv[1] if len(sys.argv) > 1 else "build/skerry"
    # The commands run before this process starts CUDA, which would spare them some start-up.
    print("| Command | Median of 3, s | Slowest, s |\n| --- | --- | --- |")
    for line in COMMANDS:
        seconds = [run(program, line)[0] for _ in range(3)]
        print(f"| `skerry {line}` | {statistics.median(seconds):.2f} | {max(seconds):.2f} |")

    # The two take turns, because other traffic on the host comes and goes.
    routes = "host_to_device,device_to_host,both_ways,within_device"
    line = f"bandwidth --json --device cuda:0 --memory pinned --routes {routes} --size {SIZE}"
    rounds = []
    for _ in range(ROUNDS):
        rows = json.loads(run(program, line)[1])["transfers"]
        rounds.append(({row["route"]: row["gb_per_s"] for row in rows}, plain_speeds()))
    print("\n| Route | Skerry, GB/s | Plain copies, GB/s | Ratio |\n| --- | --- | --- | --- |")
    for route in routes.split(","):
        ours, plain = ([each[side][route] for each in rounds] for side in (0, 1))
        ratio = statistics.median(ours) / statistics.median(plain)
        print(f"| {route} | {summary(ours)} | {summary(plain)} | {ratio:.3f} |")


if __name__ == "__main__":
    main()
