"""The sets that the judge is fitted on, and those that are kept back to test it.

Each has library/, queries/ and a truth.tsv like the yardstick's. Half 0 and half 1 share no clip, and the scenes,
whose neighbouring clips come from one camera or game, are cut in the middle.
"""

import csv
import random
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from common import DATA, FFMPEG, cached_folder, data, run

EVEN = "scale=trunc(iw/2)*2:trunc(ih/2)*2,setsar=1"
CODEC = ("-an", "-pix_fmt", "yuv420p", "-preset", "superfast", "-threads", 1)
WORDS = [
    "entropy",
    "of",
    "coding",
    "a",
    "channel",
    "bandwidth",
    "noise",
    "proteins",
    "in",
    "folding",
    "membrane",
    "cells",
    "12",
    "47",
    "and",
    "the",
    "signal",
]
# Each edit with its speed.
EDITS = [
    ("null", 1.0),
    ("scale=iw*0.5:-2,fps=15", 1.0),
    ("scale=iw*0.7:-2", 1.0),
    ("crop=iw*0.75:ih*0.8:iw*0.15:ih*0.1", 1.0),
    ("hflip", 1.0),
    ("eq=gamma=1.3:contrast=0.8,noise=alls=8:allf=t", 1.0),
    ("drawtext=text='C4':fontsize=h/8:fontcolor=white:box=1:boxcolor=blue:x=w*0.8:y=h*0.08", 1.0),
    (
        "drawbox=0:ih*0.8:iw:ih*0.2:black:fill,drawtext=text='what came next':fontcolor=white:fontsize=w/16:y=h*0.83",
        1.0,
    ),
    ("drawtext=text='JUST LOOK AT THIS':fontcolor=white:borderw=2:fontsize=w/13:x=(w-tw)/2:y=h*0.7", 1.0),
    ("pad=iw*1.2:ih*1.3:-1:-1:white", 1.0),
    ("setpts=PTS/1.25", 1.25),
]


@dataclass(frozen=True)
class Piece:
    """A library video, as a filter on a source."""

    name: str
    graph: str
    seconds: float


def duration(clip: Path) -> float:
    return float(run("ffprobe", "-v", "error", "-show_entries", "format=duration", "-of", "csv=p=0", clip))


class SetWriter:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.rng = random.Random(1)
        self.truth: list[list[object]] = []
        for part in ("library", "queries"):
            (folder / part).mkdir()

    def plan_queries(self, piece: Piece) -> dict[str, str]:
        """The filters of an edited copy, and sometimes of a screenshot or of under a second."""
        edit, speed = self.rng.choice(EDITS)
        start = self.rng.uniform(0, 0.3)
        cuts = {"edit.mp4": (edit, speed, start, piece.seconds)}
        start = self.rng.uniform(0, piece.seconds - 0.8)
        if (chance := self.rng.random()) < 0.3:
            cuts["shot.jpg"] = (self.rng.choice(EDITS[:-1])[0].replace(",fps=15", ""), 1, start, start)
        elif chance < 0.5:
            cuts["short.mp4"] = (*self.rng.choice(EDITS), start, start + self.rng.uniform(0.4, 0.8))
        graphs = {}
        for suffix, (edit, speed, start, end) in cuts.items():
            name = f"queries/{piece.name}~{suffix}"
            trim = f"trim={start:.2f}:{end:.2f}" if end > start else f"trim={start:.2f},trim=end_frame=1"
            graphs[name] = f"{piece.graph},{trim},setpts=PTS-STARTPTS,{edit}"
            family = suffix.split(".")[0]
            self.truth.append([name, family, f"library/{piece.name}.mp4", 0, (end - start) / speed, start, end])
        return graphs

    def render(self, source: Sequence[object], graphs: dict[str, str]) -> None:
        """Decodes the source once for all the files. A # in a graph makes its labels differ from the others'."""
        graph = f"split={len(graphs)}" + "".join(f"[in{n}]" for n in range(len(graphs)))
        outputs: list[object] = []
        for number, (name, edit) in enumerate(graphs.items()):
            graph += f";[in{number}]{edit.replace('#', str(number))},{EVEN}[out{number}]"
            quality = ("-q:v", 5) if name.endswith(".jpg") else (*CODEC, "-crf", self.rng.randint(23, 31))
            outputs += ["-map", f"[out{number}]", *quality, self.folder / name]
        run(*FFMPEG, *source, "-filter_complex_threads", 1, "-filter_complex", graph, *outputs)

    def add_pieces(self, source: Sequence[object], pieces: Sequence[Piece]) -> None:
        graphs = {f"library/{piece.name}.mp4": piece.graph for piece in pieces}
        for piece in pieces:
            graphs |= self.plan_queries(piece)
        self.render(source, graphs)

    def add_whole(self, pieces: Sequence[Piece]) -> None:
        """Makes library videos queries too."""
        for name in (f"{piece.name}.mp4" for piece in pieces):
            (self.folder / "queries" / name).symlink_to(f"../library/{name}")
            self.truth.append([f"queries/{name}", "itself", f"library/{name}", "", "", "", ""])

    def finish(self) -> None:
        with open(self.folder / "truth.tsv", "w", newline="") as file:
            table = csv.writer(file, delimiter="\t", lineterminator="\n")
            table.writerow(
                ["query", "family", "reference", "query_start", "query_end", "reference_start", "reference_end"]
            )
            table.writerows(self.truth)


