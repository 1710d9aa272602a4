"""micc-query --follow: its rows beside those for the same stream as a file, their delay, its speed and its memory.

Usage: bench_live.py [airings] [speed] [memory]; SET=dir uses a test set that was made before.
"""

import array
import csv
import fcntl
import io
import os
import statistics
import subprocess
import sys
import tempfile
import termios
import time
from dataclasses import dataclass
from pathlib import Path

from accuracy import yardstick_set
from common import CACHE, FFMPEG, cached_folder, cpu_seconds, data, index, print_table, run, tool

HOURS = float(os.environ.get("HOURS", "24"))
PROBE = ("ffprobe", "-v", "error", "-select_streams", "v:0", "-of", "csv=p=0", "-show_entries")


@dataclass(frozen=True)
class Airing:
    reference: str
    start: float
    end: float

    def overlap(self, other: "Airing") -> float:
        """The time in common, as a share of the time in either."""
        shared = min(self.end, other.end) - max(self.start, other.start)
        either = max(self.end, other.end) - min(self.start, other.start)
        return max(0.0, shared / either) if self.reference == other.reference else 0.0


def duration(video: Path) -> float:
    return float(run(*PROBE, "stream=duration", video).split()[0].strip(","))


def airings_in(table: str) -> list[Airing]:
    rows = csv.DictReader(io.StringIO(table), delimiter="\t")
    return [Airing(Path(row["reference"]).name, float(row["query_start"]), float(row["query_end"])) for row in rows]


def make_channel(planted: Path, folder: Path) -> None:
    """The set's queries one after another, each with its own size and frame rate, and when its copies air."""
    truth = list(csv.DictReader(io.StringIO((planted / "truth.tsv").read_text()), delimiter="\t"))
    lines = ["reference\tquery_start\tquery_end"]
    start = 0.0
    with (folder / "channel.ts").open("wb") as channel:
        for query in sorted((planted / "queries").glob("*.mp4")):
            timing = ("-output_ts_offset", str(start + 10), "-mpegts_copyts", "1")
            subprocess.run(
                [*FFMPEG, "-i", query, "-an", "-c", "copy", *timing, "-f", "mpegts", "-"], stdout=channel, check=True
            )
            lines += [
                f"{row['reference']}\t{start + float(row['query_start'])}\t{start + float(row['query_end'])}"
                for row in truth
                if Path(row["query"]).name == query.name and row["query_end"]
            ]
            start += duration(query)
    (folder / "truth.tsv").write_text("\n".join(lines))


def wait_until_read(pipe: int) -> None:
    unread = array.array("i", [1])
    while unread[0]:
        time.sleep(0.0002)
        fcntl.ioctl(pipe, termios.FIONREAD, unread)


def follow_in_step(library: Path, channel: Path) -> tuple[str, list[float]]:
    """The table, and for each row how much of the stream had been sent when it came.

    The tool asks for bytes only when it has done with those before, so nothing is gained by sending them slowly.
    """
    packets = [line.split(",") for line in run(*PROBE, "packet=pts_time,pos", channel).split()]
    first = float(packets[0][0])
    stream = channel.read_bytes()
    table, sent_by, sent, shown = b"", [], 0, 0.0
    command: list[str | Path] = [tool("micc-query"), "-l", library, "--follow", "-"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, bufsize=0) as follower:
        assert follower.stdin and follower.stdout
        os.set_blocking(follower.stdout.fileno(), False)
        for packet in packets:
            if float(packet[0]) - first <= shown:
                continue
            follower.stdin.write(stream[sent : int(packet[1])])
            wait_until_read(follower.stdin.fileno())
            rows = follower.stdout.read() or b""
            table += rows
            sent_by += [shown] * rows.count(b"\n")
            sent, shown = int(packet[1]), float(packet[0]) - first
        follower.stdin.write(stream[sent:])
        follower.stdin.close()
        os.set_blocking(follower.stdout.fileno(), True)
        rows = follower.stdout.read()
    return (table + rows).decode(), (sent_by + [shown] * rows.count(b"\n"))[1:]


def accuracy_row(label: str, truth: list[Airing], found: list[Airing]) -> list[object]:
    best = [max(true.overlap(row) for row in found) for true in truth]
    hits = [overlap for overlap in best if overlap > 0]
    owners = [max(truth, key=row.overlap) for row in found if any(true.overlap(row) > 0 for true in truth)]
    false = len(found) - len(owners)
    further = len(owners) - len(set(owners))
    return [label, f"{len(hits) / len(truth):.3f}", f"{statistics.mean(hits):.3f}", further, false]


