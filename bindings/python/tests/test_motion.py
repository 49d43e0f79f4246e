import math
from datetime import timedelta

import pytest
from conftest import REPOSITORY

import genius_loci as loci

FAIR = REPOSITORY / "bindings" / "c" / "tests" / "fair.toml"


def test_a_walker_is_between_tiles_in_the_game_s_space() -> None:
    world = loci.World(FAIR)
    assert (world.space, loci.World("inn").space) == ((100, "z", "left"), (1, "y", "right"))
    fair = loci.Simulation(world)
    fair.advance("1500ms")
    assert fair.motion("walker") == loci.Motion("green", (1300, 2150, 0), (100, 0, 0), 100, 0)
    assert fair.route("walker")[0] == loci.Waypoint("green", (1350, 2150, 0), timedelta(seconds=2))
    assert (fair.journey("walker"), fair.route("bell")) == (None, [])
    assert [fair.area_at(point) for point in [(1300, 2150, 0), (9100, 2200, 40)]] == ["green", "mill"]


def test_a_traveller_has_a_journey_and_a_sitter_a_role() -> None:
    fair = loci.Simulation(FAIR)
    fair.advance("150s")
    assert fair.journey("carter") == loci.Journey("green", "mill", timedelta(0), timedelta(minutes=10), 0.25)
    fair.submit("spawn player in green at 3,2 as hero")
    fair.submit("join hero sitter at stall")
    assert (fair.roles("hero"), fair.roles("bell")) == ([loci.Role("sitter", "stall:seating", "bench#1")], [])


def test_bad_input_is_an_error() -> None:
    fair = loci.Simulation(FAIR)
    for read in fair.motion, fair.route, fair.journey, fair.roles:
        with pytest.raises(loci.CommandError, match="walker"):
            read("wlaker")
    with pytest.raises(loci.CommandError, match="not a position"):
        fair.area_at((0, math.nan, 0))
    with pytest.raises(ValueError, match="length 3"):
        fair.area_at((1, 2))
