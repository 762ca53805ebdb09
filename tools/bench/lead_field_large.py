"""The same for 256 electrodes, for MEG, and for a full-resolution cortex."""

from pathlib import Path

from bench._lead_field import run_case
from bench._timing import REAL_DATA, template_folder


def main(folder: Path) -> None:
    run_case("20,484 vertices, 256 electrodes", folder, template_folder(), "biosemi256")
    if not REAL_DATA.is_dir():
        print("  MEG and the full cortex are left out: they need other people's data; set CANDLE_TEST_DATA")
        return
    run_case(
        "20,484 vertices, 306 MEG channels",
        folder,
        template_folder(),
        REAL_DATA / "recordings/known-answer/visual/test-ave.fif.gz",
    )
    run_case("222,000 vertices, 64 electrodes", folder, REAL_DATA / "subjects" / "sample_ecog", "biosemi64")
