import json
from pathlib import Path

import pytest
from conftest import VILLAGE, Command, files

import genius_loci as loci


def test_the_folder_is_the_command_s_and_either_can_finish_it(command: Command) -> None:
    Path("script").write_text("1h do make 9 coal in store")
    flags = ["batch", VILLAGE, "--seeds=1-3", "--set=world.start=05:00", "--vary=thing.miner.count=2,6"]
    flags += ["--vary=interaction.dig.takes=20m-30m,1h", "--for=6h", "--every=4h", "--sample=2h", "--script=script"]
    flags += ["--track=coal=store.coal", "--observe=village", "--json"]
    command(*flags, "--out=theirs")
    batch = loci.Batch(
        loci.World(VILLAGE, set={"world.start": "05:00"}),
        seeds=[3, 1, 2],
        vary={"thing.miner.count": range(2, 7, 4), "interaction.dig.takes": ["20m-30m", "1h"]},
        span="6h",
        every="4h",
        sample="2h",
        track={"coal": "store.coal"},
        observe="village",
        script="script",
    )
    told = []
    results = batch.run("ours", progress=lambda *counts: told.append(counts))
    assert files("ours") == files("theirs")
    assert (len(batch), told[-1]) == (12, (12, 12))

    assert list(batch.run("both", part="2/3").runs["run"]) == [2, 5, 8, 11]
    assert json.loads(command(*flags, "--out=both"))["ran"] == 8
    assert files("both") == files("theirs")

    assert results.snapshot(5).hash == results.runs.set_index("run").loc[5, "hash"]
    then, earlier = "run == 5 and time_ms == 4 * 3600000", results.snapshot(5, "4h")
    assert results.tracked.query(then)["value"].item() == earlier.evaluate("store.coal")
    assert results.goods.query(then)["held"].item() == earlier.goods().loc["coal", "held"]
    assert results.activities.query(then).set_index("activity")["rounds"].equals(earlier.activities()["rounds"])


def test_results_give_back_the_texts_that_went_in() -> None:
    names = ["=1+1", "NA", "-x", "'quoted", 'a,\n"b"']
    batch = loci.Batch(VILLAGE, seeds=[2**64 - 1], vary={"world.name": names}, span="1m", track="-store.coal")
    results = batch.run("out")
    assert (list(results.runs["world.name"]), set(results.runs["seed"])) == (names, {2**64 - 1})
    assert set(zip(results.tracked["name"], results.tracked["value"], strict=True)) == {("-store.coal", -100)}
    assert "\n1,18446744073709551615,'=1+1," in Path("out/runs.csv").read_text()


def test_bad_input_is_refused_at_once() -> None:
    for error, mention, arguments in [
        (loci.WorldError, "did you mean `miner`", {"vary": {"thing.minor.count": [1]}}),
        (loci.WorldError, "with thing.miner.count=-1", {"vary": {"thing.miner.count": [1, -1]}}),
        (loci.BatchError, "cannot track", {"track": ["store.cool"]}),
        (TypeError, "a list of values", {"vary": {"thing.miner.count": "1,2"}}),
        (ValueError, "no values", {"vary": {"thing.miner.count": []}}),
        (TypeError, "expected seeds", {"seeds": 8}),
        (ValueError, "expected seeds", {"seeds": []}),
        (ValueError, "at most", {"seeds": range(10**12)}),
        (ValueError, "abstract", {"detail": "some"}),
    ]:
        with pytest.raises(error, match=mention):
            loci.Batch(VILLAGE, **{"seeds": [1]} | arguments)
    loci.Batch(VILLAGE, seeds=[1], span="1m").run("out")
    with pytest.raises(loci.BatchError, match="holds a different batch"):
        loci.Batch(VILLAGE, seeds=[2], span="1m").run("out")
    with pytest.raises(FileNotFoundError):
        loci.Results("nowhere")


def test_failed_runs_are_a_warning() -> None:
    Path("script").write_text("0s do use 50 coal from store")
    batch = loci.Batch(VILLAGE, seeds=[1], vary={"thing.store.goods.coal": [10, 90]}, span="1m", script="script")
    with pytest.warns(loci.FailedRunsWarning, match="1 of 2 runs failed") as caught:
        assert list(batch.run("out").runs["status"]) == ["failed", "done"]
    assert caught[0].filename == __file__


def test_an_interrupted_batch_saves_and_goes_on() -> None:
    def interrupt(*_: int) -> None:
        if Path("out/runs/1").exists():
            raise KeyboardInterrupt

    batch = loci.Batch(VILLAGE, seeds=[1], span="60d", snapshots=False)
    with pytest.raises(KeyboardInterrupt):
        batch.run("out", progress=interrupt)
    assert Path("out/runs/1/checkpoint.loci").exists()
    assert loci.Results("out").runs.empty
    for out in ["out", "unbroken"]:
        batch.run(out)
    assert files("out") == files("unbroken")
