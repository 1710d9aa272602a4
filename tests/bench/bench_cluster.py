"""Two one-core nodes beside one, and what the driver spends, on OpenSSH servers on this machine. Needs root."""

import os
import resource
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from common import BUILD, ROOT, data, print_table, run, tool

CENTROIDS = 16000
KMEANS_ROUNDS = 2
# Each video, and its features, count this often, so that jobs take about 20 s on one node. Real ones take hours.
VIDEO_COPIES = 3
FEATURE_COPIES = 6
TASKS = 240
MEGABYTE = 1e6


@dataclass
class Cost:
    seconds: float
    driver: float  # processor seconds, with GNU Parallel and the ssh clients


def cost(action: Callable[[], object]) -> Cost:
    def used() -> float:
        usage = resource.getrusage(resource.RUSAGE_CHILDREN)
        return usage.ru_utime + usage.ru_stime

    start, before = time.perf_counter(), used()
    action()
    return Cost(time.perf_counter() - start, used() - before)


@contextmanager
def two_hosts(folder: Path) -> Iterator[list[str]]:
    """The logins of two provisioned hosts, each held to a core of its own."""
    run(ROOT / "scripts/install-packages", "cluster")
    run("make", "-s", "-C", ROOT, f"BUILD={os.path.relpath(BUILD, ROOT)}", "deb")
    script = """. tests/cluster/hosts.bash; hosts_start "$1" 2 && hosts_provision -e micc_slots=1 >/dev/null &&
        echo "$HOSTS_NODES" && read -r; hosts_stop"""
    cores = " ".join(str(core) for core in sorted(os.sched_getaffinity(0))[:2])
    with subprocess.Popen(
        ["bash", "-c", script, "-", folder],
        cwd=ROOT,
        env={**os.environ, "HOSTS_CPUS": cores},
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        text=True,
    ) as shell:
        assert shell.stdout
        yield Path(shell.stdout.readline().strip()).read_text().splitlines()


def write_copies(videos: list[Path], folder: Path) -> list[Path]:
    """Each is padded with a box of another length, or MICC would decode only one of a kind."""
    folder.mkdir()
    for copy in range(VIDEO_COPIES):
        for video in videos:
            padding = (8 + copy).to_bytes(4, "big") + b"free" + bytes(copy)
            (folder / f"{copy}-{video.name}").write_bytes(video.read_bytes() + padding)
    return sorted(folder.iterdir())


def write_features(videos: list[Path], folder: Path) -> list[Path]:
    folder.mkdir()
    describe, keep = 'micc-keyframes "$@" | micc-sift', f'cp "$@" {folder}'
    run(tool("micc-map"), "--splits", len(videos), "--reduce", keep, describe, *videos)
    for original in sorted(folder.iterdir()):
        for copy in range(1, FEATURE_COPIES):
            os.link(original, f"{original}-{copy}")
    return sorted(folder.iterdir())


def measure(footage: Path, work: Path, logins: list[str]) -> None:
    def nodes(count: int) -> list[object]:
        (work / f"{count}.nodes").write_text("".join(logins[number % 2] + "\n" for number in range(count)))
        return ["--nodes", work / f"{count}.nodes"]

    def index(count: int) -> Cost:
        return cost(lambda: run(tool("micc-index"), *nodes(count), "-l", work / f"library{count}", *copies))

    def train(count: int, rounds: int) -> Cost:
        options = ["-q", "-k", CENTROIDS, "-n", rounds, "--threshold", 0, "-o", work / "vocabulary"]
        return cost(lambda: run(tool("micc-kmeans"), *nodes(count), *options, *features))

    def idle_tasks(count: int, tasks: int) -> Cost:
        return cost(
            lambda: run(tool("micc-map"), *nodes(count), "--replicas", count, "--splits", tasks, "true", *empty)
        )

    def query(*where: object) -> Cost:
        return cost(lambda: run(tool("micc-query"), *where, "-l", work / "library", *videos[::8]))

    videos = sorted(footage.glob("*.mp4"))
    copies = write_copies(videos, work / "videos")
    features = write_features(videos, work / "features")
    empty = [work / f"empty{number}" for number in range(TASKS)]
    for path in empty:
        path.touch()
    staging = cost(lambda: run(tool("micc-map"), *nodes(2), "--splits", 1, "true", *copies, *features, *empty))
    staged = 2 * sum(path.stat().st_size for path in copies + features) / MEGABYTE

    index_one, index_two = index(1), index(2)
    start, train_one, train_two = train(2, 0), train(1, KMEANS_ROUNDS), train(2, KMEANS_ROUNDS)
    print_table(
        ["Job", "One node", "Two nodes", "Share of twice one node's speed", "Driver's processor, two nodes"],
        [
            [
                name,
                f"{one.seconds:.1f} s",
                f"{two.seconds:.1f} s",
                f"{one.seconds / two.seconds / 2:.2f}",
                f"{two.driver:.2f} s",
            ]
            for name, one, two in [
                (f"Indexing {len(copies)} staged videos", index_one, index_two),
                (f"k-means, {CENTROIDS} centroids, {KMEANS_ROUNDS} rounds", train_one, train_two),
            ]
        ],
    )

    few, many = idle_tasks(12, 12), idle_tasks(12, TASKS)
    run(tool("micc-index"), "-l", work / "library", *videos)
    local_query, node_query = query(), query(*nodes(2))
    print_table(
        ["The driver's processor time", "Measured"],
        [
            ["For each task, 12 nodes", f"{1000 * (many.driver - few.driver) / (TASKS - 12):.0f} ms"],
            ["A job of 12 empty tasks on 12 nodes, with logins", f"{1000 * few.driver:.0f} ms"],
            ["Staging", f"{1000 * staging.driver / staged:.1f} ms for each MB"],
            ["Choosing the first centroids", f"{start.driver:.2f} s"],
            ["A round of k-means, two nodes", f"{(train_two.driver - start.driver) / KMEANS_ROUNDS:.2f} s"],
            ["Queries with nodes, beside without", f"{node_query.driver:.1f} s, {local_query.driver:.1f} s"],
        ],
    )


def main() -> None:
    footage = data("footage")
    if os.geteuid() != 0 or len(os.sched_getaffinity(0)) < 2:
        print("bench_cluster: skipped, it needs root and two cores")
        sys.exit(0)
    with tempfile.TemporaryDirectory() as work, two_hosts(Path(work) / "hosts") as logins:
        os.environ["XDG_CACHE_HOME"] = work
        measure(footage, Path(work), logins)


if __name__ == "__main__":
    main()
