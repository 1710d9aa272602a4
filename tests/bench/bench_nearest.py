"""Nearest-word search on real descriptors: exact against faiss, and approximate against exact."""

import importlib
import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
from common import BUILD, data, print_table, run, tool
from numpy.typing import NDArray

DIMENSION = 128
ROUNDS = 3
# Descriptor-word pairs in a run against faiss: two of its blocks of 4096 descriptors at 200k words.
PAIRS = 8192 * 200_000
APPROXIMATE_DESCRIPTORS = 50_000
# faiss's OpenBLAS takes recent processors for old ones, so its kernels are named and the fastest counts.
BLAS_KERNELS = {"avx512": ["SkylakeX", "Haswell"], "avx2": ["Haswell", "Zen"]}


def rows(path: Path) -> NDArray[np.float32]:
    return np.fromfile(path, np.uint8).reshape(-1, DIMENSION).astype(np.float32)


def neighbours(folder: Path) -> NDArray[np.uint32]:
    """A row of squared distance and centroid for each descriptor."""
    return np.fromfile(folder / "neighbours", np.uint32).reshape(-1, 2)


def faiss_process(folder: Path) -> None:
    """Searches what the driver left in `folder`. The environment chooses the kernels as the libraries load."""
    faiss = importlib.import_module("faiss")
    pools = importlib.import_module("threadpoolctl").threadpool_info()
    blas = [pool["architecture"] for pool in pools if "faiss" in pool["filepath"] and "architecture" in pool]
    level = faiss.SIMDConfig.get_level_name()
    if blas != [os.environ["OPENBLAS_CORETYPE"]] or level != os.environ.get("FAISS_SIMD_LEVEL", level):
        sys.exit(f"faiss runs {level} and {blas}, not the kernels that were asked for")
    index = faiss.IndexFlatL2(DIMENSION)
    index.add(rows(folder / "centroids"))
    descriptors = rows(folder / "descriptors")
    start = time.perf_counter()
    distances, _ = index.search(descriptors, 1)
    seconds = time.perf_counter() - start
    # Floats hold these sums exactly.
    if not np.array_equal(distances[:, 0], neighbours(folder)[:, 0]):
        sys.exit("faiss and MICC found different distances")
    print(seconds)


def time_faiss(folder: Path, isa: str, kernel: str) -> float:
    held = {"FAISS_SIMD_LEVEL": "AVX2"} if isa == "avx2" else {}
    return float(run(sys.executable, __file__, folder, env={"OPENBLAS_CORETYPE": kernel, **held}))


def time_micc(folder: Path, words: int, count: int, isa: str, *options: str) -> float:
    arguments = ["-c", folder / f"{words}.vocab", "-d", folder, "-n", count, folder / "searched.features"]
    return float(run(BUILD / "bench" / "nearest", *arguments, *options, env={"MICC_ISA": isa}))


def extract(clips: list[Path], interval: float, output: Path) -> None:
    command: list[str | Path] = [tool("micc-keyframes"), "--interval", str(interval), *clips]
    with subprocess.Popen(command, stdout=subprocess.PIPE) as keyframes:
        subprocess.run([tool("micc-sift"), "-o", output], stdin=keyframes.stdout, check=True)


def exact_row(folder: Path, words: int, isa: str) -> list[object]:
    count = PAIRS // words
    ours = [time_micc(folder, words, count, isa, "--exact")]
    first, kernel = min((time_faiss(folder, isa, kernel), kernel) for kernel in BLAS_KERNELS[isa])
    theirs = [first]
    for _ in range(ROUNDS - 1):
        ours.append(time_micc(folder, words, count, isa, "--exact"))
        theirs.append(time_faiss(folder, isa, kernel))
    our_rate, their_rate = (PAIRS / statistics.median(seconds) / 1e9 for seconds in (ours, theirs))
    rates = [f"{our_rate:.2f}", f"{their_rate:.2f} ({kernel})"]
    return [f"{words:,}", isa, *rates, f"{our_rate / their_rate:.1f}x"]


def approximate_row(folder: Path, words: int, isa: str) -> list[object]:
    count = APPROXIMATE_DESCRIPTORS
    exact_seconds, seconds = [], []
    for _ in range(ROUNDS):
        exact_seconds.append(time_micc(folder, words, count, isa, "--exact"))
        exact = neighbours(folder)
        seconds.append(time_micc(folder, words, count, isa))
        found = neighbours(folder)
    same = np.mean(found[:, 1] == exact[:, 1])
    excess = found[:, 0].sum() / exact[:, 0].sum() - 1
    ratio = statistics.median(exact_seconds) / statistics.median(seconds)
    return [f"{words:,}", f"{same:.1%}", f"{excess:.2%}", f"{ratio:.1f}x"]


def main() -> None:
    clips = sorted(data("footage").glob("*.mp4"))
    isas = ["avx512", "avx2"] if "avx512_vnni" in Path("/proc/cpuinfo").read_text() else ["avx2"]
    sizes = [20_000, 200_000]
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        # The words come from other clips than the descriptors that are searched for.
        extract([clip for i, clip in enumerate(clips) if i % 4], 0.5, folder / "trained.features")
        extract(clips[::4], 0.5, folder / "searched.features")
        for words in sizes:
            options = ["-q", "-k", words, "-n", 3, "-o", folder / f"{words}.vocab"]
            run(tool("micc-kmeans"), *options, folder / "trained.features")
        print_table(
            ["Words, exact", "Kernels", "MICC, 1e9 pairs/s", "faiss IndexFlatL2", "Times as fast"],
            [exact_row(folder, words, isa) for isa in isas for words in sizes],
        )
        print_table(
            ["Words, approximate", "Same word", "Squared distance added", "Times as fast as exact"],
            [approximate_row(folder, words, isas[0]) for words in sizes],
        )


if __name__ == "__main__":
    if len(sys.argv) > 1:
        faiss_process(Path(sys.argv[1]))
    else:
        main()
