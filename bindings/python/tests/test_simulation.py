import copy
import io
import json
import multiprocessing
import pickle
import signal
import threading
from datetime import timedelta
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from conftest import VILLAGE, Command, code_blocks

import genius_loci as loci


def test_it_lives_the_same_life_as_the_command(command: Command) -> None:
    Path("script").write_text("2h do make 9 coal in store\n3h spawn miner in village")
    printed = command("run", VILLAGE, "--seed=7", "--for=5h", "--script=script", "--save=theirs", "--json")
    by_script, by_hand = loci.Simulation(VILLAGE, 7), loci.Simulation(loci.World(VILLAGE), 7, threads=2)
    by_script.advance("5h", script="script")
    by_hand.advance(timedelta(hours=2))
    assert by_hand.submit("do make 9 coal in store") is None
    by_hand.advance(pd.Timedelta(minutes=60))
    assert by_hand.submit("spawn miner in village") == "village/spawned-1"
    by_hand.advance("2h")
    assert by_script.summary().items() <= json.loads(printed).items()
    assert (by_hand.hash, by_hand.now) == (json.loads(printed)["hash"], timedelta(hours=5))
    by_hand.save(Path("ours"))
    assert Path("ours").read_bytes() == Path("theirs").read_bytes()
    assert by_hand.state() == json.loads(command("show", "theirs", "--json"))
    assert by_hand.why("miner-1") == json.loads(command("why", "theirs", "miner-1", "--json"))


def test_every_kind_of_copy_goes_on_alike() -> None:
    simulation = loci.Simulation(VILLAGE)
    simulation.advance("3h")
    simulation.save("day.loci")
    copies = [loci.Simulation.load("day.loci"), loci.Simulation.from_bytes(simulation.to_bytes())]
    copies += [pickle.loads(pickle.dumps(simulation)), copy.copy(simulation), simulation]
    for each in copies:
        each.advance("3h")
    assert {(each.hash, each.date) for each in copies} == {(simulation.hash, "day 1, monday, 12:00")}

    patched = loci.Simulation.load("day.loci", world=loci.World(VILLAGE, set={"thing.miner.count": 5}))
    assert "miner-5" in set(patched.migration().query("change == 'added'")["name"])


def test_quick_readings_agree_with_the_frames() -> None:
    simulation = loci.Simulation(loci.World("valley", set={"area.village.count": 1}))
    simulation.advance("15h")
    table, actors = simulation.things(inside="village-1/pub", actors=True), simulation.actors("village-1/pub")
    assert sorted(actor.name for actor in actors) == list(table.index) != []
    for actor in actors:
        row = table.loc[actor.name]
        assert simulation.stock(actor.name, "coins") == row["goods.coins"]
        assert simulation.prop(actor.name, "hunger") == pytest.approx(row["props.hunger"])
        assert simulation.prop(actor.name, "home") == row["props.home"]
        assert actor.area == "village-1/pub"
        assert actor.activity is None or actor.activity in row["doing"]
    assert simulation.prop("village-1/anna", "wingspan") is None
    with pytest.raises(loci.CommandError, match="unknown good `gold`"):
        simulation.stock("village-1/anna", "gold")


def test_trailing_changes_no_history_and_a_copy_keeps_its_instant() -> None:
    exact, trailing = loci.Simulation("valley"), loci.Simulation("valley")
    trailing.allow_trailing("30m")
    for _ in range(240):
        trailing.advance("30s")
    kept = copy.copy(trailing)
    trailing.advance("1h")
    trailing.settle()
    exact.advance("2h")
    assert loci.Simulation.from_bytes(kept.to_bytes()).hash == exact.hash
    exact.advance("1h")
    assert trailing.hash == exact.hash


