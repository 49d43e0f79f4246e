"""The format's specification is enough to read what the engine writes."""

from collections import Counter
from pathlib import Path
from typing import Any

import pytest
from conftest import VILLAGE, code_blocks
from snapshot_reader import Schema, Snapshot, roll

import genius_loci as loci


def tokens_of(plot: dict[str, Any]) -> Counter[str]:
    return sum((Counter(dict(it["tokens"])) for it in [*plot["instances"], plot["endings"]]), Counter())


def check(schema: Schema, simulation: loci.Simulation) -> Snapshot:
    snapshot, state, summary = Snapshot(schema, simulation.to_bytes()), simulation.state(), simulation.summary()
    assert [snapshot.header[key] for key in ["seed", "time"]] == [summary["seed"], summary["time_ms"]]
    goods, held = snapshot.goods(), Counter()
    assert {name: goods[name] for name in state["things"]} == {n: it["goods"] for n, it in state["things"].items()}
    for stocks in goods.values():
        held.update(stocks)
    for case, shard in snapshot.shards:
        for shipment in (shard["rest"] if case == "Played" else shard)["deliveries"]:
            held[snapshot.glossary["goods"][shipment["good"]]] += max(shipment["amount"], 0)
    for nth, good in enumerate(snapshot.glossary["goods"]):
        ledger = [sum(shard["ledger"][nth][column] for _, shard in snapshot.shards) for column in range(3)]
        assert [*ledger, held[good]] == [summary["goods"][good][key] for key in ["start", "made", "used", "held"]]
    for name, thing in snapshot.things().items():
        if name in state["things"] and not summary["dormant"]:
            shown = state["things"][name]["props"]
            props = {prop: value for prop, value in snapshot.props(thing).items() if prop in shown}
            wanted = {prop: float(shown[prop]) if isinstance(shown[prop], bool) else shown[prop] for prop in props}
            assert props == pytest.approx(wanted), name
    stays = [stay for shard in snapshot.played() for stay in shard["diary"]]
    assert all(0 <= stay["from"] < stay["from"] + stay["lasted"] <= summary["time_ms"] for stay in stays)
    emitted = Counter()
    for shard in snapshot.played():
        emitted.update({snapshot.glossary["texts"][what]: count for what, count in shard["emitted"]})
    assert emitted == summary["emitted"]
    tokens = {plot["name"]: tokens_of(plot) for plot in snapshot.header["plots"]}
    assert tokens == {name: +Counter(plot["places"]) for name, plot in simulation.plots().items()}
    return snapshot


def example(schema: Schema, page: str, span: str) -> Snapshot:
    simulation = loci.Simulation(loci.World.from_text(code_blocks(page, "toml")[0]))
    simulation.advance(span)
    return Snapshot(schema, simulation.to_bytes())


def test_a_reader_of_the_specification_agrees_with_the_engine() -> None:
    schema = Schema()

    valley = loci.Simulation(loci.World("valley", set={"area.village.count": 2, "memory.span": "1d"}), seed=5)
    for line in ["observe village-1/pub", "spawn villager in village-2/street", "do remove village-1/house-2/can"]:
        valley.submit(line)
    for _ in range(9):
        valley.advance("3h17m")
        check(schema, valley)
    valley.submit("suspend village-1/anna")
    check(schema, valley)

    dormant = loci.Simulation(loci.World("valley", set={"membrane.dormancy": True, "area.village.count": 6}))
    dormant.advance("2d1m")
    assert "Untouched" in dict(check(schema, dormant).shards)

    brawl = loci.Simulation(loci.World.from_text(code_blocks("memory.md", "toml")[0]))
    brawl.advance("2d")
    check(schema, brawl)

    company = loci.Simulation("company")
    for _ in range(12):
        company.advance("2h11m")
        check(schema, company)

    cases = [it for plot in example(schema, "instances.md", "30d13h").header["plots"] for it in plot["instances"]]
    assert len([value for case in cases for value in case["values"] if case["serial"]]) == 5
    assert sum(len(shard["files"]) for _, shard in example(schema, "parties.md", "10h").shards) == 3
    manor = example(schema, "formulas.md", "25d")
    assert manor.props(manor.things()["baron"])["owed(hob)"] == 2

    assert schema.unused <= {"NativeState"}, "only code in Rust has a native state"


def test_the_specification_tells_what_format_1_lacks() -> None:
    kept = sorted((Path(__file__).parents[3] / "tests/kept/format-1").glob("*.loci"))
    assert kept
    for path in kept:
        assert Snapshot(Schema(version=1), path.read_bytes()).shards


def test_first_values_are_rolled_as_specified() -> None:
    village, valley = loci.Simulation(VILLAGE, seed=9), loci.Simulation("valley", seed=9)
    for name, warmth in village.things(kind="stove")["props.warmth"].items():
        assert warmth == 40 + (roll(name, 9, "warmth") * 51 >> 64)
    for name, hour in valley.things(kind="hewer")["props.starts_work"].items():
        assert hour == [7, 7, 11][roll(name, 9, "starts_work") * 3 >> 64]
