import re

import mne
import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from helpers import refused
from peers import mne_forward
from subjects import TEMPLATE, build, coarse_bem, copy_template

mne.set_log_level("ERROR")
FIDUCIALS = {"LPA": (-0.082, -0.029, -0.041), "NAS": (0.0015, 0.086, -0.035), "RPA": (0.0835, -0.0285, -0.041)}


@pytest.fixture(scope="module")
def subject(tmp_path_factory):
    return copy_template(tmp_path_factory.mktemp("sensors") / "subject")


@pytest.fixture(scope="module")
def cap(subject):
    head, _ = build(subject.parent, "--subject", subject)
    return dict(zip((name.decode() for name in head["channels"]), head["sensors/position"], strict=True))


def write_table(path, points, separator="\t"):
    rows = [["name", "x", "y", "z"], *([name, *map(str, point)] for name, point in points.items())]
    path.write_text("\n".join(separator.join(row) for row in rows))
    return path


def millimetres_off(head, cap):
    return 1000 * np.linalg.norm(head["sensors/position"] - np.array(list(cap.values())), axis=1).mean()


@pytest.mark.parametrize("name", ["biosemi64", "easycap-M1", "standard_1020", "spherical_1010"])
def test_standard_caps_have_fpz_in_front_and_c3_on_the_left(tmp_path, cap, name):
    head, said = build(tmp_path, "--electrodes", name)
    usual, farthest = map(float, re.search(r"median (\S+) mm, and at most (\S+) mm", said).groups())
    assert usual < farthest
    placed = dict(zip(head["channels"], head["sensors/position"], strict=True))
    assert placed[b"Fpz"][1] > 0.075
    assert placed[b"C3"][0] < -0.05
    assert np.linalg.norm(placed[b"Cz"] - cap["Cz"]) < 0.015


@pytest.mark.parametrize("unit", [1, 100, 1000])
@pytest.mark.parametrize("landmarks", ["fiducials", "names", "mirrored names"])
def test_digitised_positions_return_from_any_frame_and_unit(tmp_path, subject, cap, unit, landmarks):
    random = np.random.default_rng(unit)
    points = dict(cap)
    if landmarks == "fiducials":
        points = {f"E{index}": point for index, point in enumerate(cap.values())}
        points |= {name: point + random.normal(0, 0.003, 3) for name, point in FIDUCIALS.items()}
    axes = Rotation.random(rng=random).as_matrix() * (-1 if "mirrored" in landmarks else 1)
    table = write_table(tmp_path / "e.csv", {name: unit * (axes @ point + 0.3) for name, point in points.items()}, ",")
    head, said = build(tmp_path, "--subject", subject, "--electrodes", table)
    assert "mm (RMS)" in said
    assert millimetres_off(head, cap) < 2


def test_a_numbered_cap_without_fiducials_is_recognised(tmp_path):
    head, _ = build(tmp_path, "--electrodes", "GSN-HydroCel-129")
    cap = dict(zip((name.decode() for name in head["channels"]), head["sensors/position"], strict=True))
    table = write_table(tmp_path / "e.tsv", {name: (10 * y, -10 * x, 10 * z) for name, (x, y, z) in cap.items()})
    assert millimetres_off(build(tmp_path, "--electrodes", table)[0], cap) < 3


def test_eeglabs_files_have_fpz_in_front_and_c3_on_the_left(tmp_path, real_data, cap):
    for name in ("Standard-10-20-Cap81.ced", "Standard-10-20-Cap81.locs"):
        head, _ = build(tmp_path, "--electrodes", real_data / "recordings" / "formats" / "electrodes" / name)
        placed = dict(zip(map(bytes.lower, head["channels"]), head["sensors/position"], strict=True))
        assert all(np.linalg.norm(placed[site.lower().encode()] - cap[site]) < 0.015 for site in ("Fpz", "C3"))


