"""candle-infer's files, opened by the programs that they are for."""

import html
import json
import re
import shutil

import mne
import nibabel
import numpy as np
import pytest
from matplotlib.image import imread

from helpers import arrays, refused, run
from infer_helpers import OTHER_REGION, REGION, relative_error
from recording_files import read_table, write_edf

HOSTILE = "=</script><img src=x onerror=document.title=1>"

# Works the controls as a user would, and says after each step what is on the canvases.
DRIVER = """<script>
const seen = {}, canvases = [...document.querySelectorAll("#panels canvas, .signals canvas")];
const pictures = () => canvases.map(canvas => canvas.toDataURL());
const set = (id, value, event) => { byId(id).value = value; byId(id).dispatchEvent(new Event(event)); };
const pixels = panels[0].canvas.getContext("2d").getImageData(0, 0, cortex.width, cortex.height).data;
seen.hot = pixels.filter((red, i) => i % 4 === 0 && red > pixels[i + 2] + 80).length;
seen.blue = pixels.filter((red, i) => i % 4 === 0 && red + 80 < pixels[i + 2]).length;
seen.start = pictures();
panels[0].canvas.dispatchEvent(new PointerEvent("pointermove", { buttons: 1, movementX: 40 }));
seen.turned = pictures();
set("time", 3, "input");
seen.moved = pictures();
seen.now = byId("now").textContent;
set("segment", byId("segment").options[1].value, "change");
seen.other = pictures();
seen.text = document.body.innerText;
seen.options = [...byId("segment").options].map(option => option.text);
seen.fetched = performance.getEntriesByType("resource").length;
seen.title = document.title;
document.documentElement.innerHTML = "<pre></pre>";
document.querySelector("pre").textContent = JSON.stringify(seen);
</script>"""


@pytest.fixture(scope="module")
def result(tmp_path_factory, cap):
    folder = tmp_path_factory.mktemp("result")
    volts = np.vstack([cap.spikes(4, [1]) + 0.1 * cap.spikes(4, [3], OTHER_REGION), np.ones((1, 1024)) * 1e-6])
    events = [(1, 0, HOSTILE), (3, 0, "second")]
    recording = write_edf(
        folder / "a.edf", [*cap.names, "<b>X</b>"], volts, events=events, patient="Secret_Name 02-MAY-1951"
    )
    head = arrays(cap.head)
    vertices = np.flatnonzero(np.linalg.norm(head["cortex/vertices"][:10242] - head["position"][REGION], axis=1) < 0.02)
    mne.Label(vertices, head["cortex/vertices"][vertices], hemi="lh").save(folder / "cut-lh.label")
    x, y, z = 1e3 * head["position"][REGION]
    (folder / "contacts.tsv").write_text(f"name\tx\ty\tz\nA'1\t{x + 5}\t{y}\t{z}\n")
    marks = ["--resection", folder / "cut-lh.label", "--contacts", folder / "contacts.tsv"]
    cap.infer(
        recording,
        "--average",
        "--epoch",
        "-0.2,0.1",
        *marks,
        method="eloreta",
        write="report,figure,stc,gifti,label,nifti",
    )
    return folder / "out" / "a"


def test_mne_reads_the_time_courses_and_the_label(result):
    sources = arrays(result / "sources.h5")
    regions = sources["vertex_region"]
    for stem, segment in [("sources", 0), ("segment-1", 1)]:
        estimate = mne.read_source_estimate(result / stem)
        assert (estimate.tmin, estimate.tstep) == pytest.approx((-0.2, 0.002))
        assert all(np.array_equal(vertices, np.arange(10242)) for vertices in estimate.vertices)
        assert np.array_equal(estimate.data, sources["activity"][segment][regions] * (regions >= 0)[:, None])
    active = np.flatnonzero(sources["active"][0][regions[:10242]] & (regions[:10242] >= 0))
    assert np.array_equal(mne.read_label(result / "sources-lh.label").vertices, active)
    assert np.array_equal(nibabel.freesurfer.read_label(result / "sources-lh.label"), active)


