"""`tools/run install`, tried with the checkout and its environment out of sight."""

import os
import re
import shutil
import subprocess
from pathlib import Path

import numpy as np
import pytest

from helpers import ROOT, TINY_DATA, TINY_TRAINING, arrays, run, settings
from infer_helpers import REGION
from package.install import library_specs

PROGRAMS = ["candle-head", "simgen", "candle-train", "candle-infer", "candle-infer-model", "candle-eval"]
SYSTEM_PATH = f"/usr/local/bin:{os.defpath}"
HIDE = 'mount -t tmpfs none "$1" && mount -t tmpfs none "$2" && shift 2 && exec "$@"'


@pytest.fixture(scope="module")
def prefix(tmp_path_factory):
    folder = tmp_path_factory.mktemp("install") / "my programs"
    run(ROOT / "tools/run", "install", folder)
    yield folder
    shutil.rmtree(folder)


@pytest.fixture
def elsewhere(prefix, tmp_path):
    """Runs a command as one who has the installation, and neither the checkout nor its variables."""
    private = ["unshare", "--map-root-user", "--mount"]
    if subprocess.run([*private, "true"], capture_output=True).returncode != 0:
        pytest.skip("needs user namespaces, to hide the checkout")
    environment = Path(shutil.which("ninja")).parents[1].resolve()
    variables = {
        "PATH": f"{prefix / 'bin'}:{SYSTEM_PATH}",
        "HOME": str(tmp_path),
        "OMPI_ALLOW_RUN_AS_ROOT": "1",
        "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM": "1",
    }
    hidden = [*private, "sh", "-c", HIDE, "sh", environment, ROOT]
    return lambda *command: run(*hidden, *command, env=variables, cwd=tmp_path)


def test_programs_look_for_libraries_only_in_the_prefix(prefix):
    for program in PROGRAMS:
        paths = re.findall(r"PATH\).*\[(.*)\]", run("readelf", "-d", prefix / "bin" / program).stdout)
        assert paths == ["$ORIGIN/../lib/candle/runtime/lib"]


def test_the_whole_path_runs_without_the_checkout(elsewhere, prefix, dataset, cap, tmp_path):
    demo = prefix / "share/candle/configs/demo.yaml"
    two = ["candle-mpirun", "--oversubscribe", "-n", 2]
    elsewhere(*two, "simgen", demo, "--out", "data", *settings(TINY_DATA))
    elsewhere(*two, "candle-train", demo, "--dataset", "data", "--out", "run", *settings(TINY_TRAINING))
    assert (tmp_path / "run/model.safetensors").exists()
    elsewhere("candle-eval", "--version")

    cap.raw(cap.rhythm(1) + cap.noise(1)).save(tmp_path / "rhythm_raw.fif", verbose="error")
    elsewhere("candle-head", "--out", "head.h5")
    elsewhere("candle-infer", "rhythm_raw.fif", "--head", "head.h5", "--out", "installed")
    run("candle-infer", "rhythm_raw.fif", "--head", cap.head, "--write", "none", "--out", "built", cwd=tmp_path)
    installed, built = (arrays(tmp_path / name / "rhythm_raw/sources.h5")["map"] for name in ("installed", "built"))
    np.testing.assert_allclose(installed, built, atol=1e-4 * built.max())
    assert built.max() > 0
    assert (tmp_path / "installed/rhythm_raw/report.html").exists()


def test_ucx_is_told_to_start_quickly(elsewhere, prefix):
    assert "UCX_MEM_EVENTS=n" in elsewhere(prefix / "lib/candle/runtime/bin/ucx_info", "-c").stdout


def test_installing_again_keeps_the_libraries_and_other_files(prefix):
    (prefix / "bin/mine").write_text("mine")
    assert "libraries" not in run(ROOT / "tools/run", "install", prefix).stderr
    assert (prefix / "bin/mine").read_text() == "mine"
    run(prefix / "bin/simgen", "--version")


def test_a_prefix_that_cannot_be_made_is_named(tmp_path):
    (tmp_path / "file").touch()
    assert str(tmp_path / "file") in run(ROOT / "tools/run", "install", tmp_path / "file", expect=2).stderr


def test_an_outside_project_links_the_libraries(elsewhere, prefix, cap, tmp_path):
    if not all(shutil.which(tool, path=SYSTEM_PATH) for tool in ("cmake", "c++", "make")):
        pytest.skip("needs the system's own cmake, make and C++ compiler")
    shutil.copytree(ROOT / "tests/package", tmp_path / "project")
    # With -march=native, Eigen's allocations differ from the libraries' unless the package sees to it.
    options = [f"-DCMAKE_PREFIX_PATH={prefix}", "-DCMAKE_CXX_FLAGS=-march=native"]
    elsewhere("cmake", "-S", "project", "-B", "build", *options)
    elsewhere("cmake", "--build", "build")
    by_sloreta, by_model = map(int, elsewhere("build/outside").stdout.split())
    position = arrays(cap.head)["position"]
    assert by_sloreta == REGION
    assert np.linalg.norm(position[by_model] - position[REGION]) < 0.04


def test_the_cuda_environment_follows_the_plain_one():
    expected = run(ROOT / "tools/package/cuda-environment").stdout
    assert (ROOT / "environment-cuda.yml").read_text() == expected, "run the command in its second line"


def test_the_recipe_has_the_environments_libraries():
    recipe = (ROOT / "tools/package/recipe.yaml").read_text()
    host = re.findall(r"- (.+)", recipe.split("  host:\n")[1].split("  run:\n")[0])
    assert [spec.replace(".*", "").replace(" ", "=") for spec in host] == library_specs(ROOT / "environment.yml")
    assert re.search(r'version: "(.+)"', recipe)[1] == run("simgen", "--version").stdout.strip()