def test_frames_agree_with_the_command(command: Command) -> None:
    simulation = loci.Simulation(loci.World("valley", set={"area.village.count": 1}))
    simulation.submit("observe village-1/pub")
    simulation.advance("15h")
    simulation.save("day")
    ours = simulation.things(inside="village-1/pub", kind="villager", where="self.coins > 2")
    csv = command("show", "day", "village-1/pub", "--kind=villager", "--where=self.coins > 2", "--csv")
    theirs = pd.read_csv(io.StringIO(csv), index_col="name").drop(columns="type")
    assert len(ours) > 1
    assert ours["roles"].notna().any()
    pd.testing.assert_frame_equal(*(it.astype(object).where(it.notna(), None) for it in [ours, theirs]))

    goods = simulation.goods()
    assert (goods["held"] == goods["start"] + goods["made"] - goods["used"]).all()
    assert goods.loc["coal", "held"] == simulation.things()["goods.coal"].sum()
    assert simulation.activities().loc["dig_coal", "rounds"] > 0
    assert simulation.areas(inside="village-1").loc["village-1/pub", "expanded"]
    assert len(simulation.things(actors=True)) == 26
    assert simulation.things(where="self.coins < 0").empty
    assert simulation.things(where="self.coins < 0")["kind"].str.upper().empty
    assert goods.to_dict("index") == simulation.summary()["goods"]
    assert list(simulation.areas(inside="village-1").index) == list(simulation.state("village-1")["areas"])


def test_expressions_series_and_events() -> None:
    simulation = loci.Simulation(VILLAGE)
    asked = ["store.coal", "store.coal > 5", "clock.weekday", "householder-2.stove", "clock.hour / 4", "none"]
    assert [simulation.evaluate(it) for it in asked] == [100, True, "monday", "stove-2", 1.5, None]
    assert simulation.drain_events().empty
    simulation.record_events()
    series = simulation.series("15h", {"hour": "clock.hour", "coal": "store.coal"}, every="6h")
    assert series["hour"].to_dict() == {0: 6, 0.25: 12, 0.5: 18, 0.625: 21}
    events = simulation.drain_events()
    assert events["t"].is_monotonic_increasing
    assert 2 * len(events.query("event == 'did' and what == 'dig'")) == simulation.goods().loc["coal", "made"] > 0


def test_an_actor_recalls_what_it_was_told(command: Command) -> None:
    simulation = loci.Simulation(loci.World.from_text(code_blocks("memory.md", "toml")[0]))
    simulation.advance("1d")
    simulation.save("day")
    answer = simulation.recall("cy", about="bob")
    assert answer == json.loads(command("recall", "day", "cy", "--about=bob", "--json"))
    assert [episode["told_by"] for episode in answer["episodes"]] == [["ann"]]
    assert {episode["area"] for episode in simulation.recall("ann", between=("1h", "2h"))["episodes"]} == {"yard"}


@pytest.mark.parametrize("name", ["plain", "12", "true", "[a", 'q"u\\o\nte', "é 🙂 \x7f", " ", "17:00", "2024-01-01"])
def test_a_text_stays_a_text(name: str) -> None:
    assert loci.World(VILLAGE, set={"world.name": name}).name == name


def test_python_s_values_become_the_world_s() -> None:
    values = {
        "world.start": "17:00",
        "thing.miner.count": np.int64(2),
        "thing.store.goods": {"coal": 7},
        "thing.miner.goals": ("idle",),
        "kind.stove.props.warmth": np.float32(0.5),
        "kind.stove.props.lit": np.True_,
        "interaction.stoke.when": "target.lit",
        "interaction.dig.takes": timedelta(minutes=90),
    }
    world = loci.World(VILLAGE, set=values)
    asked = ["clock.hour", "count(miner)", "store.coal", "stove-1.warmth", "stove-1.lit"]
    assert [loci.Simulation(world).evaluate(it) for it in asked] == [17, 2, 7, 0.5, True]
    assert world.counts["actors"] == 22
    with pytest.raises(TypeError, match="no such value as None"):
        loci.World(VILLAGE, set={"world.name": None})


