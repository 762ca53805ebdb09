"""Small sound files of every format that we parse, packed for tests/fuzz/readers.cpp: fuzz_seeds.py FOLDER."""

import json
import sys
import tempfile
from pathlib import Path

import mne
import nibabel
import numpy as np

from recording_files import write_brainvision, write_edf, write_npy

NAMES = ["Fz", "Cz", "C3", "Status"]
VOLTS = 1e-5 * np.random.default_rng(0).normal(size=(4, 16))
POINTS = np.array([[0, 0, 90], [80, 0, -30], [-40, 70, -30], [-40, -70, -30]], dtype="f4")
FACES = np.array([[0, 1, 2], [0, 2, 3], [0, 3, 1], [1, 3, 2]], dtype="i4")
TEXTS = {
    "a.sfp": "FidNz 0 9 -2\nFidT9 -6 0 -3\nFidT10 6 0 -3\nE1 1 2 3\n",
    "a.elc": "UnitPosition mm\nPositions\n1 2 3\nCz : 0 0 90\nLabels\nFz\nCz\n",
    "a.loc": "1 -18 0.34 Fp1.\n2 18 0.34 Fp2.\n",
    "a.ced": "Number\tlabels\ttheta\tradius\tX\tY\tZ\n1\tFp1\t-18\t0.5\t0.95\t0.3\t0\n2\tEOG\t\t\t\t\t\n",
    "a.hpts": "cardinal 1 -70 0 0\neeg Cz 0 0 90\nextra 1 3 4 5\n",
    "a.bvef": "<Electrodes><Electrode><Name>Cz</Name><Theta>0</Theta><Phi>0</Phi><Radius>1</Radius></Electrode>"
    "</Electrodes>",
    "a.bvct": "<A><CapTrakElectrodeList><CapTrakElectrode><Name>Cz</Name><X>0</X><Y>0</Y><Z>90</Z></CapTrakElectrode>"
    "</CapTrakElectrodeList></A>",
    "a-matrix.csv": "a;b\n1,5;2\n3;4\n",
    "a.label": "#!ascii label\n2\n1 0.5 2 3 1\n7 0 0 0 0\n",
    "a.xfm": "MNI Transform File\nLinear_Transform =\n1 0 0 0\n0 1 0 0\n0 0 1 0;\n",
    "coil_def.dat": '1 2 2 1 0.01 0.0 "a coil"\n1.0 0 0 0 0 0 1\n',
}
SIDECARS = {
    "sub-1_channels.tsv": "name\ttype\tstatus\nFz\tEEG\tbad\nCz\tEOG\tgood\n",
    "sub-1_events.tsv": "onset\tduration\ttrial_type\n0.1\tn/a\tspike\n0.5\t0\tboundary\n",
    "sub-1_electrodes.tsv": "name\tx\ty\tz\nFz\t0\t0.06\t0.07\nCz\t0\t0\t0.09\n",
    "sub-1_coordsystem.json": json.dumps(
        {"AnatomicalLandmarkCoordinates": {"NAS": [0, 90, 0], "LPA": [-70, 0, 0], "RPA": [70, 0, 0]}}
    ),
}


def write_fif_files(folder):
    info = mne.create_info(["Fz", "Cz", "a rather long channel name", "STI 014"], 8.0, ["eeg", "eeg", "mag", "stim"])
    raw = mne.io.RawArray(VOLTS, info).set_montage("biosemi16").set_annotations(mne.Annotations([0.5], [0], ["a"]))
    raw.info["bads"] = ["Cz"]
    raw.add_proj(mne.compute_proj_raw(raw, duration=None, n_eeg=1, n_mag=0, n_grad=0))
    raw.save(folder / "a_raw.fif")
    raw.save(folder / "a_raw.fif.gz", fmt="short")
    epochs = mne.make_fixed_length_epochs(raw, preload=True)
    epochs.save(folder / "a-epo.fif")
    epochs.average().save(folder / "a-ave.fif")
    mne.Covariance(np.eye(2), ["Fz", "Cz"], ["Cz"], [], 10).save(folder / "a-cov.fif")
    mne.write_trans(folder / "a-trans.fif", mne.Transform("head", "mri"))
    surface = {"id": 4, "sigma": 0.3, "np": 4, "ntri": 4, "coord_frame": 5, "rr": POINTS / 1e3, "tris": FACES}
    mne.write_bem_surfaces(folder / "a-bem.fif", surface)
    sources = mne.setup_volume_source_space(pos={"rr": POINTS / 3e3, "nn": POINTS / 90})
    cap = mne.create_info(["Fz", "Cz"], 8.0, "eeg").set_montage("biosemi16")
    forward = mne.make_forward_solution(cap, None, sources, mne.make_sphere_model((0, 0, 0), 0.1))
    mne.write_forward_solution(folder / "a-fwd.fif", forward)