def measure_airings(work: Path) -> None:
    planted = yardstick_set(os.environ.get("SET"))
    folder = cached_folder(f"channel-{planted.name}", lambda folder: make_channel(planted, folder))
    index(work / "planted", planted / "library")
    truth = airings_in((folder / "truth.tsv").read_text())
    whole = airings_in(run(tool("micc-query"), "-l", work / "planted", folder / "channel.ts"))
    table, sent_by = follow_in_step(work / "planted", folder / "channel.ts")
    live = airings_in(table)
    print_table(
        [f"{len(truth)} airings", "Recall", "Overlap with the true times", "Further rows for one", "False rows"],
        [accuracy_row("As a file", truth, whole), accuracy_row("With --follow", truth, live)],
    )
    delays = []
    for true in truth:
        overlap, sent = max(zip(map(true.overlap, live), sent_by, strict=True))
        delays += [sent - true.end] if overlap > 0 else []
    print_table(
        ["Seconds of stream from an airing's end to its row", "Median", "Most", "Over 3 s"],
        [["", f"{statistics.median(delays):.2f}", f"{max(delays):.2f}", sum(delay > 3 for delay in delays)]],
    )


def make_hd_channel(folder: Path) -> None:
    for clip in sorted(data("hd").glob("*.mp4")):
        coding = ("-c:v", "libx264", "-preset", "veryfast", "-b:v", "3M", "-g", 50, "-c:a", "copy")
        run(*FFMPEG, "-i", clip, "-t", 6, "-vf", "scale=1280:720,fps=25", *coding, folder / f"{clip.stem}.ts")


def measure_speed(work: Path) -> None:
    parts = sorted(cached_folder("channel-720p", make_hd_channel).iterdir())
    rounds = 3
    (work / "hd.ts").write_bytes(b"".join(part.read_bytes() for part in parts) * rounds)
    seconds = rounds * sum(map(duration, parts))
    index(work / "unrelated", data("footage"))
    index(work / "related", data("footage"), data("hd"))
    libraries = {"Nothing matches": work / "unrelated", "Everything matches": work / "related"}
    if large := os.environ.get("LARGE"):
        libraries["The library in $LARGE"] = Path(large)
    rows = []
    for label, library in libraries.items():
        script = f"cat {work}/hd.ts | {tool('micc-query')} -l {library} -j 1 --follow -"
        used = cpu_seconds(lambda script=script: run("sh", "-c", script))  # type: ignore[misc]
        rows.append([label, f"{seconds / used:.0f}"])
    print_table(["720p H.264 at 25 fps and 3 Mbit/s", "Channels for one core"], rows)


def resident_megabytes(pid: int) -> float:
    """Of a process and all below it, without what is mapped from files."""
    _, resident, mapped = map(int, Path(f"/proc/{pid}/statm").read_text().split()[:3])
    children = Path(f"/proc/{pid}/task/{pid}/children").read_text().split()
    return (resident - mapped) * os.sysconf("SC_PAGESIZE") / 1e6 + sum(resident_megabytes(int(c)) for c in children)


def measure_memory(work: Path) -> None:
    """Every four minutes has a join, 10 s of a library clip, 10 s of a stranger and a frozen frame, at 5 fps."""
    known, stranger = sorted(data("footage").glob("*.mp4"))[:2]
    index(work / "one", known)
    small = "fps=5,scale=160:90,setsar=1,tpad=stop=-1:stop_mode=clone,trim=0:"
    graph = f"[0]{small}10[a];[1]{small}230[b];[a][b]concat"
    inputs = ("-t", 10, "-i", known, "-t", 10, "-i", stranger)
    run(*FFMPEG, *inputs, "-lavfi", graph, "-an", "-c:v", "libx264", work / "part.ts")
    part = (work / "part.ts").read_bytes()
    parts = round(HOURS * 15)
    rows = []
    command: list[str | Path] = [
        tool("micc-query"),
        "-l",
        work / "one",
        "-j",
        "1",
        "--follow",
        "-",
        "-o",
        work / "rows.tsv",
    ]
    with subprocess.Popen(command, stdin=subprocess.PIPE, bufsize=0) as follower:
        assert follower.stdin
        for number in range(1, parts + 1):
            follower.stdin.write(part)
            if number in (parts // 24, parts // 4, parts // 2, 3 * parts // 4, parts):
                rows.append([f"{number / 15:g}", f"{resident_megabytes(follower.pid):.1f}"])
    written = len(airings_in((work / "rows.tsv").read_text()))
    print_table([f"Hours of stream ({written} rows for {parts} airings)", "Memory of all processes, MB"], rows)


def main() -> None:
    data("footage")
    parts = {"airings": measure_airings, "speed": measure_speed, "memory": measure_memory}
    with tempfile.TemporaryDirectory(dir=CACHE) as work:
        for name in sys.argv[1:] or parts:
            parts[name](Path(work))


if __name__ == "__main__":
    main()
