"""What --quick costs on long videos, and which copies it finds beside a full run.

Usage: bench_quick.py [cost] [copies]
"""

import csv
import importlib.machinery
import importlib.util
import random
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import Any

from bench_keyframes import repeated
from common import CACHE, DATA, FFMPEG, cached_folder, cpu_seconds, data, index, print_table, run, tool

SHARED_SECONDS = 60
VIDEO_SECONDS = 66
STRANGERS = 3
SMALL = "scale=384:216:force_original_aspect_ratio=increase,crop=384:216,setsar=1,fps=25,format=yuv420p"
STREAMING = ["-g", 50, "-sc_threshold", 0]


def yardstick() -> Any:
    loader = importlib.machinery.SourceFileLoader("make_set", str(DATA.parent / "yardstick" / "make-set"))
    spec = importlib.util.spec_from_loader(loader.name, loader)
    assert spec
    module = sys.modules[loader.name] = importlib.util.module_from_spec(spec)
    loader.exec_module(module)
    return module


def join(clips: Sequence[Path], path: Path, *coding: object) -> None:
    graph = "".join(f"[{n}]{SMALL}[v{n}];" for n in range(len(clips)))
    graph += "".join(f"[v{n}]" for n in range(len(clips))) + f"concat=n={len(clips)}"
    inputs = [word for clip in clips for word in ("-i", clip)]
    run(*FFMPEG, *inputs, "-filter_complex", graph, "-an", "-preset", "veryfast", *coding, path)


def make_copies(clips: Sequence[Path], per_family: int, folder: Path) -> None:
    """Originals of a minute, every other with entries 2 s apart, and a folder of copies for each kind of edit."""
    edits = yardstick()
    rng = random.Random(1)
    (folder / "originals").mkdir()
    videos: list[Any] = []
    parts: list[Path] = []
    for clip in clips:
        parts.append(clip)
        if sum(edits.whole(part).length for part in parts) < VIDEO_SECONDS:
            continue
        path = folder / "originals" / f"{len(videos):02}.mp4"
        join(parts, path, "-t", VIDEO_SECONDS, *(STREAMING if len(videos) % 2 else []))
        videos.append(edits.whole(path))
        parts = []
    # What surrounds an inset or an excerpt is in no original.
    strangers = [
        edits.Span(video.path.rename(folder / video.path.name), 0, video.length) for video in videos[:STRANGERS]
    ]
    for family in edits.FAMILIES:
        (folder / family).mkdir()
        for video in rng.sample(videos[STRANGERS:], min(per_family, len(videos) - STRANGERS)):
            lead = rng.uniform(0, VIDEO_SECONDS - SHARED_SECONDS - 1)
            shared = edits.Span(video.path, lead, video.length - lead)
            edit = edits.plan(family, shared, strangers, rng)
            if family == "excerpt":
                before, after = (edits.Span(other.path, 0, rng.uniform(5, 20)) for other in rng.sample(strangers, 2))
                edit = edits.Edit([shared, before, after], edit.graph)
            edits.render(edit, folder / family / video.path.name)


def grouped(library: Path, *arguments: object) -> list[list[Path]]:
    groups: dict[str, list[Path]] = {}
    table = run(tool("micc-dups"), "-l", library, "--overlaps", *arguments)
    for row in csv.DictReader(table.splitlines(), delimiter="\t"):
        groups.setdefault(row["group"], []).append(Path(row["path"]))
    return list(groups.values())


def measure_copies(folder: Path, work: Path) -> None:
    """Each kind of edit has a library of its own, so that no copy helps another to be found."""
    rows = []
    for label, options in [("micc-dups", []), ("micc-dups --quick", ["--quick"])]:
        copies = found = false = 0
        for family in yardstick().FAMILIES:
            shutil.rmtree(work / "library", ignore_errors=True)
            groups = grouped(work / "library", *options, folder / "originals", folder / family)
            for copy in (folder / family).iterdir():
                copies += 1
                found += any(copy in group and folder / "originals" / copy.name in group for group in groups)
            # Copies may share what surrounds them.
            false += sum(
                len({path.name for path in group}) > 1 and any(path.parent.name == "originals" for path in group)
                for group in groups
            )
        rows.append([label, f"{found} of {copies}", false])
    print_table(["Tool", "Copies found", "False groups"], rows)


def make_long_videos(folder: Path) -> None:
    clips = sorted(data("hd").glob("*.mp4"))
    for clip in clips:
        run(*FFMPEG, "-i", clip, "-an", "-c", "copy", folder / f"{clip.stem}.ts")
    (folder / "list").write_text("".join(f"file {clip.stem}.ts\n" for clip in clips))
    run(*FFMPEG, "-f", "concat", "-i", folder / "list", "-c", "copy", folder / "hd.mp4")
    run(*FFMPEG, "-stream_loop", 7, "-i", folder / "hd.mp4", "-c", "copy", folder / "long.mp4")
    for extension in ("mkv", "ts"):
        run(*FFMPEG, "-i", folder / "long.mp4", "-c", "copy", folder / f"long.{extension}")


def bytes_read(library: Path, video: Path) -> int:
    """A process's count takes in those of the children that it has waited for."""
    script = '"$0" --quick -l "$1" "$2"; grep rchar /proc/$$/io'
    return int(subprocess.check_output(["sh", "-c", script, tool("micc-index"), library, video]).split()[1])


def measure_cost(folder: Path, work: Path) -> None:
    hd = cached_folder("quick-hd", make_long_videos)
    videos = {
        "Real 1080p H.264, 9 minutes, MP4": hd / "long.mp4",
        "The same in Matroska": hd / "long.mkv",
        "The same as a transport stream": hd / "long.ts",
        "Its first minute, MP4": hd / "hd.mp4",
        "384x216, an hour, entries at cuts": repeated(folder / "00.mp4", 55),
        "384x216, an hour, entries 2 s apart": repeated(folder / "01.mp4", 55),
    }
    rows = []
    for number, (label, video) in enumerate(videos.items()):
        full = cpu_seconds(partial(index, work / f"full-{number}", video))
        quick = cpu_seconds(partial(index, work / f"quick-{number}", "--quick", video))
        share = bytes_read(work / f"read-{number}", video) / video.stat().st_size
        rows.append([label, f"{full:.2f} s", f"{quick:.2f} s", f"{full / quick:.0f}x", f"{share:.0%}"])
    print_table(["Video", "micc-index", "With --quick", "Times as fast", "Bytes read"], rows)


def main() -> None:
    clips = sorted(data("footage").glob("*.mp4"))
    folder = cached_folder("quick-copies", partial(make_copies, clips[1::2], 6)).resolve()
    with tempfile.TemporaryDirectory(dir=CACHE) as work:
        for name in sys.argv[1:] or ["cost", "copies"]:
            {"cost": measure_cost, "copies": measure_copies}[name](folder, Path(work))


if __name__ == "__main__":
    main()
