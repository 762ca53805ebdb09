import zlib
from pathlib import Path

import mne
import nibabel
import numpy as np
import pytest
import scipy.io
from mne.bem import _surfaces_to_bem

from helpers import refused, run
from peers.mne_forward import SHELL_IDS, compare
from subjects import SHELLS, TEMPLATE, build, bulge, copy_template, read, write

NOSE_ALONG_X = np.array([[0, 1, 0], [-1, 0, 0], [0, 0, 1]])


@pytest.fixture(scope="module")
def clean(tmp_path_factory):
    folder = tmp_path_factory.mktemp("clean")
    return build(folder, "--subject", copy_template(folder / "subject"))[0]


def assert_like(head, clean, within):
    assert np.array_equal(head["vertex_region"], clean["vertex_region"])
    difference, magnitude = compare(head["leadfield"], clean["leadfield"])
    assert np.median(difference) < within
    assert np.median(magnitude) == pytest.approx(1, abs=within)


def test_the_built_in_atlas_is_even_and_never_changes(clean):
    assert clean["leadfield"].shape == (64, 994)
    assert clean["area"].std() < 0.07 * clean["area"].mean()
    # Trained models depend on it.
    assert zlib.crc32(clean["vertex_region"].astype("<i4").tobytes()) == 0xD3507C0


def write_gifti(path, vertices, triangles):
    data = [(vertices.astype("f4"), "pointset"), (triangles.astype("i4"), "triangle")]
    nibabel.GiftiImage(darrays=[nibabel.gifti.GiftiDataArray(*array) for array in data]).to_filename(path)


def write_tri(path, vertices, triangles):
    with path.open("w") as file:
        print("-", len(vertices), file=file)
        np.savetxt(file, np.hstack([vertices, vertices]))
        print("-", *[len(triangles)] * 3, file=file)
        np.savetxt(file, triangles, fmt="%d")


def test_hcp_nesting_with_watershed_names(tmp_path, clean):
    subject = copy_template(tmp_path / "100307" / "T1w" / "100307")
    (subject / "bem" / "watershed").mkdir()
    for name in SHELLS:
        (subject / "bem" / f"{name}.surf").rename(subject / "bem" / "watershed" / f"100307_{name}_surface")
    assert_like(build(tmp_path, "--subject", tmp_path / "100307")[0], clean, 1e-6)


def test_shells_from_a_bem_fif(tmp_path, clean):
    subject = copy_template(tmp_path / "subject")
    files = [subject / "bem" / f"{name}.surf" for name in SHELLS]
    mne.write_bem_surfaces(subject / "bem" / "s-bem.fif", _surfaces_to_bem(list(files), SHELL_IDS, (0.3, 0.006, 0.3)))
    for file in files:
        file.unlink()
    assert_like(build(tmp_path, "--subject", subject)[0], clean, 1e-3)


def test_gifti_cortex_and_labels_with_openmeeg_shells_in_metres_wound_inward(tmp_path, clean):
    for side, mark in (("lh", "L"), ("rh", "R")):
        write_gifti(tmp_path / f"s.{mark}.white.surf.gii", *read(TEMPLATE, f"surf/{side}.white"))
        labels, _, names = nibabel.freesurfer.read_annot(TEMPLATE / "label" / f"{side}.candle994.annot")
        image = nibabel.GiftiImage(darrays=[nibabel.gifti.GiftiDataArray((labels + 1).astype("i4"), "label")])
        for key, name in enumerate([b"???", *names]):
            image.labeltable.labels.append(nibabel.gifti.GiftiLabel(key))
            image.labeltable.labels[-1].label = name.decode()
        image.to_filename(tmp_path / f"s.{mark}.mine.label.gii")
    for name, theirs in zip(SHELLS, ("brain", "skull", "scalp"), strict=True):
        vertices, triangles = read(TEMPLATE, f"bem/{name}.surf")
        write_tri(tmp_path / f"{theirs}.tri", vertices / 1000, triangles[:, ::-1])
    assert_like(build(tmp_path, "--subject", tmp_path, "--atlas", tmp_path / "s.R.mine.label.gii")[0], clean, 1e-3)


def test_brainstorm_files_with_the_nose_along_x_and_the_right_hemisphere_first(tmp_path, clean):
    def save(name, vertices, triangles, **more):
        contents = {"Vertices": vertices @ NOSE_ALONG_X.T / 1000, "Faces": triangles[:, ::-1] + 1.0, **more}
        scipy.io.savemat(tmp_path / f"tess_{name}.mat", contents)

    right, left = read(TEMPLATE, "surf/rh.white"), read(TEMPLATE, "surf/lh.white")
    sphere = np.vstack([read(TEMPLATE, f"surf/{side}.sphere.reg")[0] for side in ("rh", "lh")]) / 1000
    cortex = np.vstack([right[0], left[0]]), np.vstack([right[1], left[1] + len(right[0])])
    save("cortex_pial_low", *cortex, Reg={"Sphere": {"Vertices": sphere}})
    for name, theirs in zip(SHELLS, ("innerskull", "outerskull", "head"), strict=True):
        save(theirs, *read(TEMPLATE, f"bem/{name}.surf"))
    head, said = build(tmp_path, "--subject", tmp_path)
    assert "nose is along +y" in said
    assert_like(head, clean, 5e-3)


