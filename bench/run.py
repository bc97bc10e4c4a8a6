"""Checks Skerry's results, and then times it beside its peers and, if asked, another build."""

import argparse
import contextlib
import multiprocessing
import os
import re
import statistics
import sys
import tempfile
import time
import traceback
from collections.abc import Iterable
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from dataclasses import dataclass, field, replace
from fnmatch import fnmatchcase
from pathlib import Path
from typing import Any

import cases
import jobs
from builds import Build
from method import FLOOR, Call, Case, Contender, Contest, Method, Ratio, Suite, cupy, take_turns

SUITES = {suite.name: suite for suite in [*cases.SUITES, *jobs.SUITES]}
TIMES = {"s": 1, "ms": 1e3, "µs": 1e6}
RATES = {"Mpixel/s": 1e-6, "GB/s": 1e-9}
# Two copies of one build can differ by this much in every round, through where their memory lies.
TOLERANCE = 1.03


@dataclass(frozen=True)
class Settings:
    this: Build
    other: Build | None
    with_peers: bool
    rounds: int | None


@dataclass
class Outcome:
    name: str
    figure: float | None = None
    other_figure: float | None = None
    ratio: Ratio | None = None  # this build's time over the other's
    peers: dict[str, float] = field(default_factory=dict)
    speed_up: float | None = None  # the fastest peer's time over this build's
    notes: list[str] = field(default_factory=list)


def resident_megabytes(kind: str) -> float:
    return int(re.findall(rf"{kind}:\s*(\d+) kB", Path("/proc/self/status").read_text())[0]) / 977


def first_call(call: Call, contest: Contest) -> tuple[Contender, Any]:
    contest.before()
    start = time.perf_counter()
    result = call()
    return Contender(call, time.perf_counter() - start), result


def checked(contest: Contest, build: Build, watch_memory: bool) -> tuple[Contender, list[str]]:
    """A build as a contender, with the notes on its first call."""
    call = contest.ours(build)
    if watch_memory:
        Path("/proc/self/clear_refs").write_text("5")  # resets the peak
    resident = resident_megabytes("VmRSS")
    contender, result = first_call(call, contest)
    notes = [f"adds {resident_megabytes('VmHWM') - resident:.1f} MB"] if watch_memory else []
    if not contest.is_right(result):
        raise ValueError("wrong result")
    return contender, [*notes, contest.note(result)]


def compare(ours: Contender, other: Contender, contest: Contest, method: Method) -> Ratio:
    """A build that looks slower gets three times the rounds, so that chance seldom marks it."""

    def so_far() -> Ratio:
        return Ratio.of(*([*map(method.pick, x.turns)] or [x.first] for x in (ours, other)))

    if so_far().median > TOLERANCE:
        take_turns([ours, other], method, contest.before, 2 * method.rounds)
    return so_far()


def time_contest(
    name: str, contest: Contest, suite: Suite, method: Method, settings: Settings
) -> Outcome:
    def figure(seconds: float) -> float:
        if suite.unit in RATES:
            return RATES[suite.unit] * contest.amount / seconds
        return TIMES[suite.unit] * seconds

    ours, notes = checked(contest, settings.this, suite.isolated)
    outcome, others = Outcome(name, notes=notes), []
    if settings.other:
        try:
            others.append(checked(contest, settings.other, False)[0])
        except Exception as error:  # an older build may lack the operation
            notes.append(f"the other build failed: {error!r}")
    calls = contest.peers() if settings.with_peers else {}
    peers = {name: replace(first_call(calls[name], contest)[0], is_peer=True) for name in calls}
    take_turns([ours, *others, *peers.values()], method, contest.before, method.rounds)

    times = {name: peer.seconds(method) for name, peer in peers.items()}
    outcome.peers = {name: figure(seconds) for name, seconds in times.items()}
    times.pop(FLOOR, None)
    outcome.speed_up = min(times.values()) / ours.seconds(method) if times else None
    for other in others:
        outcome.ratio = compare(ours, other, contest, method)
        outcome.other_figure = figure(other.seconds(method))
    outcome.figure = figure(ours.seconds(method))
    return outcome


def run_case(suite: Suite, case: Case, made: Any, settings: Settings) -> Outcome:
    name, method = f"{suite.name}/{case.name}", case.method or suite.method
    if settings.rounds:
        method = replace(method, rounds=settings.rounds)
    try:
        with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
            contest = case.set_up(made.result(), settings.this)
            with contextlib.closing(contest):
                return time_contest(name, contest, suite, method, settings)
    except Exception as error:
        traceback.print_exc()
        return Outcome(name, notes=[f"failed: {error!r}"])


def run_cases(suite_name: str, names: list[str], settings: Settings) -> list[Outcome]:
    """All inputs are made first, on every core, so that nothing else runs beside the clock."""
    suite = SUITES[suite_name]
    chosen = [case for case in suite.cases if case.name in names]
    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        made = {make: pool.submit(make) for make in dict.fromkeys(case.make for case in chosen)}
    outcomes = []
    for case in chosen:
        outcomes.append(outcome := run_case(suite, case, made[case.make], settings))
        peers = ", ".join(f"{name} {text(figure)}" for name, figure in outcome.peers.items())
        compared = [outcome.other_figure, outcome.ratio] if settings.other else []
        notes = "; ".join(filter(None, outcome.notes))
        print_row([outcome.name, outcome.figure, *compared, outcome.speed_up, peers, notes])
    return outcomes


