import mne
import numpy as np
import pytest
import scipy.io

from helpers import arrays, refused, run
from peers.mne_forward import compare
from recording_files import write_npy
from subjects import TEMPLATE, build, coarse_bem

mne.set_log_level("ERROR")


@pytest.fixture(scope="module")
def exported(tmp_path_factory):
    folder = tmp_path_factory.mktemp("exported")
    return folder / "a-fwd.fif", build(folder, "--electrodes", "biosemi32", "--export", folder / "a-fwd.fif")[0]


def test_mne_localises_with_an_exported_lead_field(tmp_path, exported):
    path, head = exported
    forward = mne.read_forward_solution(path)
    assert np.array_equal(forward["sol"]["data"], head["leadfield"])
    in_surface = mne.transforms.apply_trans(
        mne.transforms.invert_transform(forward["mri_head_t"]), forward["source_rr"]
    )
    assert in_surface == pytest.approx(head["position"], abs=1e-6)

    info = mne.create_info(forward.ch_names, 500.0, "eeg").set_montage("biosemi32")
    evoked = mne.EvokedArray(1e-8 * head["leadfield"][:, 123:124], info).set_eeg_reference(projection=True)
    covariance = mne.make_ad_hoc_cov(info)
    operator = mne.minimum_norm.make_inverse_operator(evoked.info, forward, covariance, fixed=True, depth=None)
    assert np.abs(mne.minimum_norm.apply_inverse(evoked, operator, method="sLORETA").data).argmax() == 123
    assert np.array_equal(build(tmp_path, "--leadfield", path)[0]["leadfield"], head["leadfield"])


@pytest.fixture(scope="module")
def from_mne(tmp_path_factory, exported):
    """MNE's free-orientation solution at every vertex, in a head frame that is not the MRI's."""
    ours = mne.read_forward_solution(exported[0])
    places = {channel["ch_name"]: channel["loc"][:3] for channel in ours["info"]["chs"]}
    info = mne.create_info(ours.ch_names, 500.0, "eeg")
    info.set_montage(mne.channels.make_dig_montage(places, coord_frame="head"))
    sources = mne.setup_source_space(TEMPLATE.name, "all", subjects_dir=TEMPLATE.parent, add_dist=False)
    forward = mne.make_forward_solution(info, ours["mri_head_t"], sources, coarse_bem())
    path = tmp_path_factory.mktemp("mne") / "b-fwd.fif"
    forward.save(path)
    return path, forward


def test_a_forward_solution_of_mnes_becomes_a_head(tmp_path, exported, from_mne):
    head, _ = build(tmp_path, "--leadfield", from_mne[0])
    assert head["sensors/position"] == pytest.approx(exported[1]["sensors/position"], abs=1e-6)
    assert np.median(compare(head["leadfield"], exported[1]["leadfield"])[0]) < 2e-3


@pytest.mark.parametrize("kind", ["npy", "mat"])
def test_a_matrix_with_positions_becomes_a_head(tmp_path, exported, from_mne, kind):
    forward = from_mne[1]
    to_surface = mne.transforms.invert_transform(forward["mri_head_t"])
    every_other = forward["sol"]["data"].reshape(32, -1, 3)[:, ::2] @ to_surface["trans"][:3, :3].T
    np.save(tmp_path / "gain.npy", np.asfortranarray(every_other.reshape(32, -1)))
    scipy.io.savemat(tmp_path / "gain.mat", {"Gain": every_other.reshape(32, -1).astype("f4"), "count": 3})
    positions = 1000 * mne.transforms.apply_trans(to_surface, forward["source_rr"][::2])
    np.savetxt(tmp_path / "dipoles.csv", positions, delimiter=",", header="x,y,z", comments="")
    options = ["--leadfield", tmp_path / f"gain.{kind}", "--dipoles", tmp_path / "dipoles.csv", "--electrodes"]
    head, _ = build(tmp_path, *options, "biosemi32")
    assert np.median(compare(head["leadfield"], exported[1]["leadfield"])[0]) < 0.03
    refused("candle-head", *options, "biosemi64", "--out", tmp_path / "no.h5", naming=["32 rows", "64 channels"])


def test_an_imported_lead_field_keeps_the_subjects_anatomy(tmp_path, real_data):
    subject = ["--subject", real_data / "subjects" / "sample_ecog", "--electrodes", "biosemi32"]
    head, _ = build(tmp_path, *subject)
    np.save(tmp_path / "gain.npy", head["leadfield"])
    run("candle-head", *subject, "--leadfield", tmp_path / "gain.npy", "--no-picture", "--out", tmp_path / "ready.h5")
    recording = write_npy(tmp_path / "a.npy", head["channels"].astype(str), 1e-8 * head["leadfield"][:, 123:124])
    anatomies = []
    for name in ("head", "ready"):
        options = ["--head", tmp_path / f"{name}.h5", "--method", "mne", "--write", "none"]
        run("candle-infer", recording, *options, "--out", tmp_path / name)
        anatomies.append(list(arrays(tmp_path / name / "a/sources.h5")["anatomy"]))
    assert anatomies[0] == anatomies[1]
    assert b"postcentral" in anatomies[1]
