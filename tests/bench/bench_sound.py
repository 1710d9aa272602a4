"""Search by sound beside audfprint: what is found, where, how fast, and among 500 hours of other sound.

The limits were set on the GTZAN tracks, their real recordings and the speech. The music of two games checks them.
Times are processor seconds, with decoding.
"""

import argparse
import csv
import io
import re
import statistics
import subprocess
import sys
import tempfile
from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from common import BUILD, FFMPEG, cached_folder, cpu_seconds, data, index, print_table, run, tool

# From the Debian packages drascula-music and singularity-music.
GAME_MUSIC = [Path("/usr/share/scummvm/drascula/audio"), Path("/usr/share/games/singularity/music")]
REPEATED_TRACK = "track30"  # it is the recording of track1 again
CUT_START = 2.7
SPLICED = "6 s amid speech"  # two seconds of it on either side
ECHO = "aecho=0.8:0.8:37|71|113:0.5|0.4|0.3"
# A filter graph over the excerpt, [0], and a stranger's voice, [1]; the seconds cut; and the speed.
EDITS = {
    "telephone": ("[0]highpass=300,lowpass=3400,volume=0.3", 6, 1.0),
    "3 s": ("[0]anull", 3, 1.0),
    "10% faster": ("[0]aresample=48000,asetrate=52800", 8, 1.1),
    "PAL speed-up": ("[0]aresample=48000,asetrate=50050", 8, 50050 / 48000),
    "tempo 0.9": ("[0]atempo=0.9", 8, 0.9),
    "echo": (f"[0]{ECHO},atrim=duration=8", 8, 1.0),
    "voice-over": ("[0]dynaudnorm,volume=0.5[a];[1]dynaudnorm[b];[a][b]amix=duration=first", 8, 1.0),
    SPLICED: ("[0]anull[a];[1]apad,atrim=duration=2,asplit[b][c];[b][a][c]concat=n=3:v=0:a=1", 6, 1.0),
}
# FFmpeg's options for each copy of a FLAC file. The voice is about 20 dB below the music.
COPIES = {
    "WAV": "-map 0 {}.wav",
    "MP3, 192 kbit/s": "-map 0 -b:a 192k {}.mp3",
    "MP3, 96 kbit/s": "-map 0 -b:a 96k {}.mp3",
    "AAC, 128 kbit/s": "-map 0 -b:a 128k {}.m4a",
    "Opus, 64 kbit/s": "-map 0 -b:a 64k {}.opus",
    "MP3 with a faint voice": "-filter_complex [1]dynaudnorm,volume=-20dB[v];[0][v]amix=duration=first[o] -map [o] {}.mp3",
    "MP3, 4% faster": "-map 0 -af asetrate=45864,aresample=44100 {}.mp3",
}
NOISY = "real noisy recording"


@dataclass
class Query:
    path: Path
    kind: str
    track: str


@dataclass
class Trial:
    name: str
    known: list[Path]
    queries: list[Query]


@dataclass
class Found:
    track: str
    times: tuple[float, ...] = ()  # start and end in the query, then in the track


Answers = dict[str, list[Found]]


def length_of(path: Path) -> float:
    return float(run("ffprobe", "-v", "error", "-show_entries", "format=duration", "-of", "csv=p=0", path))


def edited(name: str, tracks: Sequence[Path], voices: Sequence[Path]) -> list[Query]:
    def fill(folder: Path) -> None:
        for number, track in enumerate(tracks):
            graphs: list[str] = []
            outputs: list[object] = []
            for place, (graph, seconds, _) in enumerate(EDITS.values()):
                cut = f"[0]atrim=start={CUT_START}:duration={seconds},asetpts=PTS-STARTPTS,"
                graphs.append(f"{graph.replace('[0]', cut)}[out{place}]")
                outputs += ["-map", f"[out{place}]", "-ar", 44100, "-b:a", "48k", folder / f"{track.stem}~{place}.m4a"]
            run(*FFMPEG, "-i", track, "-i", voices[number % len(voices)], "-filter_complex", ";".join(graphs), *outputs)

    folder = cached_folder(f"sound-edits-{name}", fill)
    return [
        Query(folder / f"{track.stem}~{place}.m4a", kind, track.stem)
        for track in tracks
        for place, kind in enumerate(EDITS)
    ]


