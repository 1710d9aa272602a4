"""Indexing archives beside the same files, and the delay of micc-query as a coprocess that checks uploads.

Usage: bench_inputs.py [archives] [uploads]; LARGE=dir uses a library of 550 hours that was made before.
"""

import os
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Sequence
from pathlib import Path

from common import BUILD, CACHE, FFMPEG, cached_folder, cpu_seconds, data, index, print_table, run, tool

ROUNDS = 3
UPLOADS = 100


def measure_archives(work: Path) -> None:
    footage = data("footage")
    run("tar", "-cf", work / "clips.tar", "-C", footage, ".")
    run("tar", "-czf", work / "clips.tar.gz", "-C", footage, ".")
    run("zip", "-qrj", work / "clips.zip", footage)
    sources = [footage, work / "clips.tar", work / "clips.zip", work / "clips.tar.gz"]

    def cost(source: Path) -> float:
        shutil.rmtree(work / "library", ignore_errors=True)
        return cpu_seconds(lambda: index(work / "library", source))

    rounds = [[cost(source) for source in sources] for _ in range(ROUNDS)]
    seconds = [statistics.median(column) for column in zip(*rounds, strict=True)]
    rows = [
        [source.name, f"{own:.2f}", f"{own / seconds[0]:.2f}"] for source, own in zip(sources, seconds, strict=True)
    ]
    print_table(["Indexing", "Processor seconds", "Against the folder"], rows)


def make_uploads(folder: Path) -> None:
    """The first ten seconds of each clip that has them."""
    for clip in sorted(data("footage").glob("*.mp4")):
        if float(run("ffprobe", "-v", "error", "-of", "csv=p=0", "-show_entries", "format=duration", clip)) >= 10:
            run(*FFMPEG, "-i", clip, "-t", 10, "-c", "copy", folder / clip.name)


def make_large_library(library: Path, work: Path) -> None:
    """Every other clip, padded out to 2M keyframes."""
    clips = sorted(data("footage").glob("*.mp4"))
    for name, videos in ((work / "model", clips), (library, clips[::2])):
        index(name, *videos)
        run(tool("micc-library"), "compact", "-l", name)
    run(BUILD / "bench" / "grow_library", "--model", work / "model", "--keyframes", 2_000_000, library)


def used_seconds(pid: int) -> float:
    """Processor time so far of a process, with its threads that have ended, and of all below it."""
    clock = (~pid << 3) | 2  # what clock_getcpuclockid() gives
    children = Path(f"/proc/{pid}/task/{pid}/children").read_text().split()
    return time.clock_gettime(clock) + sum(used_seconds(int(child)) for child in children)


def quantiles(seconds: Sequence[float]) -> list[str]:
    cuts = statistics.quantiles(seconds, n=100, method="inclusive")
    return [f"{1000 * cuts[49]:.0f}", f"{1000 * cuts[98]:.0f}"]


def measure_uploads(work: Path) -> None:
    clips = sorted(cached_folder("uploads", make_uploads).iterdir())
    library = Path(os.environ.get("LARGE", work / "large"))
    if not library.exists():
        make_large_library(library, work)
    small = work / "small"
    index(small, clips[0])
    costs: dict[str, list[tuple[float, float]]] = {"Its answer": [], "micc-index of it": []}
    command: list[str | Path] = [tool("micc-query"), "-l", library, "--files-from", "-", "--outcomes"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True, bufsize=1) as checker:
        assert checker.stdin and checker.stdout
        for number in range(-1, UPLOADS):
            clip = clips[1 + number % (len(clips) - 1)]
            used, start = used_seconds(checker.pid), time.perf_counter()
            print(clip, file=checker.stdin)
            while not checker.stdout.readline().startswith(f"{clip}\t\t"):
                pass
            if number < 0:
                continue  # The first starts the workers.
            costs["Its answer"].append((time.perf_counter() - start, used_seconds(checker.pid) - used))
            shutil.copytree(small, work / "trial")
            start = time.perf_counter()
            used = cpu_seconds(lambda clip=clip: index(work / "trial", clip))  # type: ignore[misc]
            costs["micc-index of it"].append((time.perf_counter() - start, used))
            shutil.rmtree(work / "trial")
    rows = [[name, *quantiles([a for a, _ in own]), *quantiles([b for _, b in own])] for name, own in costs.items()]
    print_table(["A clip of 10 s", "Median, ms", "99th percentile", "Processor time: median", "99th percentile"], rows)


def main() -> None:
    data("footage")
    parts = {"archives": measure_archives, "uploads": measure_uploads}
    with tempfile.TemporaryDirectory(dir=CACHE) as work:
        for name in sys.argv[1:] or parts:
            parts[name](Path(work))


if __name__ == "__main__":
    main()
