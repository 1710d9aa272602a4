"""What micc-dups lets go and what it keeps, among copies of real clips, and what its proofs cost.

The limits were set on the clips of sets 3 and 6. The default set has other clips.
"""

import argparse
import json
import shutil
import tempfile
from collections import Counter
from pathlib import Path

from common import FFMPEG, cached_folder, cpu_seconds, data, index, print_table, run, tool

CLIPS = 16
X264 = "-pix_fmt yuv420p -preset veryfast"
HALF = "scale=trunc(iw/4)*2:-2"
LESSER = {
    "crf23": f"{X264} -crf 23",
    "crf32": f"{X264} -crf 32",
    "half-size": f"-vf {HALF} {X264} -crf 26",
    "three-quarter-size": f"-vf scale=trunc(iw*3/8)*2:-2 {X264} -crf 24",
    "half-rate": f"-vf framestep=2 {X264} -crf 25",
    "x265": "-c:v libx265 -preset ultrafast -crf 27 -x265-params log-level=none",
    "vp9": "-c:v libvpx-vp9 -deadline realtime -cpu-used 6 -crf 38 -b:v 0",
    "mpeg4": "-c:v mpeg4 -q:v 6",
}
PUFFED = {
    "upscaled": f"-vf scale=trunc(iw*0.75)*2:-2 {X264} -crf 22",
    "padded": f"-r 60 {X264} -crf 25",
    "bloated": "-pix_fmt yuv420p -preset ultrafast -crf 20",
    "lanczos": f"-vf scale=iw*2:-2:flags=lanczos {X264} -crf 18",
}
FILTERED = {
    "sharpened": f"-vf unsharp {X264} -crf 20",
    "slightly-sharpened": f"-vf unsharp=5:5:0.2 {X264} -crf 23",
    "cas": f"-vf cas=0.5 {X264} -crf 18",
    "noisy": f"-vf noise=alls=6:allf=t {X264} -crf 20",
    "grain": "-pix_fmt yuv420p -preset fast -tune grain -crf 20",
}
INKS = {
    "white": "fontcolor=white@{0}:x=w/10:y=h/10",
    "black": "fontcolor=black@{0}:x=w/2:y=h*0.8",
    "embossed": "fontcolor=white@{0}:shadowcolor=black@{0}:shadowx=2:shadowy=2:x=w/3:y=h/2",
}
TEXTS = {
    f"{name}{percent}": f"-vf drawtext=text=Sample:fontsize=h/12:{ink.format(percent / 100)} {X264} -crf 23"
    for name, ink in INKS.items()
    for percent in (6, 12, 25)
}
PATCHES = {
    f"frame{frame}": f"-vf split[a][b];[b]crop=12:12:{x}:{y},lutyuv=y='val+if(gt(val,127),-64,64)'[b];"
    f"[a][b]overlay={x}:{y}:enable='eq(n,{frame})' {X264} -crf 26"
    for frame, x, y in ((2, 30, 100), (13, 122, 62), (22, 210, 150))
}
KINDS = {"lesser": LESSER, "puffed": PUFFED, "filtered": FILTERED, "text": TEXTS, "patch": PATCHES}


def make_copies(clips: list[Path], folder: Path) -> None:
    for clip in clips:
        original = folder / f"{clip.stem}~original~.mp4"
        run(*FFMPEG, "-i", clip, *f"-t 5 -an -vf fps=25 {X264} -crf 18 -map_metadata -1".split(), original)
        outputs = [
            word
            for kind, edits in KINDS.items()
            for edit, options in edits.items()
            for word in (*options.split(), "-threads", "1", folder / f"{clip.stem}~{kind}~{edit}.mp4")
        ]
        run(*FFMPEG, "-i", original, *outputs)


def judge(videos: list[Path]) -> tuple[list[dict[str, str]], float]:
    """The rows of micc-dups, and its CPU seconds for the proofs alone."""
    with tempfile.TemporaryDirectory() as work:
        library, spare, table = Path(work, "library"), Path(work, "spare"), Path(work, "table")
        index(library, *videos)
        shutil.copytree(library, spare)
        command = (tool("micc-dups"), "--format", "jsonl", "-o", table)
        # With the files out of sight, it searches and groups as usual, and proves nothing.
        hidden = videos[0].parent.rename(videos[0].parent.with_suffix(".away"))
        try:
            search = cpu_seconds(lambda: run(*command, "-l", spare))
        finally:
            hidden.rename(videos[0].parent)
        whole = cpu_seconds(lambda: run(*command, "-l", library))
        return [json.loads(line) for line in table.read_text().splitlines()], whole - search


def decoding_seconds(videos: list[Path]) -> float:
    """In one process, so that starting FFmpeg does not count."""
    inputs = [word for video in videos for word in ("-threads", "1", "-i", video)]
    outputs = [word for i in range(len(videos)) for word in ("-map", i, "-f", "null", "-")]
    return cpu_seconds(lambda: run(*FFMPEG, *inputs, *outputs))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--set", type=int, default=1, choices=range(8))
    parser.add_argument("--reasons", action="store_true", help="also list the copies that were misjudged")
    args = parser.parse_args()
    clips = sorted(data("footage").glob("*.mp4"))[args.set :: 8][:CLIPS]
    folder = cached_folder(f"redundancy{args.set}", lambda new: make_copies(clips, new))
    table = []
    for kind in KINDS:
        videos = sorted([*folder.glob("*~original~*"), *folder.glob(f"*~{kind}~*")])
        rows, seconds = judge(videos)
        counts: Counter[str] = Counter()
        for row in rows:
            original = "~original~" in row["path"]
            # White text on white changes nothing.
            listed = row["keep"] == "no" and row["relation"] != "identical"
            counts["originals" if original else "copies"] += listed
            counts["heads"] += original and row["relation"] == "head"
            wanted = "yes" if original or kind in ("text", "patch") else "no"
            if args.reasons and row["keep"] != wanted:
                print(Path(row["path"]).name, row["keep"], row["reason"], Path(row["reference"]).name)
        copies = f"{counts['copies']} of {len(videos) - CLIPS}"
        table.append((kind, copies, counts["originals"], counts["heads"], f"{seconds / decoding_seconds(videos):.2f}x"))
    print_table(("Copies", "Redundant", "Originals redundant", "Originals at the head", "Proofs over decoding"), table)


if __name__ == "__main__":
    main()
