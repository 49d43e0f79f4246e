import copy
import multiprocessing
import pickle
import shutil
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import pytest
from conftest import VILLAGE, files

import genius_loci as loci


def test_a_world_carries_its_files_and_settings() -> None:
    shutil.copy(VILLAGE, "mine.toml")
    world = loci.World("mine.toml", set={"thing.miner.count": 3})
    loci.Batch(world, seeds=[1], vary={"world.start": ["05:00", "06:00"]}, span="1h").run("first")
    parcel = pickle.dumps(world)
    Path("mine.toml").unlink()

    sent = pickle.loads(parcel)
    assert (sent.name, sent.counts) == (world.name, world.counts)
    assert loci.Simulation(sent).to_bytes() == loci.Simulation(world).to_bytes()
    loci.Batch(sent, seeds=[1], vary={"world.start": ["05:00", "06:00"]}, span="1h").run("second")
    assert files("second") == files("first")
    with pytest.raises(loci.WorldError, match="hungr"):
        loci.Batch(sent, seeds=[1], vary={"kind.miner.props.hungr": [1, 2]})


def test_a_batch_carries_its_world_and_script() -> None:
    shutil.copy(VILLAGE, "mine.toml")
    Path("script").write_text("10m do make 9 coal in store")
    batch = loci.Batch("mine.toml", seeds=[1, 2], vary={"thing.miner.count": [2, 3]}, span="1h", script="script")
    parcel = pickle.dumps(batch)
    Path("mine.toml").unlink()
    Path("script").unlink()

    sent = pickle.loads(parcel)
    assert len(sent) == len(copy.deepcopy(batch)) == 4
    batch.run("first")
    sent.run("second")
    assert files("second") == files("first")


def test_both_go_to_another_process() -> None:
    world = loci.World("valley", set={"area.village.count": 1})
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        begun, runs = pool.submit(loci.Simulation, world, 7), pool.submit(len, loci.Batch(VILLAGE, seeds="1-3"))
        assert (begun.result().hash, runs.result()) == (loci.Simulation(world, 7).hash, 3)


def test_a_damaged_pickle_is_an_error() -> None:
    parcel = pickle.dumps(loci.World.from_text("area.yard = {}"))
    with pytest.raises(loci.WorldError):
        pickle.loads(parcel.replace(b"area.yard", b"arae.yard"))
    with pytest.raises(ValueError, match="roots"):
        pickle.loads(parcel.replace(b"roots", b"rooty"))
    with pytest.raises(loci.BatchError, match="cannot be read"):
        pickle.loads(pickle.dumps(loci.Batch(VILLAGE, seeds=[1])).replace(b"manifest", b"manyfest"))