def write_anatomy_files(folder):
    gifti = nibabel.gifti
    nibabel.freesurfer.write_geometry(folder / "a.surf", POINTS, FACES, create_stamp="seed")
    nibabel.freesurfer.write_annot(folder / "a.annot", np.arange(4) % 2, np.eye(2, 4, dtype=int), ["a", "b"])
    parts = [gifti.GiftiDataArray(POINTS, "pointset"), gifti.GiftiDataArray(FACES, "triangle", encoding="ASCII")]
    gifti.GiftiImage(darrays=parts).to_filename(folder / "a.surf.gii")
    labels = gifti.GiftiImage(darrays=[gifti.GiftiDataArray(np.zeros(4, "i4"), "label")])
    labels.labeltable.labels.append(gifti.GiftiLabel())
    labels.labeltable.labels[0].label = "a"
    labels.to_filename(folder / "a.label.gii")
    nibabel.Nifti1Image(np.ones((2, 2, 2), "i2"), np.eye(4)).to_filename(folder / "a.nii")
    nibabel.MGHImage(np.ones((2, 2, 2), "f4"), np.eye(4)).to_filename(folder / "a.mgh")
    np.save(folder / "a-matrix.npy", VOLTS[:, :2])


def write_seeds(out):
    out.mkdir(parents=True)
    with tempfile.TemporaryDirectory() as name, mne.use_log_level("error"):
        folder = Path(name)
        write_fif_files(folder)
        write_anatomy_files(folder)
        write_edf(folder / "gap.edf", NAMES, VOLTS, onsets=[0, 3], events=[(0.5, 1, "a")], rate=8, slow=[1, 3])
        write_edf(folder / "a.bdf", NAMES, VOLTS, rate=8)
        for file, text in TEXTS.items():
            (folder / file).write_text(text)
        sets = [[path.name] for path in sorted(folder.iterdir())]

        markers = [("Stimulus", "S 1", 3), ("New Segment", "", 8)]
        for stem, form, order in [("b", "INT_16", "VECTORIZED"), ("c", "ASCII", "MULTIPLEXED")]:
            with write_brainvision(folder / f"{stem}.vhdr", NAMES, VOLTS, form, order, markers).open("a") as header:
                header.write("[Coordinates]\nCh1=1,45,90\nCh2=0,0,0\n")
            sets.append([f"{stem}.vhdr", f"{stem}.vmrk", f"{stem}.eeg"])
        write_npy(folder / "d.npy", NAMES, VOLTS.reshape(2, 4, 8).astype("f4"))
        write_edf(folder / "sub-1_eeg.edf", NAMES, VOLTS, rate=8)
        for file, text in {**SIDECARS, "d.tsv": "zero_time\ttrial_type\n0.01\ta\n0.01\tb\n"}.items():
            (folder / file).write_text(text)
        sets += [["d.npy", "d_channels.tsv", "d.tsv"], ["sub-1_eeg.edf", *SIDECARS]]
        for files in sets:
            packed = b"".join(f"\n@@{file}\n".encode() + (folder / file).read_bytes() for file in files)
            (out / f"{files[0]}.seed").write_bytes(packed)
    return sorted(out.iterdir())


if __name__ == "__main__":
    write_seeds(Path(sys.argv[1]))
