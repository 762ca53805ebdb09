"""What the manual names exists, and its tutorials run."""

import functools
import json
import re
import shutil

import mne
import numpy as np
import pytest

from bench._timing import template_folder
from helpers import ROOT, arrays, run
from infer_helpers import OTHER_REGION
from manual import PAGES, PROGRAMS, command_lines, follow, inline_code, our_command, prose
from recording_files import read_table, write_edf

each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
# Of SLURM, Open MPI and CMake.
FOREIGN_OPTIONS = re.compile(
    "--(bind-to|mpi|gpus|gres|cpus|ntasks|nodes|array|dependency|signal|requeue|mem|partition|account)"
)


@functools.cache
def options_of(program):
    return set(re.findall(r"--[a-z][\w-]*", run(program, "--help").stdout))


def settings_known():
    keys, path = set(), []
    for indent, name in re.findall(r"^( *)(\w+):", (ROOT / "configs/defaults.yaml").read_text(), re.MULTILINE):
        path[len(indent) // 2 :] = [name]
        keys.add(".".join(path))
    return keys


def anchors(page):
    titles = re.findall(r"^#+ (.*)", prose(page), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", title.lower()).replace(" ", "-") for title in titles}


@each_page
def test_links_and_paths_lead_somewhere(page):
    for target, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", prose(page)):
        file = page.parent / target if target else page
        assert file.exists(), target
        assert not anchor or anchor in anchors(file), f"{target}#{anchor}"
    paths = re.findall(r"(?<![\w/.$-])(?:configs|jobs|tools|docs|libs|tests|cmake)/[\w/.*-]*\w", page.read_text())
    assert [path for path in paths if "NAME" not in path and not any(ROOT.glob(path))] == []
    for name in re.findall(r"tools/run bench ([a-z_]+)", page.read_text()):
        assert (ROOT / "tools/bench" / f"{name}.py").exists(), name


@each_page
def test_options_and_settings_exist(page):
    for words in filter(None, map(our_command, command_lines(page) + inline_code(page))):
        assert {word.split("=")[0] for word in words if word.startswith("--")} <= options_of(words[0]), words
    if page.name not in ("cluster.md", "install.md"):  # which also name the options of scripts
        named = {code.split()[0].split("=")[0] for code in inline_code(page) if re.match("--[a-z]", code)}
        assert {name for name in named if not FOREIGN_OPTIONS.match(name)} <= set().union(*map(options_of, PROGRAMS))

    known = settings_known()
    sections = "|".join({key.split(".")[0] for key in known if "." in key})
    keys = set(re.findall(r"--set '?([a-z_.]+)=", page.read_text()))
    keys |= {
        found[0] for code in inline_code(page) if (found := re.match(rf"({sections})\.[a-z_.]*[a-z](?![\w?])", code))
    }
    assert {key for key in keys if not re.search(r"\.(nii|gz|safetensors|md|yaml|sbatch)$", key)} <= known


def test_the_readme_lists_every_page():
    assert [page.name for page in (ROOT / "docs").glob("*.md") if f"(docs/{page.name})" not in prose(PAGES[0])] == []


def test_the_tutorial_for_a_recording_runs(tmp_path, cap):
    times = [11, 12.5, 14]
    volts = cap.spikes(15, times, OTHER_REGION) + cap.noise(15)
    write_edf(tmp_path / "spikes.edf", cap.names, volts, events=[(time, 0, "spike") for time in times])
    shutil.copytree(template_folder(), tmp_path / "subjects/s01")
    head = arrays(cap.head)
    rows = ["\t".join(map(str, [name, *at])) for name, at in zip(cap.names, head["sensors/position"], strict=True)]
    (tmp_path / "s01.tsv").write_text("\n".join(["name\tx\ty\tz", *rows]))
    vertices = np.flatnonzero(head["vertex_region"] == OTHER_REGION) - len(head["vertex_region"]) // 2
    mne.Label(vertices, hemi="rh").save(tmp_path / "resection-rh.label")
    (tmp_path / "resection-rh.label").rename(tmp_path / "rh.resection.label")

    assert follow(ROOT / "docs/tutorial-recording.md", tmp_path) == 6
    assert json.loads((tmp_path / "own/spikes/summary.json").read_text())["resection_mm"] < 25
    assert len(arrays(tmp_path / "flank/spikes/sources.h5")["map"]) == 5


def test_the_tutorial_for_a_study_runs(tmp_path):
    assert follow(ROOT / "docs/tutorial-study.md", tmp_path) == 5
    rows = read_table(tmp_path / "scores/summary.tsv")
    assert {row["method"] for row in rows} >= {"ours", "no-denoiser", "candle", "sloreta", "eloreta"}
    assert {row["reference"] for row in rows} == {"ours"}