def test_the_time_courses_of_a_long_segment_are_thinned_to_their_limit(tmp_path, cap):
    sources, _ = cap.infer(write_edf(tmp_path / "a.edf", cap.names, cap.noise(20)), "--window", 20, write="stc")
    assert sum(file.stat().st_size for file in (tmp_path / "out/a").glob("*.stc")) < 48.1e6
    estimate = mne.read_source_estimate(tmp_path / "out/a/sources")
    regions = sources["vertex_region"][np.r_[estimate.vertices[0], 10242 + estimate.vertices[1]]]
    assert set(regions) >= set(range(994))
    assert np.array_equal(estimate.data, sources["activity"][0][regions] * (regions >= 0)[:, None])


def test_nibabel_reads_the_surfaces_and_the_volume(result, cap):
    sources, head = arrays(result / "sources.h5"), arrays(cap.head)
    for side, structure, part in [("lh", "CortexLeft", slice(10242)), ("rh", "CortexRight", slice(10242, None))]:
        values, labels, surface = (
            nibabel.load(result / name.format(side))
            for name in ("sources.{}.func.gii", "regions.{}.label.gii", "white.{}.surf.gii")
        )
        regions = sources["vertex_region"][part]
        assert {image.meta["AnatomicalStructurePrimary"] for image in (values, labels, surface)} == {structure}
        assert np.array_equal(values.darrays[0].data, sources["map"][0][regions] * (regions >= 0))
        assert labels.darrays[0].data.dtype == np.int32
        assert np.array_equal(labels.darrays[0].data, regions + 1)
        assert labels.labeltable.get_labels_as_dict()[regions.max() + 1] == sources["names"][regions.max()].decode()
        points, triangles = surface.agg_data()
        assert relative_error(points, 1e3 * head["cortex/vertices"][part]) < 1e-6
        assert (triangles.min(), triangles.max()) == (0, 10241)
    volume = nibabel.load(result / "sources.nii.gz")
    assert np.allclose(volume.get_qform(), volume.get_sform())
    assert np.linalg.norm(middle_of_peak(volume) - 1e3 * head["position"][REGION]) < 3


def middle_of_peak(volume):
    data = volume.get_fdata()
    return nibabel.affines.apply_affine(volume.affine, np.argwhere(data == data.max()).mean(0))


def test_the_figure_shows_the_side_of_the_source(result):
    picture = imread(result / "figure.png")
    assert picture.shape[1] == 2100
    is_hot = picture[130:1150, :, 0] > picture[130:1150, :, 2] + 0.4
    assert is_hot[:, :700].sum() > 1000 + 3 * is_hot[:, 1400:].sum()


def test_users_text_stays_text_and_the_patient_stays_out(result):
    assert read_table(result / "peaks.tsv")[0]["label"] == "'" + HOSTILE
    assert not any(secret in path.read_bytes() for path in result.iterdir() for secret in (b"Secret", b"MAY-1951"))
    assert not re.search(r"(src|href)=.(?!data:)\w+:|url\(|@import", (result / "report.html").read_text())


@pytest.mark.skipif(not shutil.which("chromium"), reason="needs Chromium")
def test_the_page_works_in_a_browser(result, tmp_path):
    (tmp_path / "page.html").write_text((result / "report.html").read_text().replace("</body>", DRIVER))
    browser = ["chromium", "--headless", "--no-sandbox", "--disable-gpu", "--disable-background-networking"]
    done = run(*browser, f"--user-data-dir={tmp_path}", "--enable-logging=stderr", "--dump-dom", tmp_path / "page.html")
    assert "Uncaught" not in done.stderr
    seen = json.loads(html.unescape(re.search("<pre>(.*)</pre>", done.stdout, re.S)[1]))

    def changed(before, after):
        return [one != other for one, other in zip(seen[before], seen[after], strict=True)]

    assert seen["hot"] > 500
    assert seen["blue"] > 100
    assert changed("start", "turned") == [True, True, False, False]  # two cortices, the traces, the scalp map
    assert changed("turned", "moved") == changed("moved", "other") == [True] * 4
    assert (seen["now"], seen["fetched"], seen["title"]) == ("-0.194 s", 0, "a.edf")
    assert seen["options"][0].startswith(HOSTILE)
    for words in (
        HOSTILE,
        "<b>X</b>",
        "sLORETA, for comparison",
        "Explains",
        "To resection",
        "To a contact",
        "MNI",
        "Butterworth",
    ):
        assert words in seen["text"]


