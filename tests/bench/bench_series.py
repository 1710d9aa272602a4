"""Whether micc-dups --overlaps gives one group for each segment of a series that is cut together from real clips."""

import csv
import io
import random
import statistics
import tempfile
from collections import defaultdict
from pathlib import Path

from common import FFMPEG, cached_folder, data, print_table, run, tool

EPISODES = 30
SECONDS = {"intro": 6, "sponsor": 4, "credits": 5}


def make_series(folder: Path) -> None:
    """Each episode has an opening and a story of its own. Every third has a sponsor's spot right after the intro."""
    chance = random.Random(2)
    clips = chance.sample(sorted(data("footage").glob("*.mp4")), 2 * EPISODES + len(SECONDS))
    shared = {name: clips.pop() for name in SECONDS}
    truth = ["segment\tpath\tstart\tend"]
    for number in range(1, EPISODES + 1):
        inputs: list[object] = []
        graph, start = "", 0.0
        parts = ["opening", "intro", *(["sponsor"] if number % 3 == 1 else []), "story", "credits"]
        for place, part in enumerate(parts):
            seconds = SECONDS.get(part) or chance.randrange(50, 140) / 25
            inputs += ["-threads", 1, "-t", 6, "-i", shared.get(part) or clips.pop()]
            graph += f"[{place}:v]fps=25,trim=end_frame={round(25 * seconds)},scale=320:180,setsar=1[s{place}];"
            truth += [f"{part}\t{number:02}.mp4\t{start}\t{start + seconds}"] if part in shared else []
            start += seconds
        graph += "".join(f"[s{place}]" for place in range(len(parts))) + f"concat={len(parts)},setpts=N/25/TB"
        run(*FFMPEG, *inputs, "-filter_complex", graph, "-r", 25, "-preset", "superfast", folder / f"{number:02}.mp4")
    (folder / "truth.tsv").write_text("\n".join(truth))


def read_groups(table: str, column: str) -> list[dict[str, tuple[float, float]]]:
    groups: dict[str, dict[str, tuple[float, float]]] = defaultdict(dict)
    for row in csv.DictReader(io.StringIO(table), delimiter="\t"):
        groups[row[column]][Path(row["path"]).name] = (float(row["start"]), float(row["end"]))
    return list(groups.values())


def measure(series: Path, episodes: int) -> list[object]:
    names = {f"{number + 1:02}.mp4" for number in range(episodes)}
    with tempfile.TemporaryDirectory() as library:
        table = run(tool("micc-dups"), "-l", library, "--overlaps", *(series / name for name in sorted(names)))
    groups = read_groups(table, "group")
    errors, wanted = [], 0
    for segment in read_groups((series / "truth.tsv").read_text(), "segment"):
        true = {name: times for name, times in segment.items() if name in names}
        wanted += len(true)
        hits = [
            [name for name in group.keys() & true.keys() if true[name][0] < sum(group[name]) / 2 < true[name][1]]
            for group in groups
        ]
        best = max(range(len(groups)), key=lambda number: len(hits[number]))
        errors += [abs(groups[best][name][end] - true[name][end]) for name in hits[best] for end in (0, 1)]
    found = f"{len(errors) // 2} of {wanted}"
    spread = (f"{statistics.median(errors):.2f}", f"{max(errors):.2f}")
    return [episodes, len(groups), sum(map(len, groups)), found, *spread]


def main() -> None:
    data("footage")
    series = cached_folder("series", make_series)
    header = ["Episodes", "Groups", "Rows", "Showings in their segment's group", "Median error of an end, s", "Most"]
    print_table(header, [measure(series, episodes) for episodes in (4, EPISODES)])


if __name__ == "__main__":
    main()