def slide(rng: random.Random, template: str, lines: list[str]) -> str:
    """The same slide as before, but for one or more of its lines."""
    for number in rng.sample(range(len(lines)), rng.randint(1, len(lines))):
        lines[number] = " ".join(rng.sample(WORDS, 3))
    text = (f",drawtext=text='{line}':fontsize=22:x=40:y={70 + 42 * number}" for number, line in enumerate(lines))
    return template + "".join(text)


def make_moments(clips: Sequence[Path], folder: Path) -> None:
    """Consecutive pieces of each clip, which are other moments of each other; held frames; and slides."""
    writer = SetWriter(folder)
    rng = writer.rng
    for clip in clips:
        seconds = rng.choice([1.5, 2.5, 4])
        starts = [number * (seconds + 0.3) for number in range(min(4, int(duration(clip) / (seconds + 0.3))))]
        cut = "trim={0:.2f}:duration={1},setpts=PTS-STARTPTS"
        pieces = [Piece(f"{clip.stem}-{start:.0f}", cut.format(start, seconds), seconds) for start in starts]
        if rng.random() < 0.6:
            held = ",trim=end_frame=1,loop=24:1,setpts=N/10/TB,fps=10,vflip"
            pieces.append(Piece(f"{clip.stem}-still", cut.format(1, 1) + held, 2.5))
        writer.add_pieces(["-threads", 1, "-i", clip], pieces)
    for clip in clips[:6]:
        template = (
            f"drawbox=0:0:iw:48:teal:fill,drawtext=text='Lecture {clip.stem}':fontcolor=white:fontsize=26:x=20:y=12"
        )
        lines = [" ".join(rng.sample(WORDS, 3)) for _ in range(4)]
        pieces = [Piece(f"{clip.stem}-slide{number}", slide(rng, template, lines), 3) for number in range(4)]
        writer.add_pieces(["-f", "lavfi", "-i", "color=0xf0f0e0:s=480x270:r=10:d=3"], pieces)
    writer.finish()


def make_halves(clips: Sequence[Path], folder: Path) -> None:
    """The two halves of each clip. Without long moments, the judge would take length for a sign of a copy."""
    writer = SetWriter(folder)
    for clip in clips:
        seconds = duration(clip) / 2 - 0.3
        cut = f"duration={seconds:.2f},setpts=PTS-STARTPTS"
        pieces = [Piece(f"{clip.stem}-{n}", f"trim={n * (seconds + 0.5):.2f}:{cut}", seconds) for n in range(2)]
        writer.add_pieces(["-threads", 1, "-i", clip], pieces)
        writer.add_whole(pieces)
    writer.finish()


def make_templates(clips: Sequence[Path], folder: Path) -> None:
    """Unrelated clips in the frames of three channels, and title cards that differ in a word or a number."""
    writer = SetWriter(folder)
    rng = writer.rng
    logo = "drawtext=text='WORLD 7':fontsize=w/11:box=1:boxcolor=white:boxborderw=4:x=w*0.05:y=h*0.06"
    banner = (
        "drawbox=0:ih*0.78:iw:ih*0.22:maroon:fill,drawtext=text='Seven at seven':fontcolor=white:fontsize=w/9:y=h*0.8"
    )
    frames = [logo, f"{logo},{banner}", f"pad=iw*1.5:ih*1.5:iw*0.45:ih*0.22:teal,{logo},{banner}"]
    for clip in clips:
        graph = f"trim=0:3,scale=320:180,setsar=1,{rng.choice(frames)}"
        writer.add_pieces(["-threads", 1, "-i", clip], [Piece(clip.stem, graph, 3)])
    for clip in clips[:6]:
        ground = "scale=480:270,setsar=1" + rng.choice([",gblur=sigma=6", ",gblur=sigma=20"])
        text = (
            f"drawtext=fontcolor=white:borderw=1:fontsize={rng.randint(36, 56)}:x=(w-tw)/2:y=h*0.4:alpha='min(1,t+0.3)'"
        )
        titles = [f"{word} {rng.randint(10, 99)}" for word in rng.sample(WORDS, 4)]
        still = "trim=5,setpts=PTS-STARTPTS,trim=end_frame=1,loop=75:1,setpts=N/25/TB,fps=25,negate"
        pieces = [
            Piece(f"{clip.stem}-slide{n}", f"{still},{ground},{text}:text='{title}'", 3)
            for n, title in enumerate(titles)
        ]
        writer.add_pieces(["-threads", 1, "-i", clip], pieces)
    writer.finish()


