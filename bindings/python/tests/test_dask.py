"""On a real cluster of two worker processes."""

import os
import shutil
import signal
import time
from collections.abc import Iterator
from pathlib import Path

import pytest
from conftest import VILLAGE, files
from distributed import Client, LocalCluster

import genius_loci as loci
import genius_loci.dask


@pytest.fixture
def client(tmp_path_factory: pytest.TempPathFactory, monkeypatch: pytest.MonkeyPatch) -> Iterator[Client]:
    """Its workers have a working folder and a temporary one of their own."""
    elsewhere = tmp_path_factory.mktemp("workers")
    with monkeypatch.context() as patch:
        patch.chdir(elsewhere)
        cluster = LocalCluster(
            n_workers=2,
            threads_per_worker=1,
            processes=True,
            host="127.0.0.1",
            dashboard_address="127.0.0.1:0",
            worker_dashboard_address="127.0.0.1:0",
            env={"TMPDIR": str(elsewhere)},
        )
    with cluster, Client(cluster) as client:
        yield client


def is_in_a_run(process: int) -> bool:
    def name(thread: Path) -> str:
        try:
            return (thread / "comm").read_text().strip()
        except OSError:
            return ""

    return "loci-worker" in map(name, Path(f"/proc/{process}/task").iterdir())


def test_a_killed_worker_s_runs_are_done_by_others_with_no_shared_files(client: Client) -> None:
    Path("world").mkdir()
    shutil.copy(VILLAGE, "world/world.toml")
    Path("world/script").write_text("1d do make 9 coal in store")
    vary = {"thing.miner.count": [2, 6]}
    batch = loci.Batch("world", seeds="1-8", vary=vary, span="4d", track="store.coal", script="world/script")
    batch.run("local")
    shutil.rmtree("world")
    victim = min(client.run(os.getpid).values())
    stored_at_the_kill = []

    def kill_midway(ended: int, total: int) -> None:
        assert (total, len(list(Path("out").glob("runs/*/result.json")))) == (16, ended)
        if ended >= 3 and not stored_at_the_kill:
            for _ in range(100):
                if is_in_a_run(victim):
                    os.kill(victim, signal.SIGKILL)
                    stored_at_the_kill.append(ended)
                    return
                time.sleep(0.005)

    results = genius_loci.dask.run(client, batch, "out", progress=kill_midway)
    assert stored_at_the_kill[0] < 16
    assert victim not in client.run(os.getpid).values()
    assert list(results.runs["status"]) == ["done"] * 16
    assert files("out") == files("local")


def test_it_finishes_what_others_began_and_records_failures(client: Client) -> None:
    Path("script").write_text("90m do use 50 coal from store")
    vary = {"thing.store.goods.coal": [10, 500]}
    batch = loci.Batch(VILLAGE, seeds="1-3", vary=vary, span="2h", every="1h", script="script")
    told = []
    with pytest.warns(loci.FailedRunsWarning):
        batch.run("local")
    with pytest.warns(loci.FailedRunsWarning):
        batch.run("out", part="2/2")
    with pytest.warns(loci.FailedRunsWarning, match="3 of 6 runs failed"):
        genius_loci.dask.run(client, batch, "out", progress=lambda *counts: told.append(counts))
    assert told == [(1, 4), (2, 4), (3, 4), (4, 4)]
    assert files("out") == files("local")


def test_a_run_that_no_worker_can_do_is_recorded_and_can_be_done_later(client: Client) -> None:
    batch = loci.Batch(VILLAGE, seeds="1-2", span="1h")
    usable = min(client.run(lambda: os.environ["TMPDIR"]).values())
    client.run(lambda: os.environ.update(TMPDIR=f"{usable}/missing"))
    with pytest.warns(loci.FailedRunsWarning, match="2 of 2 runs failed.*FileNotFoundError"):
        genius_loci.dask.run(client, batch, "out", retries=1)
    client.run(lambda: os.environ.update(TMPDIR=usable))
    genius_loci.dask.run(client, batch, "out")
    batch.run("local")
    assert files("out") == files("local")
