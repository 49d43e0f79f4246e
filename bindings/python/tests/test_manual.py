"""The manual's Python is run as it stands."""

import doctest
from pathlib import Path

import pytest
from conftest import DOCS, code_blocks

import genius_loci


def test_the_package_s_own_example() -> None:
    assert doctest.testmod(genius_loci) == (0, 5)


def test_the_python_page(capsys: pytest.CaptureFixture[str]) -> None:
    Path("docs").symlink_to(DOCS)
    names = {}
    # The cluster's example needs a scheduler, and test_dask.py has one.
    for block in code_blocks("python.md", "python"):
        if "Client(" not in block:
            exec(block, names)
    assert len(names["results"].runs) == 12
    assert "did you mean `village`" in capsys.readouterr().out