def make_cameras(clips: Sequence[Path], folder: Path) -> None:
    """Fixed cameras, in front of which something small takes much the same way again and again."""
    writer = SetWriter(folder)
    rng = writer.rng
    for clip in clips[::3]:
        size, seconds = rng.choice([24, 36, 56]), rng.choice([2.5, 4])
        turn, phase = rng.uniform(0.3, 1.2), rng.uniform(0, 6)
        pieces = []
        for number in range(4):
            angle = f"t*{turn * rng.uniform(0.85, 1.15):.2f}+{phase + rng.uniform(0, 0.25):.2f}"
            window = f"crop=ih/3:ih/2:iw*{rng.uniform(0.1, 0.6):.2f}:ih*{rng.uniform(0.1, 0.5):.2f}"
            graph = (
                "scale=320:180,setsar=1,split[a#][b#];"
                "[a#]trim=end_frame=1,loop=99:1,setpts=N/25/TB,fps=25[g#];"
                f"[b#]trim={number * 0.6:.1f},setpts=PTS-STARTPTS,{window},vflip,scale={size}:-2[o#];"
                f"[g#][o#]overlay=x='140+100*sin({angle})':y='60+40*cos({angle})',trim=0:{seconds}"
            )
            pieces.append(Piece(f"{clip.stem}-{number}", graph, seconds))
        writer.add_pieces(["-threads", 1, "-i", clip], pieces)
    writer.finish()


def make_watches(clips: Sequence[Path], folder: Path) -> None:
    """Consecutive clips of noisy fixed cameras, in front of which something small wanders."""
    writer = SetWriter(folder)
    rng = writer.rng
    for clip in clips[1::3]:
        width, seconds = rng.choice([192, 256, 320]), rng.choice([6, 8, 10])
        ground = f"scale={width}:{width * 9 // 16},setsar=1,trim=end_frame=1,loop=-1:1,setpts=N/10/TB,fps=10"
        figure = f"crop=ih/4:ih/3,vflip,scale={rng.choice([20, 28, 40])}:-2"
        paces = [rng.uniform(0.3, 0.9) for _ in range(2)]
        pieces = []
        for number in range(6):
            x, y = (f"(0.5+0.4*sin(t*{pace * rng.uniform(0.8, 1.2):.2f}+{rng.uniform(0, 6):.2f}))" for pace in paces)
            graph = (
                f"{ground},trim=0:{seconds},split[g#][b#];[b#]{figure},hue=b={rng.uniform(-3, 3):.1f}[o#];"
                f"[g#][o#]overlay=x='(W-w)*{x}':y='(H-h)*{y}',noise=alls={rng.randint(2, 6)}:allf=t:all_seed={number}"
            )
            pieces.append(Piece(f"{clip.stem}-{number}", graph, seconds))
        writer.add_pieces(["-threads", 1, "-i", clip], pieces)
        writer.add_whole(pieces)
    writer.finish()


def make_scenes(clips: Sequence[Path], folder: Path) -> None:
    """Every clip is a query as it is, and some are edited too."""
    writer = SetWriter(folder)
    for clip in clips:
        for part in ("library", "queries"):
            (folder / part / clip.name).symlink_to(clip.resolve())
        writer.truth.append([f"queries/{clip.name}", "itself", f"library/{clip.name}", "", "", "", ""])
    for clip in writer.rng.sample(clips, min(60, len(clips))):
        writer.render(["-threads", 1, "-i", clip], writer.plan_queries(Piece(clip.stem, "null", duration(clip))))
    writer.finish()


def make_edits(clips: Sequence[Path], options: Sequence[object], folder: Path) -> None:
    (folder / "footage").mkdir()
    for clip in clips:
        (folder / "footage" / clip.name).symlink_to(clip.resolve())
    run(DATA.parent / "yardstick" / "make-set", *options, folder / "footage", folder)


def sets(half: int) -> list[Path]:
    footage = sorted(data("footage").glob("*.mp4"))[half::2]
    makers: dict[str, Callable[[Path], None]] = {
        "moments": partial(make_moments, footage),
        "templates": partial(make_templates, footage),
        "cameras": partial(make_cameras, footage),
        "halves": partial(make_halves, footage),
        "watches": partial(make_watches, footage),
        "wilder": partial(make_edits, footage, ["--seed", 3 + half, "--per-family", 16, "--wild"]),
        "first": partial(make_edits, footage, ["--seed", 1 + half, "--per-family", 8]),
        "wild": partial(make_edits, footage, ["--seed", 1 + half, "--per-family", 20, "--wild"]),
    }
    for scene in ("cctv", "hockey", "cards"):
        # In order of number, or of the alphabet.
        clips = sorted(data(f"scenes/{scene}").iterdir(), key=lambda c: (len(c.name) * (scene != "cards"), c.name))
        middle = len(clips) // 2
        makers[scene] = partial(make_scenes, clips[middle:] if half else clips[:middle])
    return [cached_folder(f"judge-{name}-{half}", make) for name, make in makers.items()]
