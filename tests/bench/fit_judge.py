"""Fits the weights of the judge, and writes libmicc/search/weights.h.

Usage: fit_judge.py [--keep]; with --keep, it fits on the evidence of the last run and searches nothing.
The likelihood has several optima, so the fit starts from the present weights. Which attempts a search makes depends
a little on them too, so after a large change run it twice.
"""

import csv
import re
import shutil
import sys
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from common import BUILD, ROOT, index, print_table, run
from judge_sets import sets
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Row = dict[str, str]

HEADER = ROOT / "libmicc/search/weights.h"
# A sign may count only one way, which keeps the judge sensible on footage unlike any in the sets.
FOR = (
    "support likeness area shared_change shared_blocks same_instant overlay blend carried_change length whole one_frame"
)
OF_SCENE = "support likeness area shared_change shared_blocks blend carried_change one_frame other_view stabilised"
# Penalties on the squares of the weights, and of their differences from way to way.
SHRINKAGE = 1.0
TYING = 1.5
# Log odds that are taken from "the same footage". Up to here, that rids more false copies than it loses true ones.
CAUTION = 0.5


@dataclass(frozen=True)
class Label:
    """What a pair should be judged, and what it costs to be wrong."""

    yes: bool
    cost: float
    noise: float = 0.003  # the chance that nothing in the pictures can show it


IGNORED = Label(False, 0)


def footage_label(kind: str, family: str, relation: str) -> Label:
    if relation == "copy":
        cost = {"itself": 0.3, "short": 1.2, "shot": 6}.get(family, {"first": 8, "wild": 4, "wilder": 4}.get(kind, 1.5))
        # An instant of a card cannot be told from the card of a similar word.
        return Label(True, cost * (0.02 if kind == "cards" and family in ("shot", "short") else 1))
    if relation == "misplaced":
        return Label(False, 0.15, 0.03)
    if relation == "moment":  # some clips do not move at all
        return Label(False, {"other-moment": 2.5, "shot": 0.05, "short": 0.17}.get(family, 0.35), 0.03)
    if relation == "unsure":
        return IGNORED
    cost = 8 if relation == "stranger" or family == "itself" else 2.5
    # Someone who searches with a screenshot would rather have its scene than nothing.
    return Label(False, cost * {"shot": 0.5 if relation == "stranger" else 0.1, "short": 0.5}.get(family, 1), 0)


def scene_label(family: str, relation: str) -> Label:
    costs = {"copy": 15 if family == "shot" else 6, "moment": 0.1, "template": 0.02}
    return Label(False, 4, 0) if relation == "stranger" else Label(True, costs.get(relation, 0))


def timing_errors(attempt: Row, truth: Row) -> list[float]:
    """Seconds by which the two ends of an attempt miss the true time map."""
    times = ["query_start", "query_end", "reference_start", "reference_end"]
    start, end, first, last = (float(truth[name]) for name in times) if truth["query_start"] else (0, 1, 0, 1)
    if truth["family"] == "reverse":
        first, last = last, first
    speed = (last - first) / (end - start) if end > start else 1
    return [
        (first + (float(attempt[f"query_{side}"]) - start) * speed - float(attempt[f"reference_{side}"]))
        / max(1, abs(speed))
        for side in ("start", "end")
    ]


def relation_of(kind: str, attempt: Row, truth: Row) -> str:
    query, reference = attempt["query"], attempt["reference"]
    if Path(truth["reference"]).name == reference:
        if truth["family"] == "other-moment":
            return "moment"
        errors = timing_errors(attempt, truth)
        if max(map(abs, errors)) <= 1 or "still" in query or "slide" in query:
            return "copy"
        return "misplaced" if max(map(abs, errors)) > 2 and abs(sum(errors)) > 2.4 else "unsure"
    if kind == "cards" or ("slide" in query and "slide" in reference):
        return "template"
    if kind in ("cctv", "hockey"):
        return "neighbour"
    if query.split("-")[0] == reference.split("-")[0]:
        return "unsure" if "still~s" in query or "slide" in query + reference else "moment"
    return "stranger"


def dump_evidence(folder: Path) -> None:
    for name in ("library", "queries"):
        shutil.rmtree(folder / f"{name}.index", ignore_errors=True)
        index(folder / f"{name}.index", *sorted((folder / name).glob("*.mp4")))
    program = (BUILD / "bench" / "dump_evidence", "-l", folder / "library.index")
    (folder / "decoded.tsv").write_text(run(*program, *sorted((folder / "queries").iterdir())))
    (folder / "stored.tsv").write_text(run(*program, "--stored", folder / "queries.index"))


def read_table(path: Path) -> list[Row]:
    with open(path, newline="") as file:
        return list(csv.DictReader(file, delimiter="\t"))


