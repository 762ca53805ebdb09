"""Files of our own that are cut short or have a flipped bit: each is refused, mended, or harmless."""

import os
import random
import shutil

import h5py
import numpy as np
import pytest

from fault_helpers import HEAD, TRIES, Study, assert_as_if_undisturbed, command, results
from helpers import arrays
from train_helpers import column

WITH_MODEL = "candle-infer recordings/r3.edf --head head.h5 --model run --write none"


@pytest.fixture
def study(tmp_path, tiny):
    return Study(shutil.copytree(tiny.folder, tmp_path / "study"))


def flip(file, place, bit=0):
    contents = bytearray(file.read_bytes())
    contents[place] ^= 1 << bit
    file.write_bytes(contents)


def damage(file):
    """Yields once for each fresh damage. A third of it is in the header, where it changes no array."""
    sound, draws = file.read_bytes(), random.Random(file.suffix)
    used = np.flatnonzero(np.frombuffer(sound, np.uint8))
    for attempt in range(TRIES + 1):
        file.unlink()  # another name may share its contents
        file.write_bytes(sound[: draws.randrange(len(sound))] if attempt % 3 == 0 else sound)
        if attempt % 3 > 0:
            flip(file, draws.choice(used if attempt % 3 == 1 else used[:3000]), draws.randrange(8))
        yield attempt


@pytest.mark.parametrize(
    ("name", "program"),
    [
        ("data/dataset.h5", "train"),
        ("data/dataset.h5", "eval"),
        ("head.h5", "infer"),
        ("run/model.safetensors", "eval"),
        ("run/model.safetensors", WITH_MODEL),
    ],
)
def test_a_damaged_input_is_refused_or_changes_nothing(tmp_path, study, name, program):
    def words(out):
        return [*program.split(), "--out", str(out)] if program == WITH_MODEL else command(program, out)

    study.run(words(tmp_path / "sound"))
    statuses = []
    for attempt in damage(study.folder / name):
        status, said = study.attempt(words(tmp_path / str(attempt)))
        statuses.append(status)
        if status == 0:
            assert results(tmp_path / str(attempt)) == results(tmp_path / "sound")
        else:
            assert (status, name in said) == (2, True), said
    assert 2 in statuses


@pytest.mark.parametrize("array", ["heads/leadfield", "heads/skipped", "simulations/activity", "simulations/scale"])
def test_every_record_is_checked_before_it_is_used(tmp_path, study, array):
    dataset = study.folder / "data/dataset.h5"
    with h5py.File(dataset) as file:
        places = file[array].id.get_offset() + np.arange(len(file[array])) * file[array][0].nbytes
    for place in places:
        flip(dataset, place)
    for program in ("train", "eval"):
        assert "run simgen again" in study.run(command(program, tmp_path / program), expect=2).stderr


def test_simgen_mends_its_data_set_or_leaves_it_alone(tmp_path, tiny):
    out = shutil.copytree(tiny.reference("simgen"), tmp_path / "out")
    statuses = []
    for _ in damage(out / "dataset.h5"):
        before = (out / "dataset.h5").read_bytes()
        status, said = tiny.attempt(command("simgen", out))
        statuses.append(status)
        if status == 0:
            assert_as_if_undisturbed(out, tiny.reference("simgen"))
        else:
            assert (status, "dataset.h5" in said) == (2, True), said
            assert (out / "dataset.h5").read_bytes() == before
    assert 0 in statuses


def test_a_data_set_that_lost_its_end_keeps_the_rest(tmp_path, tiny):
    out = shutil.copytree(tiny.reference("simgen"), tmp_path / "out")
    with h5py.File(out / "dataset.h5") as file:
        record = file["simulations/activity"][0].nbytes
        in_catalogue = file["patterns/active"].id.get_chunk_info(0).byte_offset
    os.truncate(out / "dataset.h5", (out / "dataset.h5").stat().st_size - int(2.5 * record))
    assert "0 heads and 3 simulations" in tiny.run(command("simgen", out)).stderr
    assert_as_if_undisturbed(out, tiny.reference("simgen"))

    os.truncate(out / "dataset.h5", in_catalogue)
    assert "cut short" in tiny.run(command("simgen", out), expect=2).stderr
    assert (out / "dataset.h5").stat().st_size == in_catalogue


def test_a_damaged_state_gives_way_to_the_one_before(tmp_path, tiny):
    out = shutil.copytree(tiny.reference("train"), tmp_path / "out")
    for _ in damage(out / "state.safetensors"):
        assert "from step 20 to 24" in tiny.run(command("train", out)).stderr
        assert_as_if_undisturbed(out, tiny.reference("train"))

    for name in ("state.safetensors", "state.previous"):
        flip(out / name, -1)
    before = results(out)
    assert "is damaged" in tiny.run(command("train", out), expect=2).stderr
    assert results(out) == before


def test_a_run_outlives_damage_to_its_model_and_metrics(tmp_path, tiny):
    out = shutil.copytree(tiny.reference("train"), tmp_path / "out")
    flip(out / "model.safetensors", -1)
    os.truncate(out / "metrics.jsonl", 200)
    assert "remove it" in tiny.run(command("train", out), expect=2).stderr
    (out / "model.safetensors").unlink()
    tiny.run(command("train", out))
    assert column(out, "after_step") == [24]
    assert column(out, "best") == [True]


@pytest.mark.parametrize(
    ("words", "entry"),
    [
        (f"candle-head {HEAD} --out OUT/head.h5", "*.h5"),
        (f"candle-head {HEAD} --out OUT/head.h5", "*.png"),
        (f"candle-infer recordings/r3.edf {HEAD} --method sloreta --write none --out OUT", "*.h5"),
    ],
)
def test_a_damaged_cache_entry_is_made_again(tmp_path, tiny, monkeypatch, words, entry):
    def results_of(name):
        tiny.run([word.replace("OUT", str(tmp_path / name)) for word in words.split()])
        return results(tmp_path / name)

    monkeypatch.setenv("CANDLE_CACHE", str(tmp_path / "cache"))
    sound = results_of("sound")
    for attempt in damage(next((tmp_path / "cache").glob(entry))):
        assert results_of(str(attempt)) == sound


def test_a_head_may_still_be_edited_in_python(tmp_path, study, tiny):
    with h5py.File(study.folder / "head.h5", "r+") as file:
        file["leadfield"][...] = np.roll(file["leadfield"], 1, axis=1)
        file.attrs["remark"] = "each region has its neighbour's field"
    study.run(command("infer", tmp_path / "out"))
    edited, plain = (arrays(out / "r3/sources.h5")["map"] for out in (tmp_path / "out", tiny.reference("infer")))
    assert (edited[0].argmax(), plain[0].argmax()) == (4, 3)
