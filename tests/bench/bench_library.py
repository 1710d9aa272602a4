"""A library's size, a rerun beside find, and a library grown by a thousand additions."""

import shutil
import subprocess
import tempfile
from collections.abc import Sequence
from functools import partial
from pathlib import Path

from common import CACHE, FFMPEG, cached_folder, data, index, print_table, race, run, tool

ADDITIONS = 1000
UNCHANGED_FILES = 100_000
FILES_PER_FOLDER = 100

Row = list[object]


def ratio_row(what: str, ours: float, theirs: float) -> Row:
    return [what, f"{ours:.2f} s", f"{theirs:.2f} s", f"{ours / theirs:.2f}x"]


def size_row(footage: Path, library: Path) -> Row:
    index(library, footage)
    listing = [line.split("\t") for line in run(tool("micc-library"), "list", "-l", library).splitlines()]
    hours = sum(float(row[listing[0].index("duration")]) for row in listing[1:]) / 3600
    megabytes = sum(file.stat().st_size for file in library.rglob("*") if file.is_file()) / 1e6
    what = f"Whole library of {hours * 60:.0f} minutes"
    return [what, f"{megabytes:.1f} MB", "", f"{megabytes / hours:.1f} MB an hour"]


def write_tiny_videos(root: Path) -> None:
    video = b"YUV4MPEG2 W16 H16 F1:1 Cmono\nFRAME\n" + bytes(range(256))
    for number in range(UNCHANGED_FILES):
        folder = root / f"holiday {number // FILES_PER_FOLDER}"
        folder.mkdir(exist_ok=True)
        (folder / f"video {number}.y4m").write_bytes(video)


def rerun_row(library: Path) -> Row:
    videos = cached_folder("library-unchanged", write_tiny_videos)
    index(library, videos)
    find = ["find", str(videos), "-printf", r"%s %T@\n"]
    ours, theirs = race(partial(index, library, videos), partial(subprocess.run, find, stdout=subprocess.DEVNULL))
    return ratio_row(f"Rerun over {UNCHANGED_FILES:,} files, against find", ours, theirs)


def cut_into_pieces(clips: Sequence[Path], folder: Path) -> None:
    """Pieces of one frame each, a second apart."""
    for clip in clips:
        pieces = ["-g", 1, "-preset", "ultrafast", "-f", "segment", "-segment_time", 1, "-reset_timestamps", 1]
        run(*FFMPEG, "-i", clip, "-an", "-vf", "fps=1", *pieces, folder / f"{clip.stem}-%02d.mkv")


def additions_row(clips: Sequence[Path], work: Path) -> Row:
    """Takes the library at its worst: when it had the most segments, during the last hundred additions."""
    pieces = sorted(cached_folder("library-pieces", partial(cut_into_pieces, clips)).iterdir())[:ADDITIONS]
    grown, worst, at_once = work / "grown", work / "worst", work / "at-once"
    most_segments = worst_count = 0
    for count, piece in enumerate(pieces, 1):
        index(grown, piece)
        segments = len(list((grown / "segments").iterdir()))
        if count > len(pieces) - 100 and segments >= most_segments:
            most_segments, worst_count = segments, count
            shutil.rmtree(worst, ignore_errors=True)
            shutil.copytree(grown, worst)
    index(at_once, *pieces[:worst_count])
    # Extracted beforehand, so that only the search is timed.
    keyframes, features = work / "query.keyframes", work / "query.features"
    run(tool("micc-keyframes"), *clips[::8], "-o", keyframes)
    run(tool("micc-sift"), keyframes, "-o", features)
    ours, theirs = race(*(partial(run, tool("micc-query"), "-l", one, features) for one in (worst, at_once)))
    what = f"Search after {worst_count} additions ({most_segments} segments), against one build"
    return ratio_row(what, ours, theirs)


def main() -> None:
    footage = data("footage")
    clips = sorted(footage.glob("*.mp4"))
    with tempfile.TemporaryDirectory(dir=CACHE) as folder:
        work = Path(folder)
        rows = [
            size_row(footage, work / "library"),
            rerun_row(work / "unchanged"),
            additions_row(clips, work),
        ]
    print_table(["What", "MICC", "Compared with", "Ratio"], rows)


if __name__ == "__main__":
    main()
