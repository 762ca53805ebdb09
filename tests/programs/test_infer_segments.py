"""candle-infer: filters, events, averages and noise."""

import mne
import numpy as np
import pytest
from scipy import signal

from helpers import refused, run
from infer_helpers import OTHER_REGION, REGION, relative_error, strongest
from recording_files import RATE, read_table, write_edf, write_npy

mne.set_log_level("error")


def minimum_norm(gain, data, covariance=None):
    """With MNE-Python's defaults, for average-referenced EEG."""
    centring = np.eye(len(gain)) - 1 / len(gain)
    values, vectors = np.linalg.eigh(centring @ (centring if covariance is None else covariance) @ centring)
    whitener = (vectors[:, 1:] / np.sqrt(values[1:])).T
    white = whitener @ gain
    return white.T @ np.linalg.solve(
        white @ white.T + np.mean(white**2) * white.shape[1] / 9 * np.eye(len(white)), whitener @ data
    )


def test_a_long_recording_is_filtered_as_scipy_filters_the_whole(tmp_path, cap):
    """The window lies on the seam between two of the pieces in which it is read."""
    rows = slice(None, None, 4)
    volts = np.cumsum(cap.noise(150), axis=1)[rows] + 1e-3
    recording = write_npy(tmp_path / "a.npy", cap.names[rows], volts, rate=250)
    sources, _ = cap.infer(
        recording, "--window", 0.02, "--time", "0.02,125", "--band", "1,40", "--all-activity", method="mne"
    )
    doubled = signal.resample_poly(volts - volts.mean(1, keepdims=True), 2, 1, axis=1)
    filtered = signal.sosfiltfilt(signal.butter(4, [1, 40], "bandpass", fs=500, output="sos"), doubled)
    ours = np.hstack(sources["activity"][5950:6050])
    start = round(500 * sources["onset"][5950])
    assert relative_error(ours, minimum_norm(cap.gain[rows], filtered[:, start : start + 1000])) < 1e-3


def test_a_band_and_a_time_choose_among_sources(tmp_path, cap):
    volts = cap.rhythm(4) + 3 * cap.rhythm(4, OTHER_REGION, hertz=25)
    recording = write_edf(tmp_path / "a.edf", cap.names, volts)
    sources, _ = cap.infer(recording, "--band", "8,12", "--time", "1,2.5")
    assert (strongest(sources), list(sources["onset"])) == ([REGION, REGION], [1, 1.5])
    assert set(strongest(cap.infer(recording, "--band", "20,30")[0])) == {OTHER_REGION}


def test_events_are_averaged_by_type_and_land_right_after_a_gap(tmp_path, cap):
    volts = cap.spikes(12, [1, 3, 7, 9]) + cap.spikes(12, [2, 8], OTHER_REGION) + cap.noise(12)
    volts += 100 * cap.spikes(12, [10.5], OTHER_REGION)
    events = [(time, 0, "Spike/left") for time in (0.1, 1, 3, 107, 109, 110.5)]
    events += [(2, 0, "right"), (108, 0, "right"), (110.4, 0.2, "BAD_movement")]
    onsets = [*range(6), *range(106, 112)]
    recording = write_edf(tmp_path / "a.bdf", cap.names, volts, onsets=onsets, events=events)
    sources, said = cap.infer(recording, "--event", "LEFT", "--event", "right", "--time", "-0.1,0.1", "--band", "2,45")
    assert (strongest(sources), list(sources["trials"])) == ([REGION, OTHER_REGION], [4, 2])
    assert "too near a gap or an end: 1 of the 6" in said
    assert "marked bad by an annotation: 1" in said
    firsts = [row for row in read_table(tmp_path / "out/a/peaks.tsv") if row["rank"] == "1"]
    assert [row["label"] for row in firsts] == ["LEFT", "right"]
    assert [float(row["time_s"]) for row in firsts] == pytest.approx([0, 0], abs=0.005)

    (tmp_path / "marks.csv").write_text("\ufeffOnset;Label\r\n\r\n2,0;mine\r\n108,0;mine\r\n")
    sources, _ = cap.infer(recording, "--events", tmp_path / "marks.csv", "--no-average", "--epoch", "-0.1,0.1")
    assert strongest(sources) == [OTHER_REGION, OTHER_REGION]


def test_triggers_are_events(tmp_path, cap):
    pulses = np.zeros((1, 4 * RATE))
    pulses[0, [RATE, 3 * RATE]] = 7
    raw = cap.raw(cap.spikes(4, [1, 3]) + cap.noise(4))
    raw.add_channels([mne.io.RawArray(pulses, mne.create_info(["STI 014"], RATE, "stim"))]).save(tmp_path / "a_raw.fif")
    sources, _ = cap.infer(tmp_path / "a_raw.fif", "--event", 7)
    assert (strongest(sources), list(sources["trials"])) == ([REGION], [2])


