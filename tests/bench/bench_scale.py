"""Searching, adding to and merging libraries of up to 2M keyframes. docs/scale.md says how those are made."""

import os
import shutil
import subprocess
import tempfile
import time
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from accuracy import scores, yardstick_set
from common import BUILD, CACHE, FFMPEG, data, index, print_table, run, tool

# The largest takes 8 GB of disk, and as much again while it is merged.
SIZES = (2_000, 20_000, 200_000, 2_000_000)
QUERY_SECONDS = 164
EDIT = "crop=iw*0.85:ih*0.85,scale=480:270,setsar=1,fps=25"
ROUNDS = 7


@dataclass(frozen=True, order=True)
class Cost:
    seconds: float
    peak_megabytes: float
    read_megabytes: float


def cost(name: str, *arguments: object) -> Cost:
    start = time.perf_counter()
    with subprocess.Popen([str(word) for word in (tool(name), *arguments)], stdout=subprocess.DEVNULL) as process:
        _, status, usage = os.wait4(process.pid, 0)
    if status != 0:
        raise RuntimeError(f"{name} failed")
    return Cost(time.perf_counter() - start, usage.ru_maxrss * 1024 / 1e6, usage.ru_inblock * 512 / 1e6)


def median(costs: Sequence[Cost]) -> Cost:
    return sorted(costs)[len(costs) // 2]


def make_query(clips: Sequence[Path], query: Path) -> None:
    """The clips one after another, cropped and scaled."""
    inputs = [word for clip in clips for word in ("-i", clip)]
    edits = "".join(f"[{number}:v]{EDIT}[v{number}];" for number in range(len(clips)))
    joined = "".join(f"[v{number}]" for number in range(len(clips))) + f"concat={len(clips)}"
    run(*FFMPEG, *inputs, "-filter_complex", edits + joined, "-an", "-t", QUERY_SECONDS, "-preset", "veryfast", query)


def cold_query(library: Path, query: Path) -> Cost:
    for segment in (library / "segments").iterdir():
        with segment.open("rb") as file:
            os.posix_fadvise(file.fileno(), 0, 0, os.POSIX_FADV_DONTNEED)
    return cost("micc-query", "-l", library, query)


def add_and_compare(library: Path, video: Path, work: Path) -> tuple[Cost, Cost]:
    """The new file is then taken away, so that micc-dups compares it without decoding it and its copies."""
    trial, newcomer = work / "trial", work / "newcomer.mp4"
    shutil.copytree(library, trial, copy_function=os.link, ignore=shutil.ignore_patterns("lock"))
    shutil.copy(video, newcomer)
    indexing = cost("micc-index", "-l", trial, newcomer)
    newcomer.unlink()
    comparing = cost("micc-dups", "-l", trial)
    shutil.rmtree(trial)
    return indexing, comparing


def newcomer_cell(library: Path, video: Path, work: Path) -> str:
    indexing, comparing = zip(*(add_and_compare(library, video, work) for _ in range(ROUNDS)), strict=True)
    return f"{median(indexing).seconds:.3f}, {median(comparing).seconds:.3f}"


def measure(library: Path, planted_set: Path, work: Path) -> dict[str, str]:
    query, features = work / "query.mp4", work / "query.features"
    screenshot = cold_query(library, work / "screenshot.png")
    cold = cold_query(library, query)
    warm = median([cost("micc-query", "-l", library, query) for _ in range(ROUNDS)])
    search = median([cost("micc-query", "-l", library, features) for _ in range(ROUNDS)])
    matches = run(tool("micc-query"), "-l", library, planted_set / "queries")
    figures = scores(planted_set / "truth.tsv", matches)
    return {
        f"{QUERY_SECONDS} s query, s": f"{warm.seconds:.2f}",
        "Its peak memory, MB": f"{warm.peak_megabytes:.0f}",
        "From a cold disk, s": f"{cold.seconds:.2f}",
        "Search alone, ms a keyframe": f"{1000 * search.seconds / QUERY_SECONDS:.1f}",
        "Screenshot from a cold disk, MB read": f"{screenshot.read_megabytes:.0f}",
        "Recall of planted copies": f"{figures['recall']:.3f}",
        "Precision": f"{figures['precision']:.3f}",
        "Matches with synthetic videos": str(matches.count("/synthetic/")),
        f"A new {QUERY_SECONDS} s video: index, compare, s": newcomer_cell(library, query, work),
        "A new short clip: index, compare, s": newcomer_cell(library, min((planted_set / "queries").iterdir()), work),
    }


def measure_merge(library: Path, planted_set: Path) -> dict[str, str]:
    planted = len(list((planted_set / "library").iterdir()))
    run(tool("micc-library"), "forget", "-l", library, f"/synthetic/{planted + 1}.mp4")
    merge = cost("micc-library", "compact", "-l", library)
    return {"Rewriting it all: s, peak MB": f"{merge.seconds:.1f}, {merge.peak_megabytes:.0f}"}


def main() -> None:
    footage = data("footage")
    planted_set = yardstick_set(os.environ.get("SET"))
    with tempfile.TemporaryDirectory(dir=CACHE) as folder:
        work = Path(folder)
        model, planted, library = work / "model", work / "planted", work / "library"
        make_query(sorted((planted_set / "library").iterdir())[::4], work / "query.mp4")
        run(*FFMPEG, "-ss", 5, "-i", work / "query.mp4", "-frames:v", 1, work / "screenshot.png")
        run(tool("micc-keyframes"), work / "query.mp4", "-o", work / "query.keyframes")
        run(tool("micc-sift"), work / "query.keyframes", "-o", work / "query.features")
        for name, videos in ((model, footage), (planted, planted_set / "library")):
            index(name, videos)
            run(tool("micc-library"), "compact", "-l", name)
        run(tool("micc-dups"), "-l", planted)
        columns = []
        for size in SIZES:
            shutil.rmtree(library, ignore_errors=True)
            shutil.copytree(planted, library)
            run(BUILD / "bench" / "grow_library", "--model", model, "--keyframes", size, library)
            columns.append(measure(library, planted_set, work) | measure_merge(library, planted_set))
    rows = [[name, *(column[name] for column in columns)] for name in columns[0]]
    print_table(["Keyframes", *(f"{size:,}" for size in SIZES)], rows)


if __name__ == "__main__":
    main()