def test_errors_carry_the_loader_s_messages() -> None:
    Path("wrong.toml").write_text(VILLAGE.read_text().replace('kind = "miner"', 'kind = "minor"'))
    with pytest.raises(loci.WorldError, match=r"wrong\.toml:\d+:\d+: unknown kind `minor`") as caught:
        loci.World("wrong.toml")
    [mistake] = pickle.loads(pickle.dumps(caught.value)).mistakes
    assert (mistake.file, mistake.suggestion) == ("wrong.toml", "did you mean `miner`?")
    assert "minor" in Path("wrong.toml").read_text().splitlines()[mistake.line - 1]

    simulation = loci.Simulation(VILLAGE)
    before = simulation.hash
    for error, mention, call in [
        (loci.CommandError, "did you mean `store`", lambda: simulation.state("stor")),
        (loci.CommandError, "coal", lambda: simulation.submit("do use 999 coal from store")),
        (loci.CommandError, "observe", lambda: simulation.submit("obsreve village")),
        (loci.CommandError, "`coal`", lambda: simulation.evaluate("store.cool")),
        (loci.CommandError, "10,000 years", lambda: simulation.advance(timedelta(days=4_000_000))),
        (loci.SnapshotError, "cut short", lambda: loci.Simulation.from_bytes(simulation.to_bytes()[:100])),
        (FileNotFoundError, "cannot read nothing.loci", lambda: loci.Simulation.load("nothing.loci")),
        (FileNotFoundError, "cannot write", lambda: simulation.save("no/folder.loci")),
        (ValueError, "soon", lambda: simulation.advance("soon")),
        (ValueError, "negative", lambda: simulation.advance(timedelta(hours=-1))),
        (TypeError, "timedelta", lambda: simulation.advance(5)),
        (ValueError, "threads", lambda: loci.Simulation(VILLAGE, threads=0)),
    ]:
        with pytest.raises(error, match=mention):
            call()
    assert simulation.hash == before


def test_an_advance_lets_other_threads_run_and_stops_whole_at_ctrl_c() -> None:
    """The advance would take days, so it ends only if the other thread runs meanwhile."""
    simulation = loci.Simulation(VILLAGE)

    def interrupt() -> None:
        while simulation.now == timedelta(0):
            pass
        signal.raise_signal(signal.SIGINT)

    signal.signal(signal.SIGINT, signal.default_int_handler)
    threading.Thread(target=interrupt, daemon=True).start()
    with pytest.raises(KeyboardInterrupt):
        simulation.advance("3000000d")
    unbroken = loci.Simulation(VILLAGE)
    unbroken.advance(simulation.now)
    assert unbroken.hash == simulation.hash


@pytest.mark.filterwarnings("ignore:.*fork.*:DeprecationWarning")
def test_a_forked_process_can_go_on_with_threads_of_its_own() -> None:
    simulation = loci.Simulation("valley", threads=2)
    simulation.advance("1h")
    child = multiprocessing.get_context("fork").Process(target=simulation.advance, args=["2h"], daemon=True)
    child.start()
    child.join(120)
    assert child.exitcode == 0


def test_a_player_is_named_travels_and_is_owed() -> None:
    Path("land.toml").write_text(
        """
        world.use = ["standard"]
        kind.lord.props.owes = { toward = "person" }
        area = { farm = {}, keep = {} }
        path = [{ from = "farm", to = "keep", takes = "1h" }]
        thing.baron = { kind = "lord", in = "keep" }
        """
    )
    simulation = loci.Simulation("land.toml")
    name = simulation.submit("spawn player in farm as hero with hunger = 7")
    simulation.submit("do baron.owes(hero) += 3")
    simulation.submit("travel hero to keep")
    simulation.advance("2h")
    things = simulation.state()["things"]
    assert (things[name]["given_name"], things[name]["in"]) == ("hero", "keep")
    assert things["baron"]["ties"] == {"owes": {name: 3}}
    assert simulation.evaluate("baron.owes(hero)") == 3


def test_a_history_is_a_frame() -> None:
    Path("brawl.toml").write_text(code_blocks("memory.md", "toml")[0])
    simulation = loci.Simulation("brawl.toml")
    assert simulation.history().empty
    simulation.advance("1d")
    assert simulation.history("ann")[["says", "known_by"]].values.tolist() == [["bob hit ann", 3]]
