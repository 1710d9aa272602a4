"""What the proof of sound lets go and what it keeps, and its time beside that of decoding.

The limits were set on the sounds of sets 0 to 4. The default set has other recordings, notes and noise.
"""

import argparse
import re
import subprocess
from collections import Counter
from pathlib import Path

from common import BUILD, FFMPEG, cached_folder, data, print_table, run

SECONDS = 8
RECODES = {
    "aac96": "-c:a aac -b:a 96k",
    "aac48-22kHz": "-c:a aac -b:a 48k -ar 22050",
    "aac32-mono": "-c:a aac -b:a 32k -ac 1",
    "opus64-softer": "-c:a libopus -b:a 64k -af volume=0.5",
    "opus32": "-c:a libopus -b:a 32k",
    "mp3-64": "-c:a libmp3lame -b:a 64k",
    "ac3-96": "-c:a ac3 -b:a 96k",
    "vorbis-q0": "-c:a libvorbis -q:a 0",
}
PUFFED = "-c:a aac -b:a 256k -ac 2 -ar 48000"
VOICE_CODINGS = {"aac128": "-c:a aac -b:a 128k", "aac64": "-c:a aac -b:a 64k", "opus48": "-c:a libopus -b:a 48k"}
VOICE_LEVELS = (10, 16, 22)
VOICES = ("slt", "rms", "awb", "kal16")


def ffmpeg(arguments: str, *inputs: Path) -> None:
    run(*FFMPEG, *(word for path in inputs for word in ("-i", path)), *arguments.split())


def decibels(path: Path) -> float:
    command = ["ffmpeg", "-nostdin", "-i", str(path), "-af", "volumedetect", "-f", "null", "-"]
    log = subprocess.run(command, check=True, capture_output=True, text=True).stderr
    return float(re.findall(r"mean_volume: (\S+)", log)[0])


def sources(number: int) -> dict[str, str]:
    """The filter graphs of 14 sounds."""

    def recording(kind: str, index: int) -> str:
        files = sorted((data("sound") / kind).iterdir())
        return f"amovie={files[(index * 19 + number * 7) % len(files)]}"

    def stereo(left: str, right: str) -> str:
        return f"{left}[l];{right}[r];[l][r]amerge,pan=stereo|c0=0.6*c0+0.2*c1|c1=0.3*c0+0.5*c1"

    def noise(colour: str, seed: int) -> str:
        return f"anoisesrc=c={colour}:a=0.3:seed={seed + 10 * number}"

    note = f"{196 + 24 * number}*pow(2,mod(floor(3*t)*5,12)/12)"
    notes = "+".join(f"sin({partial}*2*PI*t*{note})/{partial}" for partial in range(1, 7))
    words = "Peter Piper picked a peck of peppers. She sells sea shells on the shore. How now brown cow. " * 2
    return {
        **{f"speech{i}": recording("speech", i) for i in range(2)},
        **{f"music{i}": recording("music", i) + ",volume=0.7,aresample=44100" for i in range(3)},
        **{f"noisy{i}": recording("queries", i) for i in range(2)},
        "stereo-music": stereo(recording("music", 3), recording("music", 4)),
        "stereo-talk": stereo(recording("speech", 2), recording("music", 5)),
        "pink": noise("pink", 1),
        "white": noise("white", 2),
        "stereo-brown": stereo(noise("brown", 3), noise("brown", 4)),
        "synthetic-speech": f"flite=text='{words}':voice={VOICES[number % len(VOICES)]},aresample=44100",
        "synthetic-music": f"aevalsrc='0.2*exp(-4*mod(t,1/3))*({notes})':s=48000",
    }


def make_set(folder: Path, number: int) -> None:
    for index, (name, graph) in enumerate(sources(number).items()):
        (place := folder / name).mkdir()
        original, voice = place / "original.mkv", place / "voice.wav"
        run(*FFMPEG, "-lavfi", graph, "-t", SECONDS, "-c:a", "aac", "-b:a", "160k", original)
        spoken = f"flite=text='The key is under the third stone.':voice={VOICES[(index + number) % len(VOICES)]}"
        run(*FFMPEG, "-lavfi", spoken, voice)
        outputs = [f"{options} {place}/recode-{coding}.mkv" for coding, options in RECODES.items()]
        ffmpeg(" ".join([*outputs, f"{PUFFED} {place}/puffed.mkv", f"-c:a flac {place}/master.mkv"]), original)
        recodes = [place / f"recode-{coding}.mkv" for coding in RECODES]
        ffmpeg(" ".join(f"-map {i} -c:a flac {place}/flac-{coding}.mkv" for i, coding in enumerate(RECODES)), *recodes)
        gain = decibels(original) - decibels(voice)
        layout = "stereo|c0=c0|c1=c0" if "stereo" in name else "mono|c0=c0"
        for level in VOICE_LEVELS:
            graph = f"[1]volume={gain - level}dB,adelay=3000,pan={layout}[v];[0][v]amix=duration=first:normalize=0"
            outputs = [
                f"-map [{i}v] {options} {place}/voice{level}-{coding}.mkv"
                for i, (coding, options) in enumerate(VOICE_CODINGS.items())
            ]
            ffmpeg(f"-filter_complex {graph},asplit=3[0v][1v][2v] {' '.join(outputs)}", original, voice)


