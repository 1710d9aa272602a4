"""Whether `micc-dups --redundant` keeps a video with a faint voice, and still lists ordinary recodes of its sound.

Each pair has one sound with a good picture, and another with a poor recode of that picture. So only the sound can
keep the second file. The sounds are those of bench_sound_proof.py.
"""

import argparse
import tempfile
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from bench_sound_proof import SECONDS, VOICE_LEVELS, ffmpeg, sound_set
from common import FFMPEG, data, print_table, run, tool


def pairs(place: Path) -> Iterator[tuple[str, Path, Path]]:
    """The row that counts a pair, the sound for its good picture, and the one for its poor picture."""
    original = place / "original.mkv"
    for recode in sorted(place.glob("recode-*")):
        yield "A recode, down to 32 kbit/s", original, recode
    for level in VOICE_LEVELS:
        for voiced in sorted(place.glob(f"voice{level}-*")):
            yield f"A recode with a voice {level} dB below", original, voiced
            yield f"A clean recode, beside a voice {level} dB below", voiced, place / "recode-aac96.mkv"


def make_pictures(work: Path) -> tuple[Path, Path]:
    good, poor = work / "good.mkv", work / "poor.mkv"
    clip = min(data("footage").glob("*.mp4"))
    run(*FFMPEG, "-stream_loop", -1, "-i", clip, "-an", "-t", SECONDS, "-vf", "fps=5,scale=320:-2", "-crf", 16, good)
    ffmpeg(f"-crf 27 {poor}", good)
    return good, poor


def is_redundant(pictures: tuple[Path, Path], sounds: tuple[Path, Path]) -> bool:
    """Whether either file is listed."""
    with tempfile.TemporaryDirectory() as work:
        (videos := Path(work) / "videos").mkdir()
        outputs = (f"-map {i} -map {i + 2} -c copy -map_metadata -1 {videos}/{i}.mkv" for i in range(2))
        ffmpeg(" ".join(outputs), *pictures, *sounds)
        return bool(run(tool("micc-dups"), "-l", Path(work) / "library", "--redundant", videos))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--set", type=int, default=5)
    parser.add_argument("--sounds", type=int, help="try only this many of the 14")
    args = parser.parse_args()
    tried: Counter[str] = Counter()
    redundant: Counter[str] = Counter()
    with tempfile.TemporaryDirectory() as work:
        pictures = make_pictures(Path(work))
        for place in sound_set(args.set)[: args.sounds]:
            for row, better, lesser in pairs(place):
                tried[row] += 1
                redundant[row] += is_redundant(pictures, (better, lesser))
    print_table(["Copy", "Called redundant"], [[row, f"{redundant[row]} of {tried[row]}"] for row in sorted(tried)])


if __name__ == "__main__":
    main()
