"""The shape that docs/architecture.md gives the code."""

import re

import pytest

from helpers import ROOT

TABLE = (ROOT / "docs/architecture.md").read_text().split("| library |")[1].split("\n\n")[0]
LIBRARIES = [name for row in TABLE.splitlines()[2:] for name in re.findall(r"`(\w+)`", row.split("|")[1])]


def sources(folder):
    return [path for path in (ROOT / folder).rglob("*") if path.suffix in (".cpp", ".hpp", ".cu", ".js", ".py")]


def test_the_table_has_every_library():
    assert sorted(LIBRARIES) == sorted(path.name for path in (ROOT / "libs").iterdir())


@pytest.mark.parametrize("library", LIBRARIES)
def test_a_library_uses_only_those_above_it(library):
    allowed = set(LIBRARIES[: LIBRARIES.index(library) + 1])
    assert set(re.findall(r"candle::(\w+)", (ROOT / "libs" / library / "CMakeLists.txt").read_text())) <= allowed
    for path in sources(f"libs/{library}"):
        included = re.findall(r'#include ["<](.*)[">]', path.read_text())
        assert {name.split("/")[1] for name in included if name.startswith("candle/")} <= allowed, path
        assert not any(".." in name for name in included), path
        if library != "learn" or "include" in path.relative_to(ROOT).parts:
            assert not any(re.match("(torch|ATen|c10)/", name) for name in included), path


def test_no_file_is_over_400_lines():
    files = [path for folder in ("libs", "apps", "tests", "tools") for path in sources(folder)]
    assert [path for path in files if path.read_text().count("\n") > 400] == []
