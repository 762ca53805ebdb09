"""Each program that has threads of its own, with several of them. `tools/run sanitize thread` runs these under TSan."""

import numpy as np
import pytest

from helpers import arrays, run
from infer_helpers import OTHER_REGION, REGION, strongest
from recording_files import write_edf
from simgen_helpers import data_in, simgen

THREADS = ["--threads", 3]


def test_a_head_and_its_picture(tmp_path, cap):
    run("candle-head", "--no-cache", *THREADS, "--out", tmp_path / "head.h5")
    assert np.array_equal(arrays(tmp_path / "head.h5")["leadfield"], arrays(cap.head)["leadfield"])
    assert any(tmp_path.glob("*.png"))


def test_a_data_set(tmp_path, dataset):
    run(*simgen(tmp_path), *THREADS)
    np.testing.assert_equal(data_in(tmp_path), data_in(dataset))


@pytest.mark.parametrize(("method", "write"), [("sloreta", "report,figure,stc,gifti,label,nifti"), ("gbf", "none")])
def test_the_windows_of_one_recording(tmp_path, cap, method, write):
    write_edf(tmp_path / "x.edf", cap.names, cap.rhythm(6) + cap.noise(6))
    shared, _ = cap.infer(tmp_path / "x.edf", *THREADS, method=method, write=write)
    alone, _ = cap.infer(tmp_path / "x.edf", "--threads", 1, method=method, out=tmp_path / "alone")
    np.testing.assert_allclose(shared["map"], alone["map"], atol=1e-5 * alone["map"].max())


def test_recordings_side_by_side(tmp_path, cap):
    regions = {tmp_path / f"{number}.edf": region for number, region in enumerate(3 * [REGION, OTHER_REGION])}
    for file, region in regions.items():
        write_edf(file, cap.names, cap.rhythm(1, region))
    options = ["--head", cap.head, "--method", "sloreta", "--write", "figure", "--out", tmp_path / "out"]
    run("candle-infer", *regions, *options, *THREADS)
    for file, region in regions.items():
        assert strongest(arrays(tmp_path / "out" / file.stem / "sources.h5")) == [region]
