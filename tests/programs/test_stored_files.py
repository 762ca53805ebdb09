"""Files that earlier programs wrote still open, whole. store_files.py made each folder of tests/stored."""

import shutil

import h5py
import pytest
import safetensors

import made_up
from helpers import ROOT, arrays, run
from infer_helpers import relative_error
from store_files import EXPORT, INFER, REGION, SIMGEN, TRAIN, write_recording
from train_helpers import column

STORED = ROOT / "tests/stored"


@pytest.fixture(params=sorted(folder.name for folder in STORED.iterdir()))
def old(request, tmp_path, monkeypatch):
    shutil.copytree(STORED / request.param, tmp_path, dirs_exist_ok=True)
    made_up.write_inputs(tmp_path)
    monkeypatch.chdir(tmp_path)
    return tmp_path


def assert_still_holds(new_file, old_file, tolerance, but=()):
    """Whoever read an array of the old file finds it in the new."""
    new = arrays(new_file)
    for name, values in arrays(old_file).items():
        if name in but:
            assert name in new
        elif values.dtype.kind == "f" and values.any():
            assert relative_error(new[name], values) < tolerance, name
        else:
            assert new[name].tolist() == values.tolist(), name


def test_a_data_set_is_verified_and_gives_the_same_samples(old):
    before = (old / "data/dataset.h5").read_bytes()
    assert "every checksum holds" in run(*SIMGEN).stderr
    assert (old / "data/dataset.h5").read_bytes() == before
    assert_still_holds(old / "data/samples.h5", old / "samples.h5", 1e-4)


def test_a_run_goes_on_as_it_would_have(old):
    assert "from step 4 to 8" in run(*TRAIN, "--out", "run", "--set", "train.device=cpu").stderr
    assert column(old / "run", "loss") == pytest.approx(column(old / "longer", "loss"), rel=1e-3)


def test_a_head_and_a_model_give_the_same_sources(old):
    write_recording(old)
    run(*INFER, "--model", "run", "--write", "none", "--out", "out")
    assert_still_holds(old / "out/recording/sources.h5", old / "sources.h5", 1e-3, but=["notes"])

    run(*INFER, "--method", "sloreta", "--write", "gifti", "--out", "classical")
    assert arrays(old / "classical/recording/sources.h5")["map"].argmax() == REGION


def test_inputs_for_another_tool_are_the_same(tmp_path):
    old = STORED / "version-1-checksums"
    shutil.copytree(old / "data", tmp_path / "data")
    made_up.write_inputs(tmp_path)
    run(*EXPORT, "--out", ".", cwd=tmp_path)
    assert_still_holds(tmp_path / "inputs.h5", old / "inputs.h5", 1e-4)


def format_of(file):
    if file.suffix == ".h5":
        with h5py.File(file) as contents:
            return contents.attrs["format"], int(contents.attrs["format_version"])
    with safetensors.safe_open(file, "numpy") as contents:
        return file.stem, int(contents.metadata()["format_version"])


def formats_in(*folders):
    files = [file for folder in folders for file in folder.rglob("*") if file.suffix in (".h5", ".safetensors")]
    return {format_of(file) for file in files}


def test_every_version_that_is_written_today_has_a_stored_file(tmp_path, tiny):
    shutil.copytree(tiny.folder, tmp_path, dirs_exist_ok=True)
    run("simgen", "settings.yaml", "--out", "data", "--export", 1, cwd=tmp_path)
    run(*EXPORT, "--out", ".", cwd=tmp_path)
    today = formats_in(tmp_path, tiny.reference("infer"))
    assert len(today) == 7
    assert today <= formats_in(STORED)
