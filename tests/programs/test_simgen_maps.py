"""Source patterns from statistical maps."""

import gzip

import nibabel
import numpy as np
import pytest
from scipy import sparse

from bench._timing import template_folder
from helpers import ROOT, mpirun, refused, run, settings
from simgen_helpers import copy_template, data_in, simgen

PLACES = {"hearing": (-52, -22, 6), "seeing": (12, -92, 0), "moving": (-38, -22, 54)}  # MNI, mm
BRIEF = {"heads.count": 1, "dynamics.duration": 0.1, "dynamics.burn_in": 0, "dynamics.trials": 1}
BRIEF |= {"dynamics.mean_input": 0.087, "dynamics.noise_gain": 1, "heads.variation.size": 0, "heads.ico": 3}


def from_maps(folder, maps, changes=None):
    return simgen(folder, BRIEF | {"sources.maps": maps, "sources.count": 12} | (changes or {}))


def patterns_in(folder):
    """Each pattern's terms, and its regions' positions in mm."""
    data = data_in(folder)
    pairs = zip(data["patterns/name"], data["patterns/active"], strict=True)
    return [(name.decode().split(", "), 1000 * data["heads/position"][0][active == 1]) for name, active in pairs]


def assert_at_their_places(folder):
    patterns = patterns_in(folder)
    assert sorted(terms[0].split("-")[0] for terms, _ in patterns) == sorted(4 * list(PLACES))
    for terms, positions in patterns:
        assert np.linalg.norm(positions.mean(0) - PLACES[terms[0].split("-")[0]]) < 12
    assert len({positions.tobytes() for _, positions in patterns}) > 6, "the variations should differ"


def blob(points, place):
    return np.exp(-np.sum((points - place) ** 2, axis=-1) / (2 * 12**2)).astype("float32")


def write_volumes(folder):
    folder.mkdir()
    affine = np.array([[-4, 0, 0, 90], [0, 4, 0, -126], [0, 0, 4, -72], [0, 0, 0, 1]])
    grid = nibabel.affines.apply_affine(affine, np.moveaxis(np.indices((46, 55, 46)), 0, -1))
    for name, place in PLACES.items():
        for copy in range(3):
            nibabel.Nifti1Image(10**copy * blob(grid + copy, place), affine).to_filename(
                folder / f"{name}-{copy}.nii.gz"
            )
    return folder


def write_database(folder):
    folder.mkdir()
    random = np.random.default_rng(0)
    topics = np.arange(60) % 3
    titles = "".join(f'{100 + study}\t"A title\nof two\tparts"\n' for study in range(len(topics)))
    (folder / "metadata.tsv.gz").write_bytes(gzip.compress(f"id\ttitle\n{titles}".encode()))
    peaks = np.array(list(PLACES.values()))[topics] + random.normal(0, 4, (2, len(topics), 3))
    rows = [f"{100 + study}\t{x}\t{y}\t{z}\n" for turn in peaks for study, (x, y, z) in enumerate(turn)]
    (folder / "coordinates.tsv").write_text("id\tx\ty\tz\n" + "".join(reversed(rows)))
    (folder / "vocabulary.txt").write_text("\n".join(PLACES) + "\n")
    sparse.save_npz(folder / "features.npz", sparse.csc_matrix(np.eye(3)[topics]))
    return folder


def test_volumes_give_the_same_patterns_on_any_ranks(tmp_path):
    maps = write_volumes(tmp_path / "maps")
    (maps / "broken.nii").write_text("no volume")
    assert "broken.nii" in run(*from_maps(tmp_path / "one", maps)).stderr
    assert_at_their_places(tmp_path / "one")
    run(*mpirun(2), *from_maps(tmp_path / "two", maps))
    np.testing.assert_equal(data_in(tmp_path / "one"), data_in(tmp_path / "two"))


def test_surface_maps(tmp_path):
    (tmp_path / "maps").mkdir()
    for side, mark in ("lh", "L"), ("rh", "R"):
        vertices, _ = nibabel.freesurfer.read_geometry(template_folder() / "surf" / f"{side}.white")
        hearing, seeing, moving = (blob(vertices, place) for place in PLACES.values())
        nibabel.MGHImage(hearing[:, None, None], np.eye(4)).to_filename(tmp_path / "maps" / f"{side}.hearing.mgz")
        for name, values in (f"seeing_hemi-{mark}", seeing), (f"{side}.moving", moving):
            image = nibabel.GiftiImage(darrays=[nibabel.gifti.GiftiDataArray(values)])
            image.to_filename(tmp_path / "maps" / f"{name}.func.gii")
    subject = {"heads.subjects": copy_template(tmp_path / "subject")}  # its regions go through its sphere
    run(*from_maps(tmp_path / "data", tmp_path / "maps", subject))
    assert_at_their_places(tmp_path / "data")


def test_a_database_gives_patterns_and_names_other_maps(tmp_path):
    database = write_database(tmp_path / "database")
    run(*from_maps(tmp_path / "own", database))
    assert_at_their_places(tmp_path / "own")
    run(*from_maps(tmp_path / "named", write_volumes(tmp_path / "maps"), {"sources.terms": database}))
    assert_at_their_places(tmp_path / "named")
    assert {terms[0] for terms, _ in patterns_in(tmp_path / "named")} == set(PLACES)


@pytest.mark.parametrize(
    ("name", "text", "naming"),
    [
        ("coordinates.tsv", "id\tx\ty\tz\n100\t1\tleft\t3\n", ["100", "'left'"]),
        ("coordinates.tsv", "id\tx\ty\n", ["column 'z'"]),
        ("coordinates.tsv", "id\tx\ty\tz\n7\t1\t2\t3\n", ["'7'"]),
        ("coordinates.tsv", "id\tx\ty\tz\n100\t900\t0\t0\n", ["flat"]),
        ("vocabulary.txt", "one\n", ["60 by 3", "1 terms"]),
        ("features.npz", "text", ["features.npz", "zip"]),
    ],
)
def test_a_bad_database_is_refused(tmp_path, name, text, naming):
    (write_database(tmp_path / "database") / name).write_text(text)
    refused(*from_maps(tmp_path / "data", tmp_path / "database"), naming=naming)
    assert not (tmp_path / "data").exists()


def test_neuroquerys_terms_land_where_they_should(tmp_path, real_data):
    run("simgen", ROOT / "configs" / "paper.yaml", "--out", tmp_path, *settings(BRIEF, {"data": real_data}))
    patterns = patterns_in(tmp_path)
    assert list(np.bincount(data_in(tmp_path)["patterns/cluster"])) == [4] * 200
    assert 15 <= np.median([len(positions) for _, positions in patterns]) <= 30
    # Heschl's gyrus, the fusiform face area and the hand knob, in either hemisphere.
    for term, place in {"auditory": (52, -20, 6), "face": (40, -52, -18), "finger": (38, -22, 56)}.items():
        regions = np.concatenate([positions for terms, positions in patterns if term in " ".join(terms).split()])
        regions[:, 0] = np.abs(regions[:, 0])
        print(term, np.median(regions, axis=0))
        assert np.linalg.norm(np.median(regions, axis=0) - place) < 15
