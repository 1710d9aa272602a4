"""micc-index beside Meta's vPDQ and FFmpeg's decoding, from one short clip to a film, and on one core and two."""

import os
import shutil
import sys
import tempfile
from collections.abc import Callable, Sequence
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path

import vpdq
from bench_keyframes import ENCODINGS, encoded, long_clips, repeated
from common import CACHE, FFMPEG, cached_folder, cpu_seconds, data, index, print_table, race, run, tool

CORES = len(os.sched_getaffinity(0))
FILM_PART_SECONDS = 600
FILM_PARTS = 12


def index_afresh(library: Path, *arguments: object) -> None:
    shutil.rmtree(library, ignore_errors=True)
    index(library, *arguments)


def hash_one(clip: Path, threads: int) -> None:
    vpdq.computeHash(clip, seconds_per_hash=1, thread_count=threads)


def hash_all(clips: Sequence[Path]) -> None:
    """Uses every core, as micc-index does: a process each for many files, threads for one."""
    processes = min(CORES, len(clips))
    with ProcessPoolExecutor(processes) as pool:
        list(pool.map(partial(hash_one, threads=CORES // processes), clips, chunksize=1 + len(clips) // 100))


def hash_in_new_process(clips: Sequence[Path]) -> None:
    script = f"import sys, vpdq; vpdq.computeHash(sys.argv[1], seconds_per_hash=1, thread_count={CORES})"
    run(sys.executable, "-c", script, clips[0])


def make_film_part(clips: Sequence[Path], folder: Path) -> None:
    for clip in clips:
        shape = "scale=480:270,setsar=1,fps=25"
        run(*FFMPEG, "-i", clip, "-an", "-vf", shape, "-preset", "fast", "-pix_fmt", "yuv420p", folder / clip.name)
    (folder / "list").write_text("".join(f"file {clip.name}\n" for clip in clips))
    run(*FFMPEG, "-f", "concat", "-i", folder / "list", "-t", FILM_PART_SECONDS, "-c", "copy", folder / "film.mp4")


def make_hevc(source: Path, folder: Path) -> None:
    """As a phone records it. Noise stands in for the detail that enlarging cannot give."""
    picture = "fps=30,scale=3840:2160,noise=alls=4:allf=t,format=yuv420p10le"
    codec = ["-c:v", "libx265", "-preset", "ultrafast", "-b:v", "25M", "-x265-params", "keyint=60:log-level=error"]
    run(*FFMPEG, "-i", source, "-t", 4, "-an", "-vf", picture, *codec, folder / "hevc.mp4")


def cut_small(clips: Sequence[Path], folder: Path) -> None:
    for clip in clips:
        pieces = ["-g", 15, "-preset", "veryfast", "-f", "segment", "-segment_time", 0.5, "-reset_timestamps", 1]
        run(*FFMPEG, "-i", clip, "-an", *pieces, folder / f"{clip.stem}-%02d.mp4")


def compare(label: str, clips: Sequence[Path], work: Path, rounds: int = 3, warm: bool = True) -> list[object]:
    library = work / "library"
    contenders: list[Callable[[], object]] = [
        partial(index_afresh, library, *clips),
        partial(index_afresh, library, "-j1", *clips),
        partial(hash_all if warm else hash_in_new_process, clips),
    ]
    if len(clips) == 1:
        contenders.append(partial(run, *FFMPEG, "-i", clips[0], "-an", "-vf", "fps=1", "-f", "null", "-"))
    ours, *others = race(*contenders, rounds=rounds)
    one_core, *peers = (f"{seconds / ours:.2f}x" for seconds in others)
    return [label, f"{ours:.2f} s", *(peers + [""])[:2], one_core]


def compare_query(label: str, clips: Sequence[Path], library: Path) -> list[object]:
    ours, theirs = race(partial(run, tool("micc-query"), "-l", library, *clips), partial(hash_all, clips))
    return [label, f"{ours:.2f} s", f"{theirs / ours:.2f}x"]


def compare_as_published(small: Sequence[Path], large: Sequence[Path]) -> None:
    """Processor time on clips that have not been recoded. The queries match nothing."""
    rows = []
    with tempfile.TemporaryDirectory(dir=CACHE) as folder:
        library, new = Path(folder, "library"), Path(folder, "new")
        index(library, *small[::2])
        for label, clips in [(f"{len(small[1::2])} clips of 480 px", small[1::2]), (f"{len(large)} of 1080p", large)]:
            theirs = cpu_seconds(partial(hash_all, clips))
            indexing = cpu_seconds(partial(index_afresh, new, *clips))
            query = cpu_seconds(partial(run, tool("micc-query"), "-l", library, *clips))
            rows.append(
                [label, f"{theirs:.1f} s", *(f"{own:.1f} s ({theirs / own:.1f}x)" for own in (indexing, query))]
            )
    print_table(["Input", "vPDQ", "micc-index", "micc-query"], rows)


def main() -> None:
    footage = data("footage")
    clips = sorted(footage.glob("*.mp4"))
    compare_as_published(clips, sorted(data("hd").glob("*.mp4")))
    sources = long_clips(footage)
    hd, full_hd = (encoded(source, encoding) for source, encoding in zip(sources, ENCODINGS[:2], strict=False))
    film = repeated(cached_folder("index-film", partial(make_film_part, clips[::2])) / "film.mp4", FILM_PARTS)
    hevc = repeated(cached_folder("index-hevc", partial(make_hevc, sources[2])) / "hevc.mp4", 5)
    small = sorted(cached_folder("index-small", partial(cut_small, clips)).iterdir())
    with tempfile.TemporaryDirectory(dir=CACHE) as folder:
        work = Path(folder)
        rows = [
            compare("720p H.264, 60 s", [hd], work),
            compare("1080p H.264, 40 s", [full_hd], work),
            compare("4K HEVC, 10 bits, 20 s", [hevc], work),
            compare(f"{len(clips)} clips of 480 px", clips, work),
            compare("Two hours of 480 px", [film], work, rounds=1),
            compare(f"{len(small):,} files of half a second", small, work),
            compare("One clip of 480 px, with vPDQ's start-up too", clips[:1], work, rounds=9, warm=False),
        ]
        print_table(["Input", "micc-index", "Against vPDQ", "Against ffmpeg -vf fps=1", "Against one core"], rows)

        index_afresh(work / "library", *clips[::2])
        rows = [
            compare_query("720p H.264, 60 s", [hd], work / "library"),
            compare_query(f"{len(clips[::3])} clips of 480 px", clips[::3], work / "library"),
        ]
        print_table(["Query", "micc-query", "Against vPDQ's hashing alone"], rows)


if __name__ == "__main__":
    main()