def test_a_stimulation_artefact_survives_without_the_filter(tmp_path, cap):
    trials = np.random.default_rng(0).normal(size=(6, 64, 1)) * 1e-3 + np.zeros(2081)
    trials[:, :, 2000:2004] += cap.field()[:, None] * [1, 1, -1, -1]
    recording = write_npy(tmp_path / "a.npy", cap.names, trials, rate=8000)
    (tmp_path / "a.tsv").write_text("duration\tzero_time\ttrial_type\n" + "0.26\t0.25\tQ16-17 0.3mA\n" * 6)
    sources, _ = cap.infer(recording, "--no-filter", "--average", "--time", "-0.002,0.002", method="mne")
    assert list(sources["label"]) == [b"Q16-17 0.3mA"]
    expected = minimum_norm(cap.gain, (trials - trials[:, :, :2001].mean(2, keepdims=True)).mean(0)[:, 1984:2017])
    assert relative_error(sources["activity"][0], expected) < 1e-4
    assert len(cap.infer(recording, "--no-filter")[0]["map"]) == 6


def test_a_noise_covariance_whitens_and_falls_with_the_trials(tmp_path, cap):
    mixing = np.random.default_rng(1).normal(size=(64, 200)) * 1e-7
    covariance = mixing @ mixing.T
    mne.Covariance(covariance[::-1, ::-1], cap.names[::-1], [], [], 200).save(tmp_path / "a-cov.fif")
    info = mne.create_info(cap.names, RATE, "eeg")
    data = cap.noise(0.5)
    averages = [mne.EvokedArray(data, info, tmin=-0.1, nave=trials, comment=str(trials)) for trials in (1, 16)]
    mne.write_evokeds(tmp_path / "a-ave.fif", averages)
    options = [tmp_path / "a-ave.fif", "--noise-cov", tmp_path / "a-cov.fif", "--no-filter", "--baseline", "none"]
    activity = cap.infer(*options, method="mne")[0]["activity"]
    assert relative_error(activity[1], minimum_norm(cap.gain, data, covariance)) < 1e-4
    scores = cap.infer(*options, method="dspm")[0]["map"]
    assert relative_error(scores[1], 4 * scores[0]) < 1e-5


def test_quiet_data_take_a_background_source_out(tmp_path, cap):
    background = 3 * np.outer(cap.field(OTHER_REGION), np.random.default_rng(2).normal(size=20 * RATE))
    volts = background + cap.noise(20) + cap.spikes(20, [15, 18])
    recording = write_edf(tmp_path / "a.bdf", cap.names, volts, events=[(15, 0, "spike"), (18, 0, "spike")])
    options = [recording, "--event", "spike", "--epoch", "-2,0.1", "--time", "-0.05,0.05"]
    assert strongest(cap.infer(*options)[0]) != [REGION]
    assert strongest(cap.infer(*options, "--baseline", "-2,-0.2")[0]) == [REGION]
    assert strongest(cap.infer(*options, "--noise-time", "0,12")[0]) == [REGION]


def test_cleaned_data_of_lower_rank_give_the_same_answer(tmp_path, cap):
    removed = np.linalg.qr(np.random.default_rng(3).normal(size=(64, 10)))[0]
    removed = np.linalg.qr(removed - removed.mean(0))[0]
    volts = cap.spikes(20, [19]) + cap.noise(20, 2e-6)
    volts -= removed @ (removed.T @ volts)
    recording = write_edf(tmp_path / "a.edf", cap.names, volts)
    rounded = mne.io.read_raw(recording).get_data()
    np.save(tmp_path / "noise.npy", np.cov(rounded[:, : 18 * RATE]))
    for options in ([], ["--baseline", "0,18"], ["--noise-cov", tmp_path / "noise.npy"]):
        sources, said = cap.infer(recording, "--time", "18.95,19.05", *options)
        assert "rank 53" in said
        assert strongest(sources) == [REGION]


def test_a_few_sources_without_noise_are_not_taken_for_cleaning(tmp_path, cap):
    volts = cap.rhythm() + cap.rhythm(region=OTHER_REGION, hertz=7)
    assert "rank" not in cap.infer(write_edf(tmp_path / "a.edf", cap.names, volts))[1]


def test_a_single_sample_is_localised_as_it_is(tmp_path, cap):
    sources, said = cap.infer(write_npy(tmp_path / "a.npy", cap.names, cap.field()[:, None]), write="report,figure,stc")
    assert strongest(sources) == [REGION]
    assert "Nothing was filtered" in said


@pytest.mark.parametrize("mains", [50, 60])
def test_mains_hum_is_found_and_removed(tmp_path, cap, mains):
    volts = cap.rhythm(3) + cap.noise(3)
    hum = 30 * cap.rhythm(3, OTHER_REGION, hertz=mains + 0.02)
    clean, said = cap.infer(write_npy(tmp_path / "clean.npy", cap.names, volts))
    assert " Hz" not in said
    recording = write_npy(tmp_path / "a.npy", cap.names, volts + hum)
    sources, said = cap.infer(recording)
    assert f"Mains hum at {mains} Hz was removed" in said
    # What is left comes from the two ends, where the fit must guess how the phase goes on.
    assert relative_error(sources["map"], clean["map"]) < 0.1
    assert relative_error(cap.infer(recording, "--notch", "none")[0]["map"], clean["map"]) > 0.5

    # Within the band, a line may be what the user is after.
    sources, said = cap.infer(recording, "--band", "1,90")
    assert (set(strongest(sources)), f"--notch {mains} removes it" in said) == ({OTHER_REGION}, True)
    assert set(strongest(cap.infer(recording, "--band", "1,90", "--notch", f"{mains},300")[0])) == {REGION}


