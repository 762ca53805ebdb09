import pytest

from fault_helpers import make_tiny_study
from helpers import DEMO, REAL_DATA, TINY_DATA, TINY_TRAINING, run, settings
from infer_helpers import make_cap


@pytest.fixture(scope="session", autouse=True)
def _own_cache(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("CANDLE_CACHE", str(tmp_path_factory.mktemp("cache")))
        yield


@pytest.fixture(scope="session")
def cap(tmp_path_factory):
    return make_cap(tmp_path_factory.mktemp("cap"))


@pytest.fixture(scope="session")
def tiny(tmp_path_factory):
    return make_tiny_study(tmp_path_factory.mktemp("tiny"))


@pytest.fixture(scope="session")
def real_data():
    if not (REAL_DATA / "recordings").is_dir():
        pytest.skip("needs other people's data; set CANDLE_TEST_DATA")
    return REAL_DATA


@pytest.fixture(scope="session")
def dataset(tmp_path_factory):
    folder = tmp_path_factory.mktemp("dataset")
    run("simgen", DEMO, "--out", folder, *settings(TINY_DATA))
    return folder


@pytest.fixture(scope="session")
def trained(tmp_path_factory, dataset):
    folder = tmp_path_factory.mktemp("run")
    run("candle-train", DEMO, "--dataset", dataset, "--out", folder, *settings(TINY_TRAINING))
    return folder