def run_suite(suite: Suite, names: list[str], settings: Settings) -> list[Outcome]:
    """In other processes, so that neither a crash nor a started GPU carries over to the next."""
    compared = ["Other build", "Time / other's"] if settings.other else []
    print_heading(["Case", f"Skerry, {suite.unit}", *compared, "Speed-up", "Peers", "Notes"])
    outcomes, start = [], time.perf_counter()
    for group in [[name] for name in names] if suite.isolated else [names]:
        with ProcessPoolExecutor(1, multiprocessing.get_context("fork")) as process:
            try:
                outcomes += process.submit(run_cases, suite.name, group, settings).result()
            except Exception as error:
                outcomes.append(Outcome(suite.name, notes=[f"failed: {error!r}"]))
    print(f"\n{suite.name} took {time.perf_counter() - start:.0f} s")
    return outcomes


def text(cell: object) -> str:
    if isinstance(cell, float):
        return f"{cell:.0f}" if cell >= 100 else f"{cell:.1f}" if cell >= 10 else f"{cell:.2f}"
    return "" if cell is None else str(cell)


def print_row(cells: Iterable[object]) -> None:
    print("| " + " | ".join(map(text, cells)) + " |", flush=True)


def print_heading(columns: list[str]) -> None:
    print()
    print_row(columns)
    print_row(["---"] * len(columns))


def print_means(outcomes: list[Outcome]) -> None:
    """Geometric means, over the cases whose names differ only in the last part."""
    groups: dict[str, list[Outcome]] = {}
    for outcome in outcomes:
        groups.setdefault(outcome.name.rsplit("/", 1)[0], []).append(outcome)
    print_heading(["Work", "Cases", "Time / other's", "Speed-up", "Least", "Behind a peer"])
    for name, group in groups.items():
        ratios = [each.ratio.median for each in group if each.ratio and each.ratio.median > 0]
        speed_ups = [each.speed_up for each in group if each.speed_up and each.speed_up > 0]
        means = [statistics.geometric_mean(x) if x else None for x in (ratios, speed_ups)]
        behind = sum(speed_up < 1 for speed_up in speed_ups) if speed_ups else None
        print_row([name, len(group), *means, min(speed_ups, default=None), behind])


def print_list(title: str, lines: list[str]) -> None:
    print(f"\n{title}: {len(lines)}", *lines, sep="\n- ")


def choose(patterns: list[str], skipped: list[str]) -> dict[str, list[str]]:
    """The names of the chosen cases, by suite."""

    def matches(name: str, patterns: list[str]) -> bool:
        return any(fnmatchcase(name, each) or fnmatchcase(name, f"{each}/*") for each in patterns)

    patterns = patterns or [
        name
        for name, suite in SUITES.items()
        if not suite.on_request and (cupy or not suite.needs_gpu)
    ]
    names = [f"{suite.name}/{case.name}" for suite in SUITES.values() for case in suite.cases]
    for pattern in patterns:
        if not any(matches(name, [pattern]) for name in names):
            sys.exit(f"no case matches '{pattern}': --list '*' names them all")
    chosen: dict[str, list[str]] = {}
    for name in names:
        if matches(name, patterns) and not matches(name, skipped):
            suite_name, case_name = name.split("/", 1)
            chosen.setdefault(suite_name, []).append(case_name)
    return chosen


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__, epilog=f"Suites: {', '.join(SUITES)}")
    add = parser.add_argument
    add("cases", nargs="*", help="such as cpu, gpu/label or '*/spiral'; default: the usual suites")
    add("--skip", action="append", default=[], metavar="CASES", help="leave these out")
    add("--list", action="store_true", help="only name the cases")
    build = os.environ.get("SKERRY_BUILD", "build")
    add("--build", type=Path, default=build, help="default: SKERRY_BUILD, or build")
    add("--against", type=Path, metavar="BUILD", help="another build folder, to compare with")
    add("--no-peers", action="store_true", help="time only Skerry")
    add("--rounds", type=int, help="in place of each case's own number, which is usually 5")
    arguments = parser.parse_args()
    for folder in filter(None, [arguments.build, arguments.against]):
        if not (folder / "python/skerry").is_dir():
            parser.error(f"{folder} is not a build with the Python package: see `make everything`")
    if arguments.rounds is not None and arguments.rounds < 1:
        parser.error("--rounds must be at least 1")
    return arguments


def main() -> None:
    arguments = parse_arguments()
    chosen = choose(arguments.cases, arguments.skip)
    if arguments.list:
        print(*(f"{suite}/{name}" for suite, names in chosen.items() for name in names), sep="\n")
        return
    if not arguments.cases and not cupy:
        print("The suites for a GPU are left out, because CuPy is not installed.")
    outcomes = []
    with tempfile.TemporaryDirectory() as home:
        this = Build(arguments.build, "skerry", Path(home))
        other = arguments.against and Build(arguments.against, "skerry_other", Path(home))
        settings = Settings(this, other, not arguments.no_peers, arguments.rounds)
        for name, names in chosen.items():
            outcomes += run_suite(SUITES[name], names, settings)

    timed = [each for each in outcomes if each.figure is not None]
    print_means(timed)
    if other:
        slower = [each for each in timed if (x := each.ratio) and (x.low or x.median) > TOLERANCE]
        print_list("Slower beyond noise", [f"{each.name}: {each.ratio}" for each in slower])
        print_list("Not compared", [each.name for each in timed if not each.ratio])
    if failed := [each for each in outcomes if each.figure is None]:
        print_list("Failed", [f"{each.name} {each.notes[0]}" for each in failed])
        sys.exit(1)


if __name__ == "__main__":
    main()
