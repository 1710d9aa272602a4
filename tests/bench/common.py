"""What the benchmarks share: where things are, timing side by side, and printing."""

import os
import resource
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ.get("MICC_BUILD", ROOT / "build"))
DATA = Path(os.environ.get("MICC_DATA", ROOT.parent / "shared" / "data"))
CACHE = BUILD / "bench-cache"
FFMPEG = ("ffmpeg", "-nostdin", "-v", "error", "-y")


def data(name: str) -> Path:
    """A folder of real data. Without it the benchmark is skipped, with a message."""
    folder = DATA / name
    if not folder.is_dir():
        print(f"{Path(sys.argv[0]).stem}: skipped, {folder} is absent (set MICC_DATA)")
        sys.exit(0)
    CACHE.mkdir(parents=True, exist_ok=True)
    return folder


def tool(name: str) -> Path:
    return BUILD / "bin" / name


def run(*command: object, env: Mapping[str, str] | None = None) -> str:
    """Runs a command, which must succeed, and returns its output."""
    words = [str(word) for word in command]
    return subprocess.check_output(words, env={**os.environ, **(env or {})}, text=True, stdin=subprocess.DEVNULL)


def index(library: Path, *arguments: object) -> None:
    # A clip with no usable picture gets a message, which would break up the table.
    words = [str(word) for word in (tool("micc-index"), "-l", library, *arguments)]
    subprocess.run(words, check=True, stderr=subprocess.DEVNULL)


def cached_folder(name: str, fill: Callable[[Path], None]) -> Path:
    folder = CACHE / name
    if not folder.exists():
        unfinished = Path(tempfile.mkdtemp(dir=CACHE))
        fill(unfinished)
        unfinished.rename(folder)
    return folder


def race(*contenders: Callable[[], object], rounds: int = 3) -> list[float]:
    """Each contender's median seconds. They take turns, so that a noisy spell hits all alike."""
    seconds: list[list[float]] = [[] for _ in contenders]
    for _ in range(rounds):
        for times, contender in zip(seconds, contenders, strict=True):
            start = time.perf_counter()
            contender()
            times.append(time.perf_counter() - start)
    return [statistics.median(times) for times in seconds]


def cpu_seconds(action: Callable[[], object]) -> float:
    def used() -> float:
        usage = resource.getrusage(resource.RUSAGE_CHILDREN)
        return usage.ru_utime + usage.ru_stime

    start = used()
    action()
    return used() - start


def print_table(header: Sequence[str], rows: Sequence[Sequence[object]]) -> None:
    """Prints a Markdown table, as docs/ shows them."""
    print()
    for row in [header, ["---"] * len(header), *rows]:
        print("| " + " | ".join(str(cell) for cell in row) + " |", flush=True)