def game_tracks() -> list[Path]:
    return [track for folder in GAME_MUSIC for track in sorted(folder.glob("*.ogg")) if track.stem != REPEATED_TRACK]


def cut_games(folder: Path) -> None:
    """Half a minute of each, as GTZAN has."""
    for track in game_tracks():
        if (length := length_of(track)) > 30:
            piece = folder / f"{track.stem.replace(' ', '-')}.opus"
            run(*FFMPEG, "-ss", (length - 30) / 2, "-t", 30, "-i", track, "-b:a", "64k", piece)


def trials() -> list[Trial]:
    """A third of the music stays out of each library, so that its queries must find nothing."""
    sound = data("sound")
    music, speech = (sorted((sound / kind).iterdir()) for kind in ("music", "speech"))
    voices, speech = speech[:10], speech[10:]
    noisy = [Query(path, NOISY, path.name.split("-snippet")[0]) for path in sorted((sound / "queries").iterdir())]
    talks = [talk for talk in sorted(speech, key=lambda path: path.stat().st_size)[-8:] if length_of(talk) > 11]
    games = sorted(cached_folder("sound-games", cut_games).iterdir())
    return [
        Trial("GTZAN and speech", [m for n, m in enumerate(music) if n % 3] + speech,
              noisy + edited("gtzan", music[2::4] + talks, voices)),
        Trial("Games", [game for n, game in enumerate(games) if n % 3], edited("games", games, voices)),
    ]  # fmt: skip


def timed(action: Callable[[], Answers]) -> tuple[Answers, float]:
    results: list[Answers] = []
    seconds = cpu_seconds(lambda: results.append(action()))
    return results[0], seconds


def ask_micc(where: Sequence[object], queries: Sequence[Query]) -> Answers:
    answers: Answers = defaultdict(list)
    words = [tool("micc-query"), *where, "--by", "sound", *(query.path for query in queries)]
    # A query with no usable sound gets a message, which would break up the tables.
    table = subprocess.run(list(map(str, words)), check=True, capture_output=True, text=True).stdout
    for row in csv.DictReader(io.StringIO(table), delimiter="\t"):
        times = (float(row[f"{side}_{end}"]) for side in ("query", "reference") for end in ("start", "end"))
        answers[Path(row["query"]).name].append(Found(Path(row["reference"]).stem, tuple(times)))
    return answers


def audfprint(command: str, database: Path, files: Sequence[Path]) -> str:
    """Returns its log, which is where its matches are."""
    words = [Path(sys.executable).with_name("audfprint"), "-v", "-d", database, command, *files]
    return subprocess.run(list(map(str, words)), check=True, capture_output=True, text=True).stderr


def ask_audfprint(database: Path, queries: Sequence[Query]) -> Answers:
    answers: Answers = defaultdict(list)
    log = audfprint("match", database, [query.path for query in queries])
    for query, track in re.findall(r"Matched (\S+) .*? as (\S+) at", log):
        answers[Path(query).name].append(Found(Path(track).stem))
    return answers


def time_errors(query: Query, rows: Sequence[Found]) -> tuple[float, float]:
    """Of the best row: how far its line is from the true one, and its worst end from the true end."""
    _, seconds, speed = EDITS[query.kind]
    start, end, track_start, track_end = next(row.times for row in rows if row.track == query.track)
    if query.kind == SPLICED:
        start, end = start - 2, end - 2
    line = max(abs(track_start - CUT_START - start * speed), abs(track_end - CUT_START - end * speed))
    return line, max(abs(track_start - CUT_START), abs(track_end - CUT_START - seconds))


