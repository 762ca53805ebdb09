"""Running candle-eval, and reading its tables."""

import csv

from helpers import DEMO, settings

QUICK = {"eval.windows": 9, "eval.tuning_windows": 3, "eval.pictures": 0, "heads.ico": 3}


def candle_eval(out, *options, changes=None):
    return ["candle-eval", DEMO, "--out", out, *options, *settings(QUICK, changes or {})]


def rows(file, **wanted):
    with file.open() as text:
        return [row for row in csv.DictReader(text, delimiter="\t") if wanted.items() <= row.items()]


def scores(out, **wanted):
    return [float(row["value"]) for row in rows(out / "scores.tsv", **wanted)]
