"""Running simgen on a tiny data set."""

import json
import shutil

from bench._timing import template_folder
from helpers import DEMO, TINY_DATA, arrays, settings


def simgen(folder, changes=None):
    return ["simgen", DEMO, "--out", folder, *settings(TINY_DATA, changes or {})]


def summary(folder):
    return json.loads((folder / "summary.json").read_text())


def data_in(folder):
    return arrays(folder / "dataset.h5")


def copy_template(folder):
    return shutil.copytree(template_folder(), folder)
