#!/usr/bin/env python3
"""Times each feature through each interface, on a small and a large world, and prints the tables in Markdown.

Besides Rust it needs gcc, Mono's mcs and runtime, and pandas for the Python that runs it.
"""

import json
import os
import resource
import shutil
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

HERE = Path(__file__).resolve().parent
ROOT = HERE.parent.parent
TARGET = Path(os.environ.get("CARGO_TARGET_DIR", ROOT / "target")).resolve()
BUILT = TARGET / "release"
ROUNDS = 3
EFFECTS = 1000
PATCH = "goods.spare={}"
FEATURES = {
    "start": "load the world, and start",
    "load": "load a snapshot",
    "patch": "load it in a patched world",
    "save": "save",
    "hash": "hash",
    "hour": "an hour, unwatched",
    "events": "the same, and take every event",
    "frame": "a frame",
    "effect": "one effect",
    "good": "read one actor's stock",
    "actors": "read every actor",
    "area": "the state of one area",
    "state": "the whole state",
    "why": "`why`",
    "recall": "`recall`",
}


class Trial(NamedTuple):
    """The arguments of each interface's program."""

    world: str
    size: str
    patch: str
    snapshot: str
    area: str
    actor: str
    good: str


def output(*command: object, **variables: object) -> str:
    environment = os.environ | {name: str(value) for name, value in variables.items()}
    return subprocess.check_output([str(part) for part in command], env=environment, text=True)


def build(scratch: Path) -> dict[str, list[object]]:
    """The command line of each interface's program."""
    packages = [f"--package={name}" for name in ("interfaces", "genius-loci", "loci-c", "loci-python")]
    cargo = ["cargo", "build", "--release", "--locked", "--manifest-path", HERE / "Cargo.toml"]
    output(
        *cargo,
        *packages,
        "--lib",
        "--bin=loci",
        "--example=through-rust",
        "--example=through-bevy",
        CARGO_TARGET_DIR=TARGET,
    )
    c, package = ROOT / "bindings/c", scratch / "genius_loci"
    output("gcc", "-O2", "-I", c / "include", HERE / "through.c", "-L", BUILT, "-lloci", "-o", scratch / "c")
    output("mcs", "-langversion:7.2", "-optimize", *c.glob("csharp/*.cs"), HERE / "Through.cs", f"-out:{scratch / 'cs.exe'}")
    shutil.copytree(ROOT / "bindings/python/python/genius_loci", package)
    shutil.copy(BUILT / "lib_native.so", package / "_native.abi3.so")
    return {
        "Rust": [BUILT / "examples/through-rust"],
        "C": [scratch / "c"],
        "C#": ["mono", scratch / "cs.exe"],
        "Bevy": [BUILT / "examples/through-bevy"],
        "Python": [sys.executable, HERE / "through.py"],
    }


def through_a_program(command: list[object], trial: Trial, scratch: Path) -> Iterator[tuple[str, float]]:
    for line in output(*command, *trial, LD_LIBRARY_PATH=BUILT, PYTHONPATH=scratch).splitlines():
        feature, seconds = line.split()
        yield feature, float(seconds)


def through_the_command(trial: Trial, scratch: Path) -> Iterator[tuple[str, float]]:
    """Each figure is that of a whole process, but for an effect's."""
    resume, script = ["resume", trial.snapshot, "--threads", 1, "--for"], scratch / "script"
    script.write_text(f"4h do make 1 {trial.good} in {trial.actor}\n" * EFFECTS)
    lines = {
        "start": ["run", trial.world, "--set", trial.size, "--threads", 1, "--for", "0s"],
        "load": [*resume, "0s"],
        "patch": [*resume, "0s", "--world", trial.world, "--set", trial.size, "--set", trial.patch],
        "save": [*resume, "0s", "--save", scratch / "again.loci"],
        "hour": [*resume, "1h"],
        "events": [*resume, "1h", "--events", scratch / "events"],
        "actors": ["show", trial.snapshot, "--actors", "--csv"],
        "area": ["show", trial.snapshot, trial.area, "--json"],
        "state": ["show", trial.snapshot, "--json"],
        "why": ["why", trial.snapshot, trial.actor],
        "recall": ["recall", trial.snapshot, trial.actor],
    }
    for _ in range(ROUNDS):
        for feature, line in lines.items():
            began = children_seconds()
            output(BUILT / "loci", *line)
            yield feature, children_seconds() - began
        summary = json.loads(output(BUILT / "loci", *resume, "1ms", "--script", script, "--json"))
        yield "effect", summary["run_s"] / EFFECTS


def children_seconds() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def spelt(seconds: float | None) -> str:
    if seconds is None:
        return ""
    units = (("s", 1), ("ms", 1e-3), ("µs", 1e-6))
    unit, size = next(((unit, size) for unit, size in units if seconds >= size), ("ns", 1e-9))
    return f"{seconds / size:.{1 if seconds < 10 * size else 0}f} {unit}"


def report(trial: Trial, programs: dict[str, list[object]], scratch: Path) -> None:
    run = ["run", trial.world, "--set", trial.size, "--for", "4h", "--save", trial.snapshot, "--json"]
    actors = json.loads(output(BUILT / "loci", *run))["actors"]
    figures = {name: through_a_program(command, trial, scratch) for name, command in programs.items()}
    figures["the command"] = through_the_command(trial, scratch)
    # Sorted so that the best of a feature's rounds is the one that is kept.
    columns = {name: dict(sorted(rounds, reverse=True)) for name, rounds in figures.items()}
    print(f"| `{Path(trial.world).name}`, {actors:,} actors | {' | '.join(columns)} |")
    print("|---" * (1 + len(columns)) + "|")
    for feature, title in FEATURES.items():
        print(f"| {title} | {' | '.join(spelt(column.get(feature)) for column in columns.values())} |")
    print(flush=True)


def main() -> None:
    with TemporaryDirectory() as folder:
        scratch, worlds = Path(folder), ROOT / "benches/worlds"
        programs, snapshot = build(scratch), str(scratch / "snapshot.loci")
        for world, size, *names in (
            ("infirmary", "area.district.count=3", "hospital", "district-1/early_chemist-1", "bark"),
            ("oases", "area.wadi.count=540", "wadi-1", "wadi-1/oasis-1/cook", "dates"),
        ):
            report(Trial(str(worlds / world), size, PATCH, snapshot, *names), programs, scratch)


if __name__ == "__main__":
    main()
