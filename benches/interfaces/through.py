"""The features through the Python package. trial.rs tells what the arguments are, and how a feature is timed."""

import sys
import tomllib
from collections.abc import Callable
from pathlib import Path
from time import process_time
from typing import TypeVar

from genius_loci import Simulation, World

Subject = TypeVar("Subject")

ROUNDS, FRAMES, ROUND_SECONDS = 3, 600, 0.05


def once(feature: str, count: int, prepare: Callable[[], Subject], work: Callable[[Subject], object]) -> None:
    for _ in range(ROUNDS):
        subject, began = prepare(), process_time()
        for _ in range(count):
            made = work(subject)
        print(feature, (process_time() - began) / count)
        del subject, made


def often(feature: str, work: Callable[[], object]) -> None:
    count, rounds = 1, 0
    while rounds < ROUNDS:
        began = process_time()
        for _ in range(count):
            work()
        if (took := process_time() - began) < ROUND_SECONDS:
            count *= 4
        else:
            print(feature, took / count)
            rounds += 1


def values(*settings: str) -> dict[str, object]:
    pairs = (setting.split("=") for setting in settings)
    return {key: tomllib.loads(f"value = {value}")["value"] for key, value in pairs}


def main(path: str, size: str, patch: str, file: str, area: str, actor: str, good: str) -> None:
    snapshot, patched = Path(file).read_bytes(), World(path, set=values(size, patch))

    def resume() -> Simulation:
        return Simulation.from_bytes(snapshot)

    def listening() -> Simulation:
        simulation = resume()
        simulation.record_events()
        return simulation

    def watching() -> Simulation:
        simulation = resume()
        simulation.submit(f"observe {area}")
        return simulation

    def events(simulation: Simulation) -> object:
        simulation.advance("1h")
        return simulation.drain_events()

    def frame(simulation: Simulation) -> object:
        simulation.advance("500ms")
        return simulation.actors(area)

    once("start", 1, lambda: values(size), lambda settings: Simulation(World(path, set=settings)))
    once("load", 1, lambda: None, lambda _: resume())
    once("patch", 1, lambda: None, lambda _: Simulation.from_bytes(snapshot, world=patched))
    once("hour", 1, resume, lambda simulation: simulation.advance("1h"))
    once("events", 1, listening, events)
    once("frame", FRAMES, watching, frame)

    simulation = resume()
    often("save", simulation.to_bytes)
    often("hash", lambda: simulation.hash)
    often("good", lambda: simulation.stock(actor, good))
    often("actors", lambda: simulation.things(actors=True))
    often("area", lambda: simulation.state(area))
    often("state", simulation.state)
    often("why", lambda: simulation.why(actor))
    often("recall", lambda: simulation.recall(actor))
    often("effect", lambda: simulation.submit(f"do make 1 {good} in {actor}"))


if __name__ == "__main__":
    main(*sys.argv[1:])