def test_results_are_replaced_only_when_asked(tmp_path, cap):
    recording = write_edf(tmp_path / "a.edf", cap.names, cap.rhythm())
    command = ["candle-infer", recording, "--head", cap.head, "--method", "mne", "--out", tmp_path]
    run(*command, "--write", "label")
    (tmp_path / "a/mine.txt").write_text("notes")
    assert "up to date" in run(*command, "--write", "label").stderr
    (tmp_path / "a/sources-lh.label").unlink()
    assert "Wrote" in run(*command, "--write", "label").stderr
    refused(*command, "--window", 0.5, naming=["--overwrite"])
    assert len(arrays(tmp_path / "a/sources.h5")["map"]) == 2
    run(*command, "--window", 0.5, "--write", "none", "--overwrite")
    assert len(arrays(tmp_path / "a/sources.h5")["map"]) == 4
    assert {path.name for path in (tmp_path / "a").iterdir()} == {"mine.txt", "peaks.tsv", "sources.h5", "summary.json"}


def test_a_long_recording_keeps_only_its_strongest_time_courses(tmp_path, cap):
    volts = cap.noise(70)[::4] + cap.spikes(70, [41.5])[::4]
    sources, _ = cap.infer(write_edf(tmp_path / "a.edf", cap.names[::4], volts))
    assert sources["map"].shape == (70, 994)
    assert sources["activity"].nbytes <= 32e6
    place = list(sources["activity_segment"]).index(41)
    assert relative_error(np.sqrt(np.mean(sources["activity"][place] ** 2, axis=1)), sources["map"][41]) < 1e-5
    assert relative_error(sources["mean_map"], np.sqrt(np.mean(sources["map"] ** 2, axis=0))) < 1e-5


def test_a_subjects_results_are_named_and_lie_on_the_t1(tmp_path, real_data):
    subject = real_data / "subjects" / "sample_ecog"
    seizure = real_data / "recordings/known-answer/seizure/seizure1.edf"
    run("candle-infer", seizure, "--subject", subject, "--ico", 3, "--method", "sloreta", "--out", tmp_path)
    peak = read_table(tmp_path / "seizure1/peaks.tsv")[0]
    scanner = np.array([float(peak[f"scanner_{axis}_mm"]) for axis in "xyz"])
    assert np.linalg.norm(middle_of_peak(nibabel.load(tmp_path / "seizure1/sources.nii.gz")) - scanner) < 3

    parcels = nibabel.load(subject / "mri/aparc+aseg.mgz")
    wanted = mne.read_freesurfer_lut()[0][f"ctx-{peak['hemisphere'][0]}h-{peak['anatomy']}"]
    places = nibabel.affines.apply_affine(parcels.affine, np.argwhere(np.asarray(parcels.dataobj) == wanted))
    assert np.linalg.norm(places - scanner, axis=1).min() < 4
    assert "Slices of the T1" in (tmp_path / "seizure1/report.html").read_text()
    estimate = mne.read_source_estimate(tmp_path / "seizure1/sources")
    assert estimate.data.nbytes < 52e6
    assert len(np.unique(estimate.data[:, 0])) > 990


def test_approximate_lobes_mostly_agree_with_desikans(result, real_data):
    lobes = {
        "temporal": "temporal bankssts fusiform entorhinal parahippocampal",
        "occipital": "occipital lingual pericalcarine ^cuneus",
    }
    lobes |= {"frontal": "frontal pars precentral paracentral anteriorcingulate", "insula": "insula"}
    lobes |= {"parietal": "parietal postcentral supramarginal precuneus isthmus posteriorcingulate"}
    sources = arrays(result / "sources.h5")
    parcels = []
    for side in ("lh", "rh"):
        labels, _, names = nibabel.freesurfer.read_annot(real_data / "atlases" / f"{side}.aparc_mics.annot")
        parcels += [names[label].decode() for label in labels]
    pairs = {(parcel, region) for parcel, region in zip(parcels, sources["vertex_region"], strict=True) if region >= 0}
    agrees = {
        (parcel, region): any(
            lobe in sources["anatomy"][region].decode() and re.search(words.replace(" ", "|"), parcel)
            for lobe, words in lobes.items()
        )
        for parcel, region in pairs
    }
    share = np.mean([agrees[pair] for pair in zip(parcels, sources["vertex_region"], strict=True) if pair in agrees])
    print(f"{share:.3f} of the vertices agree")
    assert share > 0.8
