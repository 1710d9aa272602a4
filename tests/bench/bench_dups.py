"""The processor time of a first micc-dups, beside that of indexing, on collections that tempt it to compare all pairs.

Usage: bench_dups.py [CLIPS]; CLIPS is the number of unrelated clips, 30,000 by default.
"""

import random
import shutil
import sys
from functools import partial
from pathlib import Path

from common import CACHE, FFMPEG, cached_folder, cpu_seconds, data, index, print_table, run, tool

CODEC = ("-an", "-preset", "ultrafast", "-pix_fmt", "yuv420p", "-threads", 1)


def make_unrelated(count: int, folder: Path) -> None:
    """Clips of 4 s, in which smooth random fields of colour fade into each other."""
    noise = folder / "noise"
    noise.write_bytes(random.Random(1).randbytes(16 * 12 * 3 * (4 * count + 1)))
    source = ("-f", "rawvideo", "-pix_fmt", "rgb24", "-s", "16x12", "-r", 1, "-i", noise)
    smooth = "format=yuv444p,framerate=4:scene=100,scale=160:120:flags=bicubic,setsar=1"
    pieces = ("-g", 16, "-f", "segment", "-segment_time", 4, "-reset_timestamps", 1, folder / "%06d.ts")
    run(*FFMPEG, *source, "-vf", smooth, "-t", 4 * count, *CODEC, "-crf", 30, *pieces)
    noise.unlink()


def make_copies(count: int, folder: Path) -> None:
    """One clip, with other padding each time."""
    first = folder / "0.mp4"
    run(*FFMPEG, "-i", min(data("footage").glob("*.mp4")), "-t", 5, "-vf", "fps=10,scale=160:120", *CODEC, first)
    for number in range(1, count):
        (folder / f"{number}.mp4").write_bytes(first.read_bytes() + (8 + number).to_bytes(4) + b"free" + bytes(number))


def make_branded(folder: Path) -> None:
    logo = "drawtext=text='WORLD 7':fontsize=w/9:box=1:boxcolor=white:boxborderw=4:x=8:y=8"
    banner = "drawtext=text='Seven at seven':fontsize=w/10:box=1:boxcolor=yellow:boxborderw=4:x=8:y=h*0.82"
    for clip in data("footage").glob("*.mp4"):
        graph = f"fps=10,scale=320:180,setsar=1,{logo},{banner}"
        run(*FFMPEG, "-i", clip, "-t", 5, "-vf", graph, *CODEC, folder / clip.name)


def measure(label: str, folder: Path) -> list[object]:
    library = CACHE / "dups-library"
    shutil.rmtree(library, ignore_errors=True)
    indexing = cpu_seconds(lambda: index(library, folder))
    rows: list[str] = []
    comparing = cpu_seconds(lambda: rows.extend(run(tool("micc-dups"), "-l", library).splitlines()[1:]))
    shutil.rmtree(library)
    groups = len({row.split("\t")[0] for row in rows})
    return [label, f"{indexing:.1f}", f"{comparing:.1f}", f"{comparing / indexing:.1f}", groups, len(rows)]


def main() -> None:
    data("footage")
    clips = int(sys.argv[1]) if len(sys.argv) > 1 else 30_000
    collections = {
        "Real clips under one logo and banner": cached_folder("dups-branded", make_branded),
        **{
            f"{count:,} copies of one clip": cached_folder(f"dups-copies-{count}", partial(make_copies, count))
            for count in (100, 1000)
        },
        **{
            f"{count:,} unrelated clips": cached_folder(f"dups-unrelated-{count}", partial(make_unrelated, count))
            for count in (clips // 10, clips)
        },
    }
    header = ["Collection", "micc-index, s", "micc-dups, s", "Ratio", "Groups", "Files in them"]
    print_table(header, [measure(label, folder) for label, folder in collections.items()])


if __name__ == "__main__":
    main()