class Attempts:
    """The signs of all attempts. Those on one pair form a group, and a search reports the best of a group."""

    def __init__(self, folders: list[Path]) -> None:
        numbers: dict[tuple[Path, str, str, str], int] = {}
        groups: list[int] = []
        values: list[list[float]] = []
        self.footage: list[Label] = []
        self.scene: list[Label] = []
        shares: list[float] = []
        # micc-dups looks closer when it is in doubt, so its first impression matters less.
        for folder, name, share in ((f, n, s) for f in folders for n, s in (("decoded", 1), ("stored", 0.5))):
            kind = folder.name.split("-")[1]
            truths = {Path(row["query"]).name: row for row in read_table(folder / "truth.tsv")}
            for attempt in read_table(folder / f"{name}.tsv"):
                truth = truths[attempt["query"]]
                relation = relation_of(kind, attempt, truth)
                key = (folder / name, attempt["query"], attempt["reference"], relation)
                if key not in numbers:
                    numbers[key] = len(numbers)
                    self.footage.append(footage_label(kind, truth["family"], relation))
                    self.scene.append(scene_label(truth["family"], relation))
                    shares.append(share)
                groups.append(numbers[key])
                self.names = list(attempt)[6:]
                values.append([float(attempt[sign]) for sign in self.names])
        self.groups, self.values, self.shares = np.array(groups), np.array(values), np.array(shares)

    def best(self, scores: Floats) -> NDArray[np.intp]:
        order = np.lexsort((scores, self.groups))
        last: NDArray[np.intp] = order[np.append(np.diff(self.groups[order]) != 0, True)]
        return last


def log_odds(signs: Floats, weights: Floats) -> Floats:
    total: Floats = np.logaddexp.reduce(signs @ weights, axis=1)
    return total


def fit(attempts: Attempts, labels: list[Label], used: list[str], start: Floats) -> Floats:
    """Maximum likelihood by Adam, on the best attempt of each group. The last row is the constant."""
    mean, spread = attempts.values.mean(0), attempts.values.std(0)
    scale = np.array([(name in used) * (1 if name in FOR.split() else -1) for name in attempts.names]) / spread
    signs = np.column_stack([(attempts.values - mean) * scale, np.ones(len(attempts.values))])
    side = np.array([1.0 if label.yes else -1.0 for label in labels])
    cost = np.array([label.cost for label in labels]) * attempts.shares
    noise = np.array([label.noise for label in labels])
    weights = np.vstack([np.abs(start[:-1]) * spread[:, None], start[-1] + mean @ start[:-1]])
    momentum, energy = np.zeros_like(weights), np.zeros_like(weights)
    steps = 1500
    for step in range(steps):
        if step % 100 == 0:
            best = signs[attempts.best(log_odds(signs, weights))]
        sums = best @ weights
        odds = np.exp(sums - sums.max(1, keepdims=True))
        right = 1 / (1 + np.exp(-np.clip(side * (sums.max(1) + np.log(odds.sum(1))), -30, 30)))
        slope = -cost * side * (1 - noise) * right * (1 - right) / (right + noise * (1 - right))
        gradient = best.T @ (odds * (slope / odds.sum(1))[:, None])
        gradient[:-1] += (SHRINKAGE * weights + TYING * (weights - weights.mean(1, keepdims=True)))[:-1]
        momentum += 0.1 * (gradient - momentum)
        energy += 0.01 * (gradient**2 - energy)
        weights -= 0.01 * (1 - step / steps) * momentum / (np.sqrt(energy) + 1e-9)
        weights[:-1] = np.maximum(weights[:-1], 0)
    plain = weights[:-1] * scale[:, None]
    return np.vstack([plain, weights[-1] - mean @ plain])


def read_header(names: list[str]) -> Floats:
    """A new sign starts at 0."""
    rows = {name: row for row, name in re.findall(r"\{(.*)\},  // (.*)", HEADER.read_text())}
    zeros = re.sub(r"[^,]+", "0", rows["the start"])
    return np.array([rows.get(name, zeros).split(",") for name in [*names, "the start"]], float)


def write_header(names: list[str], table: Floats) -> None:
    rows = (
        "    {" + ", ".join(f"{round(weight, 2) + 0.0:6.2f}" for weight in row) + f"}},  // {name}\n"
        for name, row in zip([*names, "the start"], table, strict=True)
    )
    HEADER.write_text(
        "// Written by `make judge`. The first column is for the same scene, and the rest for the same footage.\n"
        '#pragma once\n\n#include "libmicc/search/verdict.h"\n\nnamespace micc {\n\n// clang-format off\n'
        f"constexpr double kWeights[kSignCount + 1][1 + kWays] = {{\n{''.join(rows)}}};\n"
        "// clang-format on\n\n}  // namespace micc\n"
    )


def main() -> None:
    folders = sets(0)
    for folder in [] if "--keep" in sys.argv else folders:
        dump_evidence(folder)
    attempts = Attempts(folders)
    start = read_header(attempts.names)
    scene = fit(attempts, attempts.scene, OF_SCENE.split(), start[:, :1])
    footage = fit(attempts, attempts.footage, attempts.names, start[:, 1:])
    footage[-1] -= CAUTION
    write_header(attempts.names, np.hstack([scene, footage]))

    signs = np.column_stack([attempts.values, np.ones(len(attempts.values))])
    scores = np.minimum(log_odds(signs, scene), log_odds(signs, footage))
    scores = scores[attempts.best(scores)]
    yes, cost = np.array([(label.yes, label.cost) for label in attempts.footage]).T
    bands = [(low, (scores >= low) & (scores < low + 2)) for low in range(-6, 6, 2)]
    rows = [
        [f"{low} to {low + 2}", band.sum(), f"{(yes * cost)[band].sum() / cost[band].sum():.2f}"] for low, band in bands
    ]
    print_table(["Log odds", "Pairs", "Copies among them, by cost"], rows)


if __name__ == "__main__":
    main()