def test_a_shell_that_is_no_icosphere_is_accepted(tmp_path, clean):
    subject = copy_template(tmp_path / "subject")
    vertices, triangles = read(subject, "bem/outer_skin.surf")
    order = np.random.default_rng(0).permutation(len(vertices))
    write(subject, "bem/outer_skin.surf", vertices[order], order.argsort()[triangles])
    head, said = build(tmp_path, "--subject", subject)
    assert "Remeshed outer_skin.surf" in said
    assert_like(head, clean, 0.03)


def test_crossing_shells_are_repaired_within_the_bound_and_refused_beyond(tmp_path, clean):
    subject = copy_template(tmp_path / "subject")
    vertices, triangles = read(subject, "bem/inner_skull.surf")
    write(subject, "bem/inner_skull.surf", bulge(vertices, 8), triangles)
    head, said = build(tmp_path, "--subject", subject)
    assert "vertices of the outer skull" in said
    assert any(b"outer skull" in note for note in head["notes"])
    assert_like(head, clean, 0.05)

    write(subject, "bem/inner_skull.surf", bulge(vertices, 40), triangles)
    refused(
        "candle-head", "--subject", subject, "--out", tmp_path / "no.h5", naming=[subject, "vertices", "limit is 10 mm"]
    )
    assert not (tmp_path / "no.h5").exists()


def test_a_hole_is_refused_with_its_place(tmp_path):
    subject = copy_template(tmp_path / "subject")
    vertices, triangles = read(subject, "bem/outer_skull.surf")
    top = vertices[:, 2].argmax()
    write(subject, "bem/outer_skull.surf", vertices, triangles[(triangles != top).all(1)])
    said = run("candle-head", "--subject", subject, "--out", tmp_path / "no.h5", expect=2).stderr
    assert "outer_skull.surf: has a hole" in said
    assert np.linalg.norm(np.array(said.split("(")[1].split(")")[0].split(","), float) - vertices[top]) < 10


def test_cortex_outside_the_skull_is_moved_and_gives_no_outlier(tmp_path, clean):
    subject = copy_template(tmp_path / "subject")
    vertices, triangles = read(subject, "surf/lh.white")
    write(subject, "surf/lh.white", bulge(vertices, 22), triangles)
    head, said = build(tmp_path, "--subject", subject)
    assert "cortex vertices" in said
    norms = [np.linalg.norm(each["leadfield"] - each["leadfield"].mean(0), axis=0) for each in (head, clean)]
    assert norms[0].max() < 2 * norms[1].max()


def test_shells_in_scanner_coordinates_are_brought_to_the_cortex(tmp_path, clean):
    subject, c_ras = copy_template(tmp_path / "subject"), np.array([3.0, -18, 22])
    for name in SHELLS:
        vertices, triangles = read(subject, f"bem/{name}.surf")
        write(subject, f"bem/{name}.surf", vertices + c_ras, triangles)
    refused("candle-head", "--subject", subject, "--out", tmp_path / "no.h5", naming=["outside the inner skull"])
    for side in ("lh", "rh"):
        write(subject, f"surf/{side}.white", *read(subject, f"surf/{side}.white"), c_ras)
    head, _ = build(tmp_path, "--subject", subject)
    assert head["surface_to_scanner"][:3, 3] == pytest.approx(c_ras / 1000)
    assert_like(head, clean, 1e-3)


def test_a_region_without_a_vertex_is_named_and_shifts_no_other(tmp_path, clean):
    subject = copy_template(tmp_path / "subject")
    path = subject / "label" / "lh.candle994.annot"
    labels, colours, names = nibabel.freesurfer.read_annot(path)
    nibabel.freesurfer.write_annot(path, np.where(labels == 5, -1, labels), colours, names)
    head, said = build(tmp_path, "--subject", subject)
    assert "lh_005" in said
    assert not head["leadfield"][:, 5].any()
    assert np.delete(head["leadfield"], 5, 1) == pytest.approx(np.delete(clean["leadfield"], 5, 1))


def test_the_result_does_not_depend_on_the_threads(tmp_path):
    assert np.array_equal(*(build(tmp_path, "--no-cache", "--threads", threads)[0]["leadfield"] for threads in (1, 3)))