def print_recall(trial: Trial, answers: dict[str, Answers]) -> None:
    known = {track.stem for track in trial.known}
    rows: list[list[object]] = []
    for kind in dict.fromkeys(query.kind for query in trial.queries):
        asked = [query for query in trial.queries if query.kind == kind and query.track in known]
        found = [
            [query for query in asked if any(row.track == query.track for row in own[query.path.name])]
            for own in answers.values()
        ]
        errors = [time_errors(query, answers["MICC"][query.path.name]) for query in found[0] if kind in EDITS]
        within = [sum(error <= 0.1 + 1e-9 for error in column) for column in zip(*errors, strict=True)] or ["", ""]
        rows.append([kind, len(asked), *map(len, found), *within])
    wrong = [
        sum(any(row.track != query.track for row in own[query.path.name]) for query in trial.queries)
        for own in answers.values()
    ]
    rows.append(["any with a wrong match", len(trial.queries), *wrong, "", ""])
    print_table([trial.name, "Queries", *answers, "Aligned within 0.1 s", "Both ends within 0.1 s"], rows)


def fingerprints(files: Sequence[Path], to: Path) -> Path:
    run(tool("micc-sound"), "-o", to, *files)
    return to


def grown_index(hours: float) -> Path:
    def fill(folder: Path) -> None:
        sound = data("sound")
        seed = fingerprints([*(sound / "music").iterdir(), *(sound / "speech").iterdir()], folder / "seed")
        with subprocess.Popen([BUILD / "bench" / "grow_sound", str(hours), seed], stdout=subprocess.PIPE) as grower:
            subprocess.run([tool("micc-ifi"), "-o", folder / "grown.ifi"], stdin=grower.stdout, check=True)

    return cached_folder(f"sound-grown-{hours:g}", fill) / "grown.ifi"


