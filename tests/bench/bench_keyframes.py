"""micc-keyframes beside `ffmpeg -vf fps=1,scale` on HD H.264, both with every core."""

from dataclasses import dataclass
from functools import partial
from pathlib import Path

from common import CACHE, FFMPEG, data, print_table, race, run, tool

# Encoding costs far more than decoding, so ten seconds are encoded and then repeated.
ENCODED_SECONDS = 10
FRAME_RATE = 25


@dataclass(frozen=True)
class Encoding:
    height: int
    label: str
    options: str
    seconds: int


ENCODINGS = [
    Encoding(720, "x264 defaults, GOP 10 s", "", 60),
    Encoding(1080, "x264 defaults, GOP 10 s", "", 40),
    Encoding(720, "x264 veryfast, GOP 10 s", "-preset veryfast -sc_threshold 0", 10),
    Encoding(720, "streaming, GOP 2 s", "-preset veryfast -g 50 -sc_threshold 0 -b:v 3M", 60),
    Encoding(1080, "camera, GOP 1 s, no B frames", "-preset veryfast -g 25 -bf 0 -b:v 12M", 20),
    # The worst case: nearly every frame is needed for a later one.
    Encoding(720, "GOP 10 s, no B frames", "-preset veryfast -sc_threshold 0 -bf 0", 20),
]
# Real HD recordings, and how often each is repeated.
RECORDINGS = [("input_3sec_rotation_90deg.mp4", 20), ("edit_list_positive_shift.mp4", 4)]


def repeated(source: Path, times: int) -> Path:
    clip = CACHE / f"keyframes-{source.stem}-x{times}.mp4"
    if not clip.exists():
        partial_clip = clip.with_suffix(".part.mp4")
        run(*FFMPEG, "-stream_loop", times - 1, "-i", source, "-an", "-c", "copy", partial_clip)
        partial_clip.rename(clip)
    return clip


def long_clips(footage: Path) -> list[Path]:
    """The clips that last long enough, those with the most detail and motion first."""
    clips = []
    for clip in sorted(footage.glob("*.mp4"), key=lambda path: -path.stat().st_size)[: 4 * len(ENCODINGS)]:
        seconds = run("ffprobe", "-v", "error", "-show_entries", "format=duration", "-of", "csv=p=0", clip)
        if float(seconds) >= ENCODED_SECONDS:
            clips.append(clip)
    return clips


def encoded(source: Path, encoding: Encoding) -> Path:
    clip = CACHE / f"{source.stem}-{encoding.height}{encoding.options.replace(' ', '').replace(':', '')}.mp4"
    if not clip.exists():
        size = f"{encoding.height * 16 // 9}:{encoding.height}"
        filters = f"fps={FRAME_RATE},scale={size}:force_original_aspect_ratio=increase,crop={size},setsar=1"
        partial_clip = clip.with_suffix(".part.mp4")
        codec = ["-c:v", "libx264", "-pix_fmt", "yuv420p", *encoding.options.split()]
        run(*FFMPEG, "-i", source, "-t", ENCODED_SECONDS, "-an", "-vf", filters, *codec, partial_clip)
        partial_clip.rename(clip)
    return repeated(clip, encoding.seconds // ENCODED_SECONDS)


def compare(label: str, clip: Path) -> list[object]:
    ours, theirs = race(
        partial(run, tool("micc-keyframes"), clip, "-o", "/dev/null"),
        partial(run, *FFMPEG, "-i", clip, "-an", "-vf", "fps=1,scale=400:225", "-f", "null", "-"),
    )
    return [label, f"{ours:.2f} s", f"{theirs:.2f} s", f"{theirs / ours:.1f}x"]


def main() -> None:
    formats = data("formats")
    clips = [
        (f"{encoding.height}p, {encoding.label}, {encoding.seconds} s", encoded(source, encoding))
        for source, encoding in zip(long_clips(data("footage")), ENCODINGS, strict=False)
    ]
    clips += [(f"{name}, {times} times", repeated(formats / name, times)) for name, times in RECORDINGS]
    rows = [compare(label, clip) for label, clip in clips]
    print_table(["H.264 video", "micc-keyframes", "ffmpeg -vf fps=1,scale", "Times as fast"], rows)


if __name__ == "__main__":
    main()
