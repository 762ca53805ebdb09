import json
import time

import pytest

from helpers import DEMO, TINY_TRAINING, settings


def command(dataset, out, others=None, **changes):
    train = {f"train.{key}": value for key, value in changes.items()}
    words = ["candle-train", DEMO, "--dataset", dataset, "--out", out, *settings(TINY_TRAINING, others or {}, train)]
    return [str(word) for word in words]


def rows(folder, having):
    lines = (folder / "metrics.jsonl").read_text().splitlines()
    return [row for row in map(json.loads, lines) if having in row]


def column(folder, name):
    return [row[name] for row in rows(folder, name)]


def await_step(process, folder, step):
    metrics = folder / "metrics.jsonl"
    while process.poll() is None and not (metrics.exists() and f'"step":{step},' in metrics.read_text()):
        time.sleep(0.005)


def assert_same_run(folder, reference, processes):
    assert set(column(folder, "processes")) == {processes}
    assert column(folder, "step") == column(reference, "step")
    assert column(folder, "loss") == pytest.approx(column(reference, "loss"), rel=1e-5)
    assert column(folder, "validation_dice") == pytest.approx(column(reference, "validation_dice"), abs=0.005)
    assert column(folder, "sloreta_dice") == column(reference, "sloreta_dice")