def test_the_recordings_bad_marks_hold_for_events_from_a_file(tmp_path, cap):
    volts = cap.spikes(9, [1, 3, 7]) + 100 * cap.spikes(9, [5], OTHER_REGION) + cap.noise(9)
    recording = write_edf(tmp_path / "a.bdf", cap.names, volts, events=[(4.9, 0.2, "BAD_move")])
    (tmp_path / "marks.tsv").write_text("onset\n1\n3\n5\n7\n")
    options = [recording, "--events", tmp_path / "marks.tsv", "--band", "2,45"]
    sources, _ = cap.infer(*options, "--average")
    assert (strongest(sources), list(sources["trials"])) == ([REGION], [3])

    assert cap.infer(*options, "--no-average")[0]["event_time"] == pytest.approx([1, 3, 7])
    assert {float(row["event_s"]) for row in read_table(tmp_path / "out/a/peaks.tsv")} == {1, 3, 7}
    said = cap.infer(*options, "--time", "4.3,4.6")[1]
    assert ("No epochs were cut" in said, "marked" in said) == (True, False)


@pytest.mark.parametrize(
    "table",
    [
        "onset\r\n1,25\r\n2,5\r\n",
        '"Onset"\n"1,25"\n"2,5"\n',
        "Onset (ms)\n1250\n2500\n",
        "Type;Onset [s]\na;1,25\na;2,5",
    ],
)
def test_onsets_as_spreadsheets_save_them(tmp_path, cap, table):
    recording = write_edf(tmp_path / "a.edf", cap.names, cap.noise(4))
    (tmp_path / "marks.csv").write_text(table)
    sources, _ = cap.infer(recording, "--events", tmp_path / "marks.csv", "--no-average")
    assert sources["event_time"] == pytest.approx([1.25, 2.5])


def test_onsets_in_an_unknown_unit_are_refused(tmp_path, cap):
    recording = write_edf(tmp_path / "a.edf", cap.names, cap.noise(4))
    (tmp_path / "marks.csv").write_text("onset (samples),type\n2,a\n")
    options = ["--events", tmp_path / "marks.csv", "--method", "mne", "--out", tmp_path / "out"]
    refused("candle-infer", recording, *options, naming=["onset (samples)", "ms"])


def test_interleaved_types_are_each_the_mean_of_their_own_epochs(tmp_path, cap):
    """The recording is longer than one of the pieces in which it is read."""
    rows = slice(None, None, 4)
    volts, onsets = cap.noise(300)[rows], np.arange(1, 299)
    recording = write_npy(tmp_path / "a.npy", cap.names[rows], volts)
    (tmp_path / "marks.tsv").write_text("onset\ttype\n" + "".join(f"{time}\t{time % 3}\n" for time in onsets))
    options = [
        "--events",
        tmp_path / "marks.tsv",
        "--average",
        "--no-filter",
        "--baseline",
        "none",
        "--epoch",
        "0,0.25",
    ]
    sources, _ = cap.infer(recording, *options, method="mne")
    for label, activity in zip(sources["label"], sources["activity"], strict=True):
        mean = np.mean([volts[:, RATE * time :][:, :65] for time in onsets[onsets % 3 == int(label)]], 0)
        assert relative_error(activity, minimum_norm(cap.gain[rows], mean)) < 1e-4


def test_the_rank_of_many_channels_is_found_for_a_single_second(tmp_path):
    names = mne.channels.make_standard_montage("biosemi160").ch_names
    random = np.random.default_rng(4)
    volts = 1e-6 * random.normal(size=(160, 150)) @ random.normal(size=(150, 8 * RATE))
    options = ["--electrodes", "biosemi160", "--ico", 3, "--method", "mne", "--write", "none", "--time", "3,4"]
    said = run("candle-infer", write_npy(tmp_path / "a.npy", names, volts), *options, "--out", tmp_path / "out").stderr
    assert "rank 150" in said


@pytest.mark.parametrize("variance", [1e-12, 1], ids=["in volts", "in the recording's numbers"])
def test_a_covariance_fits_a_recording_without_a_unit(tmp_path, cap, variance):
    volts, maps = cap.rhythm() + cap.noise(2), []
    for unit, scale, level in [("V", 1, 1e-12), ("n/a", 1e6, variance)]:
        recording = write_npy(tmp_path / "a.npy", cap.names, scale * volts)
        table = tmp_path / "a_channels.tsv"
        table.write_text(table.read_text().replace("\tV\t", f"\t{unit}\t"))
        np.save(tmp_path / "noise.npy", level * np.eye(64))
        maps.append(cap.infer(recording, "--noise-cov", tmp_path / "noise.npy", method="dspm")[0]["map"])
    assert relative_error(*maps) < 1e-4
