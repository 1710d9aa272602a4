"""How exactly micc-query --timeline takes apart videos that were cut together from real clips.

The limits were set with --tuning, which takes the other half of the clips.
"""

import argparse
import itertools
import json
import random
import tempfile
from collections import Counter
from pathlib import Path
from typing import Any, NamedTuple

from common import FFMPEG, cached_folder, cpu_seconds, data, index, print_table, run, tool

EDITS = 12
SHOTS = 16
STRANGERS = 10
LENGTHS = (0.8, 0.8, 1.0, 1.5, 2.0, 3.0)
RATES = (24, 25, 30, 60)


class Shot(NamedTuple):
    clip: str  # empty for one that is not in the library
    source_start: float
    start: float
    end: float


def make_edits(known: list[Path], strangers: list[Path], folder: Path) -> None:
    chance = random.Random(1)
    for number in range(EDITS):
        rate = RATES[number % len(RATES)]
        shots: list[Shot] = []
        inputs: list[object] = []
        graph = ""
        for place, clip in enumerate(chance.sample(known, SHOTS)):
            is_stranger = place % 6 == 3
            frames = round(chance.choice(LENGTHS) * rate)
            source_start = round(chance.uniform(0, 5.5 - frames / rate), 2)
            start = shots[-1].end if shots else 0
            shots.append(Shot("" if is_stranger else clip.name, source_start, start, start + frames / rate))
            inputs += ["-threads", 1, "-ss", source_start, "-i", chance.choice(strangers) if is_stranger else clip]
            graph += f"[{place}:v]fps={rate},trim=end_frame={frames},setpts=PTS-STARTPTS,scale=400:224:"
            graph += f"force_original_aspect_ratio=decrease,pad=400:224:-1:-1,setsar=1[s{place}];"
        graph += "".join(f"[s{place}]" for place in range(SHOTS)) + f"concat={SHOTS},setpts=N/{rate}/TB"
        run(*FFMPEG, *inputs, "-filter_complex", graph, "-r", rate, "-preset", "veryfast", folder / f"{number}.mp4")
        (folder / f"{number}.json").write_text(json.dumps({"rate": rate, "shots": shots}))


def score(shots: list[Shot], rate: float, rows: list[dict[str, Any]], counts: Counter[str]) -> list[str]:
    """Returns what went wrong."""
    # Rows have two decimals.
    slack = 2 / rate + 0.005
    faults = []
    for shot in shots[1:]:
        counts["cuts"] += 1
        if any(abs(row["query_start"] - shot.start) <= slack for row in rows):
            counts["exact"] += 1
        else:
            faults.append(f"cut at {shot.start:.2f}")
    for shot in shots:
        middle = (shot.start + shot.end) / 2
        row = next(row for row in rows if row["query_end"] > middle)
        kind = "strangers" if not shot.clip else "short" if shot.end - shot.start < 0.9 else "long"
        counts[kind] += 1
        if Path(row["reference"]).name != shot.clip:
            faults.append(f"{shot} as {row['reference'] or 'a gap'}")
            continue
        counts[f"{kind} right"] += 1
        if shot.clip:
            error = row["reference_start"] + shot.start - row["query_start"] - shot.source_start
            counts["placed"] += abs(error) <= 0.1
            counts["near"] += abs(error) <= 0.5
            counts["retimed"] += row["speed"] != 1
    counts["further rows"] += sum(all(abs(row["query_start"] - shot.start) > 0.3 for shot in shots) for row in rows)
    assert all(one["query_end"] == other["query_start"] for one, other in itertools.pairwise(rows))
    return faults


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--tuning", action="store_true", help="take the other clips, and list the faults")
    args = parser.parse_args()
    half = 0 if args.tuning else 1
    clips = sorted(data("footage").glob("*.mp4"))[half::2]
    edits = cached_folder(f"edits{half}", lambda new: make_edits(clips[STRANGERS:], clips[:STRANGERS], new))
    counts: Counter[str] = Counter()
    with tempfile.TemporaryDirectory() as work:
        library, table = Path(work, "library"), Path(work, "table")
        index(library, *clips[STRANGERS:])
        query = (tool("micc-query"), "-l", library, edits, "--format", "jsonl", "-o", table)
        plain = cpu_seconds(lambda: run(*query))
        cost = cpu_seconds(lambda: run(*query, "--timeline")) / plain
        rows = [json.loads(line) for line in table.read_text().splitlines()]
    for video in sorted(edits.glob("*.mp4")):
        truth = json.loads(video.with_suffix(".json").read_text())
        own = [row for row in rows if row["query"] == str(video)]
        faults = score([Shot(*shot) for shot in truth["shots"]], truth["rate"], own, counts)
        for fault in faults if args.tuning else ():
            print(video.name, fault)
    found = counts["short right"] + counts["long right"]
    figures = [
        ("Cuts within two frames", f"{counts['exact']} of {counts['cuts']}"),
        ("Shots of 0.8 s with the right source", f"{counts['short right']} of {counts['short']}"),
        ("Shots of 1 to 3 s with the right source", f"{counts['long right']} of {counts['long']}"),
        ("Of both, placed in the source within 0.1 s", f"{counts['placed']} of {found}"),
        ("Within 0.5 s", f"{counts['near']} of {found}"),
        ("Given a speed that they do not have", f"{counts['retimed']} of {found}"),
        ("Shots from elsewhere that are gaps", f"{counts['strangers right']} of {counts['strangers']}"),
        ("Rows that start within a shot", counts["further rows"]),
        ("Time, over that of a plain query", f"{cost:.1f}"),
    ]
    print_table(("Figure", "Value"), figures)


if __name__ == "__main__":
    main()