def bench_search(trial: Trial, work: Path, hours: float, with_peer: bool) -> None:
    library, database = work / f"{trial.name}.library", work / f"{trial.name}.pklz"
    answers: dict[str, Answers] = {}
    times: dict[str, list[str]] = defaultdict(list)
    # The noisy recordings are 10 s long, and are timed by themselves.
    timed_queries = [query for query in trial.queries if query.kind == NOISY] or trial.queries
    others = [query for query in trial.queries if query not in timed_queries]

    def enter(name: str, fill: Callable[[], object] | None, ask: Callable[[Sequence[Query]], Answers]) -> None:
        times[name].append(f"{cpu_seconds(fill):.2f}" if fill else "")
        answers[name], seconds = timed(lambda: ask(timed_queries))
        times[name].append(f"{1000 * seconds / len(timed_queries):.0f}")
        alone = timed_queries[:: len(timed_queries) // 10]
        times[name].append(f"{1000 * cpu_seconds(lambda: [ask([query]) for query in alone]) / len(alone):.0f}")
        answers[name].update(ask(others) if others else {})

    enter("MICC", lambda: index(library, *trial.known), lambda queries: ask_micc(["-l", library], queries))
    if hours > 0:
        indexes = ["--index", *(library / "segments").glob("*.ifi"), grown_index(hours)]
        enter(f"With {hours:g} hours more", None, lambda queries: ask_micc(indexes, queries))
    if with_peer:
        enter("audfprint", lambda: audfprint("new", database, trial.known),
              lambda queries: ask_audfprint(database, queries))  # fmt: skip
    print_recall(trial, answers)
    print_table(
        ["", "Indexing, s", "A query among many, ms", "A query alone, ms"],
        [[name, *own] for name, own in times.items()],
    )


def folder_bytes(folder: Path) -> int:
    return sum(path.stat().st_size for path in (folder / "segments").iterdir())


def bench_songs(work: Path, with_peer: bool) -> None:
    """Whole songs, where starting a decoder for each file does not count."""
    songs = game_tracks()[::3]
    hours = sum(map(length_of, songs)) / 3600
    seconds = cpu_seconds(lambda: index(work / "songs", *songs))
    rows = [["MICC", f"{seconds:.2f}", f"{folder_bytes(work / 'songs') / hours / 1e6:.2f}"]]
    if with_peer:
        rows.append(["audfprint", f"{cpu_seconds(lambda: audfprint('new', work / 'songs.pklz', songs)):.2f}", ""])
    print_table([f"Indexing {hours:.2f} hours of stereo Vorbis", "Seconds", "MB an hour"], rows)


def bench_video(work: Path, rounds: int = 5) -> None:
    """Real 1080p clips, as published but each with stereo music in AAC."""

    def fill(folder: Path) -> None:
        for clip, song in zip(sorted(data("hd").glob("*.mp4")), reversed(game_tracks()), strict=False):
            size = run("ffprobe", "-v", "error", "-select_streams", "v", "-show_entries", "stream=width,height",
                       "-of", "csv=p=0", clip)  # fmt: skip
            if "1080" in size:
                run(*FFMPEG, "-i", clip, "-ss", 30, "-i", song, "-map", "0:v", "-map", "1:a", "-c:v", "copy",
                    "-ar", 48000, "-b:a", "128k", "-t", length_of(clip), folder / clip.name)  # fmt: skip

    clips = cached_folder("sound-1080p", fill)
    hours = sum(map(length_of, clips.iterdir())) / 3600
    seconds: dict[str, list[float]] = defaultdict(list)
    for number in range(rounds):
        for name, options in (("without", ["--no-sound"]), ("with", [])):
            seconds[name].append(cpu_seconds(partial(index, work / f"{name}{number}", *options, clips)))
    plain, heard = (statistics.median(seconds[name]) for name in ("without", "with"))
    more = (folder_bytes(work / "with0") - folder_bytes(work / "without0")) / hours / 1e6
    print_table(
        [
            f"Indexing {3600 * hours:.0f} s of 1080p",
            "Without sound, s",
            "With sound, s",
            "More time",
            "More MB an hour",
        ],
        [["", f"{plain:.2f}", f"{heard:.2f}", f"{heard / plain - 1:.1%}", f"{more:.2f}"]],
    )


def bench_duplicates(work: Path) -> None:
    def fill(folder: Path) -> None:
        voices = sorted((data("sound") / "speech").iterdir())
        for number, song in enumerate([track for track in game_tracks() if length_of(track) > 60][::2]):
            original = folder / f"{number}.flac"
            run(*FFMPEG, "-ss", 30, "-t", 20, "-i", song, "-map_metadata", -1, "-map", "0:a", "-af", "dynaudnorm",
                "-ar", 44100, "-sample_fmt", "s16", original)  # fmt: skip
            outputs = [
                word.format(folder / f"{number}~{place}")
                for place, options in enumerate(COPIES.values())
                for word in options.split()
            ]
            run(*FFMPEG, "-i", original, "-i", voices[number], *outputs)

    folder, library = cached_folder("sound-copies", fill), work / "copies"
    indexing = cpu_seconds(lambda: index(library, "--media", "sound", folder))
    grouping = cpu_seconds(lambda: run(tool("micc-dups"), "-l", library, "-o", work / "groups.tsv"))
    table = csv.DictReader(io.StringIO((work / "groups.tsv").read_text()), delimiter="\t")
    members = {Path(row["path"]).stem: row for row in table}
    originals = [path.stem for path in folder.glob("*.flac")]
    rows: list[list[object]] = []
    for suffix, kind in [("", "The FLAC file"), *((f"~{place}", kind) for place, kind in enumerate(COPIES))]:
        grouped = [
            members[name + suffix]
            for name in originals
            if name in members and members.get(name + suffix, {}).get("group") == members[name]["group"]
        ]
        heads = sum(row["relation"] == "head" for row in grouped)
        rows.append([kind, len(grouped), heads, sum(row["keep"] == "no" for row in grouped)])
    print_table([f"Of {len(originals)} pieces", "In its group", "The head", "Redundant"], rows)
    groups = {row["group"] for row in members.values()}
    print(f"{len(groups)} groups, in {grouping / indexing:.1f} times the time of indexing")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", choices=["search", "songs", "video", "duplicates"])
    parser.add_argument("--hours", type=float, default=500, help="of synthetic sound; 0 leaves it out")
    parser.add_argument("--no-peer", action="store_true")
    args = parser.parse_args()
    data("sound")
    with tempfile.TemporaryDirectory() as work:
        if args.only in (None, "search"):
            for trial in trials():
                bench_search(trial, Path(work), args.hours, not args.no_peer)
        if args.only in (None, "songs"):
            bench_songs(Path(work), not args.no_peer)
        if args.only in (None, "video"):
            bench_video(Path(work))
        if args.only in (None, "duplicates"):
            bench_duplicates(Path(work))


if __name__ == "__main__":
    main()
