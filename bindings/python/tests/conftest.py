"""What the tests share. They run against the installed package, and compare it with the `loci` command."""

import os
import subprocess
from collections.abc import Callable
from pathlib import Path

import pytest

REPOSITORY = Path(__file__).parents[3]
DOCS = REPOSITORY / "docs"
VILLAGE = DOCS / "batch" / "village.toml"

Command = Callable[..., str]


@pytest.fixture(autouse=True)
def _in_an_empty_folder(tmp_path: Path, monkeypatch: pytest.MonkeyPatch) -> None:
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def command() -> Command:
    """Runs the `loci` that `$LOCI` names, or that is on the path, and returns what it prints."""

    def run(*words: object) -> str:
        line = [os.environ.get("LOCI", "loci"), *map(str, words)]
        return subprocess.run(line, stdout=subprocess.PIPE, text=True, check=True).stdout

    return run


def files(folder: str) -> dict[str, bytes]:
    return {str(path.relative_to(folder)): path.read_bytes() for path in Path(folder).rglob("*") if path.is_file()}


def code_blocks(page: str, language: str) -> list[str]:
    blocks = (DOCS / page).read_text().split("```")[1::2]
    return [block.removeprefix(language) for block in blocks if block.startswith(f"{language}\n")]
