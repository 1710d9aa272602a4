"""Accuracy on the yardstick: with default settings, stage by stage, and among distractors.

Usage: accuracy.py [SET]; without a set made by the yardstick's make-set, one is made with seed 3.
"""

import random
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from common import CACHE, DATA, data, print_table, run, tool

YARDSTICK = DATA.parent / "yardstick"
FIGURES = ["precision", "recall", "worst family", "micro_ap", "time_iou", "other_moment_rate"]
STAGES = {f"--method {name}": f"--method={name}" for name in ["baseline", "wgc", "he", "he+wgc"]} | {
    f"--stop-after {name}": f"--stop-after={name}"
    for name in ["burstiness", "assignment", "mirror", "geometry", "pictures", "motion"]
}
DISTRACTORS_PER_CLIP = 42


def yardstick_set(named: str | None) -> Path:
    folder = Path(named) if named else CACHE / "set"
    if not (folder / "truth.tsv").exists():
        run(YARDSTICK / "make-set", "--seed", 3, data("footage"), folder)
    return folder


def scores(truth: Path, table: str) -> dict[str, float]:
    path = CACHE / "accuracy.tsv"
    path.write_text(table)
    return {name: float(value) for name, value in map(str.split, run(YARDSTICK / "score", truth, path).splitlines())}


def measure(label: str, truth: Path, *query: object, ranking_only: bool = False) -> list[str]:
    """One row of figures. With `ranking_only`, the copies are taken from the ranking, which saves a run."""
    ranking = run(tool("micc-query"), "--top", 20, *query)
    copies = [line for line in ranking.splitlines(True) if line.split("\t")[3] not in ("similar", "unrelated")]
    figures = scores(truth, "".join(copies) if ranking_only else run(tool("micc-query"), *query))
    figures["micro_ap"] = scores(truth, ranking)["micro_ap"]
    figures["worst family"] = min(value for name, value in figures.items() if name.startswith("recall."))
    return [label, *(f"{figures.get(name, 0):.3f}" for name in FIGURES)]


def make_distractors(clip: Path, folder: Path) -> None:
    """Shuffled negatives of a clip, cropped and turned: real footage's statistics, but a copy of nothing."""
    rng = random.Random(clip.name)
    branding = (
        ",drawbox=0:ih*0.84:iw:ih*0.16:navy:fill,drawtext=text='NEWS 24':fontcolor=white:fontsize=w/24:x=w/30:y=h*0.88"
    )
    graph = f"trim=0:10,fps=2,negate,shufflepixels=m=block:w=48:h=36:s=1,split={DISTRACTORS_PER_CLIP}" + "".join(
        f"[in{n}]" for n in range(DISTRACTORS_PER_CLIP)
    )
    outputs: list[object] = []
    for number in range(DISTRACTORS_PER_CLIP):
        width, height = rng.uniform(0.45, 1), rng.uniform(0.45, 1)
        turn = rng.choice(["null", "hflip", "vflip", "transpose=0", "transpose=1", "transpose=2"])
        graph += (
            f";[in{number}]crop=iw*{width:.2f}:ih*{height:.2f}:(iw-ow)*{rng.random():.2f}:(ih-oh)*{rng.random():.2f}"
        )
        graph += f",{turn},scale=384:216,setsar=1{branding if number % 8 == 0 else ''}[out{number}]"
        outputs += [
            "-map",
            f"[out{number}]",
            "-preset",
            "ultrafast",
            "-threads",
            1,
            folder / f"{clip.stem}-{number}.mp4",
        ]
    run("ffmpeg", "-v", "error", "-y", "-i", clip, "-filter_complex", graph, *outputs)


def distractors(footage: Path) -> Path:
    folder = CACHE / "distractors"
    if not folder.exists():
        partial = CACHE / "distractors.part"
        partial.mkdir(exist_ok=True)
        with ThreadPoolExecutor(2) as pool:
            list(pool.map(lambda clip: make_distractors(clip, partial), sorted(footage.glob("*.mp4"))))
        partial.rename(folder)
    return folder


def main() -> None:
    footage = data("footage")
    folder = yardstick_set(sys.argv[1] if len(sys.argv) > 1 else None)
    truth, queries, library = folder / "truth.tsv", folder / "queries", CACHE / "accuracy-library"
    shutil.rmtree(library, ignore_errors=True)
    run(tool("micc-index"), "-l", library, folder / "library")

    features = CACHE / "accuracy.features"
    with subprocess.Popen([tool("micc-keyframes"), queries], stdout=subprocess.PIPE) as keyframes:
        subprocess.run([tool("micc-sift"), "-o", features], stdin=keyframes.stdout, check=True)
    rows = [
        measure(label, truth, "-l", library, option, features, ranking_only=True) for label, option in STAGES.items()
    ]
    print_table(["Queries as a features file", *FIGURES], rows)

    rows = [measure("The yardstick's library", truth, "-l", library, queries)]
    extra = distractors(footage)
    run(tool("micc-index"), "-l", library, extra)
    rows.append(measure(f"With {len(list(extra.iterdir())):,} distractors", truth, "-l", library, queries))
    print_table(["Queries as videos, default settings", *FIGURES], rows)


if __name__ == "__main__":
    main()
