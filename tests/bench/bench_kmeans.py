"""micc-kmeans as a whole command, against the training calls alone of faiss and SuperKMeans."""

import functools
import importlib
import os
import resource
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import NamedTuple

import numpy as np
from common import data, print_table, run, tool

DESCRIPTORS = 1_000_000
DIMENSION = 128
WORDS = 20_000
# Every round costs the peers the same, while MICC's start-up weighs most when rounds are few.
ROUNDS = 3
# The peers' OpenBLAS takes recent processors for old ones, so its kernels are named and the fastest counts.
BLAS_KERNELS = ["SkylakeX", "Haswell"] if "avx512f" in Path("/proc/cpuinfo").read_text() else ["Haswell", "Zen"]
# Descriptors and words of the trial that chooses among them.
TRIAL = (40_000, 4_000)
PEERS = ["faiss", "SuperKMeans", "SuperKMeans, hierarchical"]


class Result(NamedTuple):
    seconds: float
    cpu_seconds: float
    objective: int


def peer_process(name: str, folder: Path, count: int, words: int) -> None:
    """Trains on all of the descriptors, leaves the centroids in `folder`, and prints wall and CPU seconds."""
    rows = np.fromfile(folder / "all.bvecs", np.uint8).reshape(-1, 4 + DIMENSION)[:count, 4:].astype(np.float32)
    if name == "faiss":
        model = importlib.import_module("faiss").Kmeans(DIMENSION, words, niter=ROUNDS, min_points_per_centroid=1)
    else:
        flat = {"hierarchical": False, "iters": ROUNDS, "sampling_fraction": 1.0, "early_termination": False}
        options = flat if name == "SuperKMeans" else {"hierarchical": True}
        model = importlib.import_module("superkmeans").SuperKMeans(words, DIMENSION, **options)
    start, cpu_start = time.perf_counter(), time.process_time()
    result = model.train(rows)
    print(time.perf_counter() - start, time.process_time() - cpu_start)
    np.save(folder / "peer.npy", np.clip(model.centroids if name == "faiss" else result, 0, 255))


def objective(folder: Path, vocabulary: Path) -> int:
    """The sum of squared distances to the truly nearest centroids."""
    run(tool("micc-kmeans-map"), "--exact", "-c", vocabulary, "-o", folder / "sums", folder / "all.features")
    rows = [line.split("\t") for line in run(tool("micc-dump"), "--summary", folder / "sums").splitlines()]
    return next(int(row[3]) for row in rows if row[2] == "objective")


def train_peer(name: str, folder: Path) -> Result:
    def train(kernel: str, count: int, words: int) -> list[float]:
        printed = run(sys.executable, __file__, name, folder, count, words, env={"OPENBLAS_CORETYPE": kernel})
        return [float(word) for word in printed.split()[-2:]]

    seconds, cpu_seconds = train(min(BLAS_KERNELS, key=lambda kernel: train(kernel, *TRIAL)[1]), DESCRIPTORS, WORDS)
    # Rounding the centroids to bytes adds 1/12 for each dimension: about 0.05% of the objective.
    like = ["--centroids", "--like", folder / "all.features"]
    run(tool("micc-import"), *like, "-o", folder / "peer.vocab", folder / "peer.npy")
    return Result(seconds, cpu_seconds, objective(folder, folder / "peer.vocab"))


@functools.cache
def train_micc(folder: Path, rounds: int) -> Result:
    def now() -> tuple[float, float]:
        return time.perf_counter(), sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])

    options = ["--quiet", "--device", "cpu", "-k", WORDS, "-n", rounds, "-o", folder / "micc.vocab"]
    start = now()
    run(tool("micc-kmeans"), *options, folder / "all.features")
    end = now()
    return Result(end[0] - start[0], end[1] - start[1], objective(folder, folder / "micc.vocab"))


def extract(folder: Path) -> None:
    command: list[str | Path] = [tool("micc-keyframes"), "--interval", "0.3", data("footage")]
    with subprocess.Popen(command, stdout=subprocess.PIPE) as keyframes:
        subprocess.run([tool("micc-sift"), "-o", folder / "footage"], stdin=keyframes.stdout, check=True)
    run(tool("micc-dump"), "--format", "bvecs", "-o", folder / "all.bvecs", folder / "footage")
    if (folder / "all.bvecs").stat().st_size < DESCRIPTORS * (4 + DIMENSION):
        sys.exit("the footage has too few descriptors")
    os.truncate(folder / "all.bvecs", DESCRIPTORS * (4 + DIMENSION))
    run(tool("micc-import"), "-o", folder / "all.features", folder / "all.bvecs")


def compare(name: str, folder: Path) -> list[object]:
    theirs = train_peer(name, folder)
    # The hierarchical method has no rounds over all centroids, so MICC runs until it is about as good.
    for rounds in range(1, 21) if "hierarchical" in name else [ROUNDS]:
        ours = train_micc(folder, rounds)
        if ours.objective <= 1.01 * theirs.objective:
            break
    seconds = [f"{result.seconds:.1f} ({result.cpu_seconds:.1f})" for result in (theirs, ours)]
    ratio = f"{theirs.seconds / ours.seconds:.1f}x"
    return [name, *seconds, rounds, ratio, f"{ours.objective / theirs.objective - 1:+.2%}"]


def main() -> None:
    with tempfile.TemporaryDirectory() as name:
        extract(Path(name))
        header = ["Peer", "Its seconds (CPU)", "micc-kmeans", "Rounds", "Times as fast", "Objective"]
        print_table(header, [compare(peer, Path(name)) for peer in PEERS])


if __name__ == "__main__":
    if len(sys.argv) > 1:
        peer_process(sys.argv[1], Path(sys.argv[2]), int(sys.argv[3]), int(sys.argv[4]))
    else:
        main()
