"""Reading the manual's pages, and running their commands."""

import re
import shlex

from helpers import ROOT, TINY_DATA, TINY_TRAINING, mpirun, run, settings

PAGES = [ROOT / "README.md", ROOT / "CONTRIBUTING.md", *sorted((ROOT / "docs").glob("*.md"))]
PROGRAMS = ("simgen", "candle-head", "candle-train", "candle-infer", "candle-eval")
BRIEF = {
    "simgen": TINY_DATA,
    "candle-train": TINY_TRAINING,
    "candle-eval": {"eval.windows": 2, "eval.tuning_windows": 2, "eval.pictures": 1, "eval.patterns": "all"},
}
FENCED = re.compile(r"^ *```(\w*)\n(.*?)^ *```", re.MULTILINE | re.DOTALL)


def prose(page):
    return FENCED.sub("", page.read_text())


def command_lines(page):
    blocks = [text for language, text in FENCED.findall(page.read_text()) if language in ("", "sh")]
    return [line for text in blocks for line in text.replace("\\\n", " ").splitlines()]


def inline_code(page):
    return re.findall(r"`([^`]+)`", prose(page))


def our_command(line):
    """From the name of one of our programs on; empty if the line runs none."""
    found = re.search(rf"(?:^| )((?:{'|'.join(PROGRAMS)}) [^|;&]*)", line)
    return shlex.split(found[1], comments=True) if found else []


def follow(page, folder):
    """Runs a page's commands in `folder`, with the sizes of a test. Returns how many there were."""
    (folder / "configs").symlink_to(ROOT / "configs")
    lines = [line for line in command_lines(page) if line.startswith("tools/run") and our_command(line)]
    for line in lines:
        words = our_command(line)
        run(*(mpirun(2) if "mpirun" in line else []), *words, *settings(BRIEF.get(words[0], {})), cwd=folder)
    return len(lines)