def test_a_trans_file_and_identity_are_honoured(tmp_path, subject, cap):
    to_surface = np.eye(4)
    to_surface[:3] = np.column_stack([Rotation.from_rotvec([0.2, 0.1, -0.3]).as_matrix(), [0.01, -0.03, -0.04]])
    to_head = mne.Transform("mri", "head", np.linalg.inv(to_surface))
    to_head.save(tmp_path / "s-trans.fif")
    in_head = write_table(
        tmp_path / "head.tsv", {name: mne.transforms.apply_trans(to_head, p) for name, p in cap.items()}
    )
    in_surface = write_table(tmp_path / "surface.tsv", {name: 1000 * point for name, point in cap.items()})
    for table, trans in ((in_head, tmp_path / "s-trans.fif"), (in_surface, "identity")):
        assert (
            millimetres_off(build(tmp_path, "--subject", subject, "--electrodes", table, "--trans", trans)[0], cap)
            < 0.01
        )
    refused(
        "candle-head",
        "--electrodes",
        in_head,
        "--trans",
        "identity",
        "--out",
        tmp_path / "no.h5",
        naming=["from the scalp"],
    )


def test_positions_without_landmarks_or_with_a_typo_are_refused(tmp_path, cap):
    table = write_table(tmp_path / "e.tsv", {f"E{index}": point for index, point in enumerate(cap.values())})
    refused("candle-head", "--electrodes", table, "--out", tmp_path / "no.h5", naming=["e.tsv", "fiducials"])
    table.write_text("name\tx\ty\tz\nCz\t0\t0\t9\nPz\t0\t-6\t7O\n")
    refused("candle-head", "--electrodes", table, "--out", tmp_path / "no.h5", naming=["e.tsv", "line 3", "7O"])


@pytest.fixture(scope="module")
def helmet(tmp_path_factory):
    """Magnetometers, planar gradiometers and axial gradiometers, in a tilted device."""
    random = np.random.default_rng(0)
    info = mne.create_info(30, 1000.0, "mag")
    info["dev_head_t"] = mne.Transform("meg", "head", mne.transforms.rotation(0.1, 0, 0.3))
    for index, channel in enumerate(info["chs"]):
        outward = random.normal(size=3) + np.array([0, 0, 1.5])
        outward /= np.linalg.norm(outward)
        channel["coil_type"] = (3024, 3012, 5001)[index % 3]
        channel["loc"] = np.concatenate([0.14 * outward, *np.linalg.svd(outward[None])[2][1:], outward])
    path = tmp_path_factory.mktemp("helmet") / "meg-info.fif"
    mne.io.write_info(path, info)
    return path


def test_meg_coils_agree_with_mne(tmp_path, helmet):
    head, _ = build(tmp_path, "--electrodes", helmet, "--trans", "identity")
    assert list(head["sensors/type"][:3]) == [b"mag", b"grad", b"mag"]
    theirs = mne_forward.lead_field(coarse_bem(), TEMPLATE, tmp_path / "head.h5", helmet)
    for kind in range(3):
        difference, magnitude = mne_forward.compare(head["leadfield"][kind::3], theirs[kind::3], False)
        assert np.median(difference) < 2e-3
        assert np.median(magnitude) == pytest.approx(1, abs=2e-3)


def test_a_real_recordings_eeg_and_meg_are_placed_and_exported(tmp_path, real_data):
    recording = real_data / "recordings" / "known-answer" / "visual" / "test-ave.fif.gz"
    head, _ = build(tmp_path, "--electrodes", recording, "--export", tmp_path / "a-fwd.fif")
    forward = mne.read_forward_solution(tmp_path / "a-fwd.fif")
    kinds = mne.io.read_info(recording).get_channel_types(forward.ch_names)
    assert forward["info"].get_channel_types() == kinds == [kind.decode() for kind in head["sensors/type"]]
    assert len(kinds) == 366
    assert np.array_equal(forward["sol"]["data"], head["leadfield"])