def test_bad_options_are_refused_and_other_files_survive(tmp_path):
    out = ["--out", tmp_path / "head.h5"]
    refused("candle-head", "--electrodes", "biosemi46", *out, naming=["biosemi46", "nearest cap"])
    refused("candle-head", "--conductivity", "0.3,0", *out, naming=["--conductivity"])
    refused("candle-head", "--subject", tmp_path / "absent", *out, naming=["absent"])
    refused("candle-head", "--atlas", "absent", *out, naming=["lh.absent.annot"])
    assert not any(tmp_path.iterdir())
    (tmp_path / "head.h5").write_text("my thesis")
    refused("candle-head", *out, naming=["not a head file"])
    assert (tmp_path / "head.h5").read_text() == "my thesis"


def test_the_picture_is_written(tmp_path):
    run("candle-head", "--ico", 3, "--out", tmp_path / "head.h5")
    assert (tmp_path / "head-check.png").read_bytes().startswith(b"\x89PNG")


@pytest.mark.parametrize(("atlas", "regions"), [("aparc_mics", 68), ("schaefer-400_mics", 400), ("nmm_994", 994)])
def test_real_atlases_reach_a_real_subject(tmp_path, real_data, atlas, regions):
    options = ["--atlas", real_data / "atlases" / f"lh.{atlas}.annot"]
    head, _ = build(tmp_path, "--subject", real_data / "subjects" / "sample_ecog", *options)
    in_mni = nibabel.affines.apply_affine(head["surface_to_mni"], head["position"])
    assert head["leadfield"].shape == (64, regions)
    assert np.median(np.linalg.norm(in_mni - build(tmp_path, *options)[0]["position"], axis=1)) < 0.008


@pytest.mark.parametrize("name", ["icbm152-brainstorm", "spm-canonical"])
def test_other_programs_heads_resemble_the_template(tmp_path, real_data, clean, name):
    head, _ = build(tmp_path, "--subject", real_data / "heads" / name)
    fields = [each["leadfield"] - each["leadfield"].mean(0) for each in (head, clean)]
    assert np.corrcoef(fields[0].ravel(), fields[1].ravel())[0, 1] > 0.6


def test_the_folds_of_mnes_own_fsaverage_skull_are_smoothed(tmp_path):
    subject = copy_template(tmp_path / "subject")
    folded = Path(mne.__file__).parent / "data" / "fsaverage" / "fsaverage-inner_skull-bem.fif"
    shells = ",".join(map(str, [folded, subject / "bem" / "outer_skull.surf", subject / "bem" / "outer_skin.surf"]))
    assert "smooth out folds" in run("candle-head", "--shells", shells, "--out", tmp_path / "head.h5").stderr


def test_a_subject_without_shells_gets_them_from_its_t1(tmp_path, real_data):
    real = real_data / "subjects" / "sample_ecog"
    (tmp_path / "subject").mkdir()
    for part in ("surf", "mri"):
        (tmp_path / "subject" / part).symlink_to(real / part)
    ours, watershed = (build(tmp_path, "--subject", folder)[0]["leadfield"] for folder in (tmp_path / "subject", real))
    # Only the shapes compare: a watershed's scalp is 3 mm thick everywhere, so it shunts less current.
    assert np.median(compare(ours, watershed)[0]) < 0.15


@pytest.mark.parametrize("frame", ["surface", "scanner", "neither"])
def test_the_t1_says_which_frame_a_gifti_cortex_is_in(tmp_path, real_data, frame):
    real = real_data / "subjects" / "sample_ecog"
    c_ras = nibabel.load(real / "mri/T1.mgz").header["Pxyz_c"]
    shift = {"surface": np.zeros(3), "scanner": c_ras, "neither": c_ras / 2 + [12, 0, 0]}[frame]
    files = {f"{side}.white": f"surf/{side}.white" for side in ("lh", "rh")}
    files |= {name: next((real / "bem/watershed").glob(f"*{name}_surface")) for name in SHELLS}
    for name, file in files.items():
        vertices, triangles = read(real, file)
        write_gifti(tmp_path / f"{name}.gii", vertices + shift, triangles)
    head, said = build(tmp_path, "--subject", tmp_path, "--mri", real / "mri/T1.mgz")
    if frame == "neither":
        assert ("surface_to_scanner" in head, "scanner space is unknown" in said) == (False, True)
    else:
        assert 1000 * head["surface_to_scanner"][:3, 3] == pytest.approx(c_ras - shift, abs=0.01)


def test_a_t1_without_its_cortex_is_refused(tmp_path):
    refused("candle-head", "--mri", tmp_path / "T1.mgz", "--out", tmp_path / "head.h5", naming=["--mri", "--subject"])


def test_hidden_files_of_a_mac_are_passed_over(tmp_path, clean):
    subject = copy_template(tmp_path / "subject")
    (subject / "bem/._a-fiducials.fif").write_bytes(b"\0\5\26\7" + bytes(100))
    assert_like(build(tmp_path, "--subject", subject)[0], clean, 1e-6)
