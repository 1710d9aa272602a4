"""Two one-core nodes beside one, and what the driver spends, on OpenSSH servers on this machine. Needs root.

Arguments pick some of the parts: library, kmeans and scheduling. Speed is by processor time, since the nodes and the
driver share two cores.
"""

import os
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from common import BUILD, FFMPEG, ROOT, cached_folder, cpu_seconds, data, print_table, run, tool

CENTROIDS = 16000
KMEANS_ROUNDS = 2
# Each video, and its features, count this often, so that jobs take about 20 s on one node. Real ones take hours.
VIDEO_COPIES = 3
FEATURE_COPIES = 6
TASKS = 240
MEGABYTE = 1e6
HOSTS = ("node1", "node2")


@dataclass
class Cost:
    output: str
    driver: float  # processor seconds, with GNU Parallel and the ssh clients
    nodes: list[float]
    driver_bytes: int  # both ways
    node_bytes: int  # between the nodes

    def share(self) -> str:
        return f"{100 * self.driver / (self.driver + sum(self.nodes)):.1f}%"


@dataclass
class Cluster:
    work: Path
    logins: list[str]

    def ask(self, *words: str) -> str:
        return run("bash", ROOT / "tests/cluster/hosts.bash", *words, env={"HOSTS_DIR": str(self.work / "hosts")})

    def nodes(self, count: int) -> list[object]:
        (self.work / f"{count}.nodes").write_text("".join(self.logins[number % 2] + "\n" for number in range(count)))
        return ["--nodes", self.work / f"{count}.nodes"]

    def cost(self, name: str, *arguments: object) -> Cost:
        def counters() -> list[int]:
            links = [self.ask("driver_bytes"), " ".join(self.ask("host_bytes", host) for host in HOSTS)]
            return [sum(map(int, line.split())) for line in links + [self.ask("host_ticks", host) for host in HOSTS]]

        before, output = counters(), []
        driver = cpu_seconds(lambda: output.append(run(tool(name), *arguments)))
        link, links, *ticks = (after - start for start, after in zip(before, counters(), strict=True))
        return Cost(output[0], driver, [one / os.sysconf("SC_CLK_TCK") for one in ticks], link, (links - link) // 2)

    def give(self, host: str, folder: str, files: list[Path]) -> str:
        run("install", "-pD", "-m", "644", "-t", f"{self.ask('host_disk', host).strip()}/srv/{folder}", *files)
        return f"{host}:/srv/{folder}"


@contextmanager
def two_hosts(work: Path) -> Iterator[Cluster]:
    """Two provisioned hosts, each held to a core of its own."""
    run(ROOT / "scripts/install-packages", "cluster")
    run("make", "-s", "-C", ROOT, f"BUILD={os.path.relpath(BUILD, ROOT)}", "deb")
    script = """. tests/cluster/hosts.bash; hosts_start "$1" 2 && hosts_provision -e micc_slots=1 >/dev/null &&
        echo "$HOSTS_NODES" && read -r; hosts_stop"""
    cores = " ".join(str(core) for core in sorted(os.sched_getaffinity(0))[:2])
    os.environ |= {"HOSTS_NETWORK": "veth", "HOSTS_CPUS": cores, "XDG_CACHE_HOME": str(work)}
    with subprocess.Popen(
        ["bash", "-c", script, "-", work / "hosts"], cwd=ROOT, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True
    ) as shell:
        assert shell.stdout
        yield Cluster(work, Path(shell.stdout.readline().strip()).read_text().splitlines())


def write_copies(videos: list[Path], folder: Path) -> None:
    """A smaller recode of each, and remuxes that are padded with boxes of other lengths."""
    for video in videos:
        run(*FFMPEG, "-i", video, "-vf", "scale=-2:200", "-preset", "ultrafast", folder / f"small-{video.name}")
        for copy in range(VIDEO_COPIES):
            padding = (8 + copy).to_bytes(4, "big") + b"free" + bytes(copy)
            (folder / f"{copy}-{video.name}").write_bytes(video.read_bytes() + padding)


def write_features(videos: list[Path], folder: Path) -> list[Path]:
    folder.mkdir()
    describe, keep = 'micc-keyframes "$@" | micc-sift', f'cp "$@" {folder}'
    run(tool("micc-map"), "--splits", len(videos), "--reduce", keep, describe, *videos)
    for original in sorted(folder.iterdir()):
        for copy in range(1, FEATURE_COPIES):
            os.link(original, f"{original}-{copy}")
    return sorted(folder.iterdir())


def scaling(one: Cost, two: Cost) -> list[str]:
    return [
        f"{one.nodes[0]:.1f} s",
        f"{two.nodes[0]:.1f} s + {two.nodes[1]:.1f} s",
        f"{one.nodes[0] / sum(two.nodes):.2f}",
        f"{one.nodes[0] / max(two.nodes) / 2:.2f}",
        f"{two.driver:.2f} s, {two.share()}",
        f"{two.driver_bytes / 1000:.0f} kB",
        f"{two.node_bytes / MEGABYTE:.1f} MB",
    ]


SCALING = ["One node", "Two nodes", "By their sum", "By the busier", "Driver", "Driver's link", "Between nodes"]


def bare_rows(table: str, first_column: int) -> list[list[str]]:
    """Without what depends on where the files are."""
    return sorted([cell.rpartition("/")[2] for cell in row.split("\t")[first_column:]] for row in table.splitlines())


def measure_library(cluster: Cluster, videos: list[Path]) -> None:
    folder = cached_folder("cluster-videos", lambda into: write_copies(videos, into))
    # By the name of the original, so that most groups have members on both nodes.
    files = sorted(folder.iterdir(), key=lambda path: path.name.partition("-")[::-1])
    halves = [[path for number, path in enumerate(files) if (number + number // 4) % 2 == half] for half in (0, 1)]
    queries = sorted(folder.glob("small-*"))

    def jobs(count: int, replicas: int) -> list[Cost]:
        shares = zip(HOSTS, halves if count == 2 else [files], strict=False)
        homes = [cluster.give(host, str(count), share) for host, share in shares]
        library = [*cluster.nodes(count), "-l", cluster.work / f"library-{count}-{replicas}"]
        return [
            cluster.cost("micc-index", *library, "--scatter", "--replicas", replicas, *homes),
            cluster.cost("micc-query", *library, "--storage", "shared", *queries),
            cluster.cost("micc-dups", *library),
        ]

    shared = cluster.work / "queries"
    run("install", "-D", "-m", "644", "-t", shared, *queries)
    queries = sorted(shared.iterdir())
    for host in HOSTS:
        cluster.ask("host_share", host, str(shared))
    local = ["-l", cluster.work / "local"]
    here = [
        cluster.cost("micc-index", *local, "-j", 1, folder),
        cluster.cost("micc-query", *local, "-j", 1, *queries),
        cluster.cost("micc-dups", *local, "-j", 1),
    ]
    size = sum(path.stat().st_size for path in (cluster.work / "local/segments").iterdir())
    print(f"\n{len(files)} videos, {len(queries)} queries, {size / MEGABYTE:.1f} MB of segments")
    one, rows = jobs(1, 1), []
    for replicas in (2, 1):
        two = jobs(2, replicas)
        for number, name in enumerate(("index", "query", "dups")):
            wanted, found = (bare_rows(costs[number].output, int(name == "dups")) for costs in (here, two))
            # Scores and ties between copies can depend on the order of indexing, and on the names.
            differing = f"{sum(row not in found for row in wanted)} of {len(wanted)}"
            rows.append([name, replicas, f"{here[number].driver:.1f} s", *scaling(one[number], two[number]), differing])
    print_table(["Job", "Replicas", "Without nodes", *SCALING, "Rows that differ"], rows)

    small = [*cluster.nodes(2), "-l", cluster.work / "small"]
    run(tool("micc-index"), *small, "--scatter", *videos[:8])
    large = [*cluster.nodes(2), "-l", cluster.work / "library-2-2"]
    stranger = min(data("formats").glob("*.mp4"))
    run(tool("micc-query"), *small, stranger)
    lone = [cluster.cost("micc-query", *library, stranger) for library in (small, large)]
    print_table(
        ["One query, in a library of", "Driver", "Driver's link"],
        [
            [f"{count} videos", f"{cost.driver:.2f} s", f"{cost.driver_bytes / 1000:.0f} kB"]
            for count, cost in zip((8, len(files)), lone, strict=True)
        ],
    )


def measure_kmeans(cluster: Cluster, videos: list[Path]) -> None:
    def train(count: int, rounds: int) -> Cost:
        options = ["-q", "-k", CENTROIDS, "-n", rounds, "--threshold", 0, "-o", cluster.work / "vocabulary"]
        return cluster.cost("micc-kmeans", *cluster.nodes(count), *options, *features)

    features = write_features(videos, cluster.work / "features")
    staging = cluster.cost("micc-map", *cluster.nodes(2), "--splits", 1, "true", *features)
    start, one, two = train(2, 0), train(1, KMEANS_ROUNDS), train(2, KMEANS_ROUNDS)
    print_table(["Job", *SCALING], [[f"k-means, {CENTROIDS} centroids, {KMEANS_ROUNDS} rounds", *scaling(one, two)]])
    print_table(
        ["The driver's processor time", "Measured"],
        [
            ["Staging", f"{1000 * staging.driver * MEGABYTE / staging.driver_bytes:.1f} ms for each MB"],
            ["A round of k-means, two nodes", f"{(two.driver - start.driver) / KMEANS_ROUNDS:.2f} s"],
        ],
    )


def measure_scheduling(cluster: Cluster, videos: list[Path]) -> None:
    def idle_tasks(tasks: int) -> Cost:
        return cluster.cost("micc-map", *cluster.nodes(12), "--replicas", 12, "--splits", tasks, "true", *empty)

    del videos
    empty = [cluster.work / f"empty{number}" for number in range(TASKS)]
    for path in empty:
        path.touch()
    idle_tasks(12)
    few, many = idle_tasks(12), idle_tasks(TASKS)
    print_table(
        ["The driver's processor time", "Measured"],
        [
            ["For each task, 12 nodes", f"{1000 * (many.driver - few.driver) / (TASKS - 12):.0f} ms"],
            ["A job of 12 empty tasks on 12 nodes, with logins", f"{1000 * few.driver:.0f} ms"],
        ],
    )


def main() -> None:
    videos = sorted(data("footage").glob("*.mp4"))
    if os.geteuid() != 0 or len(os.sched_getaffinity(0)) < 2:
        print("bench_cluster: skipped, it needs root and two cores")
        sys.exit(0)
    parts = {"library": measure_library, "kmeans": measure_kmeans, "scheduling": measure_scheduling}
    with tempfile.TemporaryDirectory() as work, two_hosts(Path(work)) as cluster:
        for name in sys.argv[1:] or parts:
            parts[name](cluster, videos)


if __name__ == "__main__":
    main()