def sound_set(number: int) -> list[Path]:
    """A folder for each sound, with its recodes."""
    data("sound")
    return sorted(cached_folder(f"sound-proof-{number}", lambda new: make_set(new, number)).iterdir())


def make_long(folder: Path, number: int) -> None:
    """Ten minutes of speech over music, in stereo."""
    for kind in ("speech", "music"):
        files = sorted((data("sound") / kind).iterdir())
        files = (files * 2)[14 * number % len(files) :] if kind == "speech" else files[number % 4 :: 4]
        (folder / kind).write_text("".join(f"file '{path}'\n" for path in files))
    graph = "[0][1]amerge,pan=stereo|c0=0.6*c0+0.3*c1|c1=0.5*c0+0.15*c1"
    inputs = " ".join(f"-f concat -safe 0 -i {folder / kind}" for kind in ("speech", "music"))
    ffmpeg(f"{inputs} -filter_complex {graph} -t 600 -b:a 128k {folder}/original.m4a")
    ffmpeg(f"-b:a 96k {folder}/aac96.m4a -b:a 64k {folder}/aac64.m4a", folder / "original.m4a")


def surpluses(kept: Path, *copies: Path) -> list[str]:
    """What each copy has beside the kept file; empty if it is redundant."""
    return [line.split("\t")[1] for line in run(BUILD / "bench" / "compare_sound", kept, *copies).splitlines()]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--set", type=int, default=5)
    parser.add_argument("--verbose", action="store_true", help="list each wrong answer")
    args = parser.parse_args()
    tried: Counter[str] = Counter()
    redundant: Counter[str] = Counter()
    left_to_pictures: Counter[str] = Counter()

    def count(row: str, lesser: bool, kept: Path, *copies: Path) -> None:
        for copy, surplus in zip(copies, surpluses(kept, *copies), strict=True):
            tried[row] += 1
            redundant[row] += not surplus
            left_to_pictures[row] += surplus.endswith("?")
            if args.verbose and lesser != (not surplus or surplus.endswith("?")):
                print(f"{copy.parent.name}: {copy.stem} beside {kept.stem}: {surplus or 'redundant'}")

    for place in sound_set(args.set):
        original = place / "original.mkv"
        count("A recode, down to 32 kbit/s", True, original, *sorted(place.glob("recode-*")))
        count("A recode at 256 kbit/s in stereo", True, original, place / "puffed.mkv")
        count("A recode, beside a lossless master", True, place / "master.mkv", *sorted(place.glob("recode-*")))
        for row, pattern in (("its recode", "recode-*"), ("that recode as FLAC", "flac-*"), ("256 kbit/s", "puffed*")):
            for recode in sorted(place.glob(pattern)):
                count(f"The original, beside {row}", False, recode, original)
        for level in VOICE_LEVELS:
            for voiced in sorted(place.glob(f"voice{level}-*")):
                count(f"A recode with a voice {level} dB below", False, original, voiced)
                count(f"A clean recode, beside a voice {level} dB below", False, voiced, place / "recode-aac96.mkv")
    long = cached_folder(f"sound-proof-long-{args.set}", lambda new: make_long(new, args.set))
    files = [long / f"{name}.m4a" for name in ("original", "aac96", "aac64")]
    count("Ten minutes at 96 and 64 kbit/s", True, *files)
    rows = [[row, tried[row], redundant[row], left_to_pictures[row]] for row in sorted(tried)]
    print_table(["Copy", "Tried", "Held", "Held if its picture is the recode"], rows)
    decoding, comparing = run(BUILD / "bench" / "compare_sound", "--time", *files).split()
    print_table(["Three files of ten minutes", "CPU s"], [["Decoding", decoding], ["Decoding and proof", comparing]])


if __name__ == "__main__":
    main()
