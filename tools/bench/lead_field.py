"""How long does one core take from a subject's files to its lead field, beside MNE-Python?"""

from pathlib import Path

from bench._lead_field import run_case
from bench._timing import template_folder


def main(folder: Path) -> None:
    run_case("20,484 vertices, 64 electrodes", folder, template_folder(), "biosemi64")
