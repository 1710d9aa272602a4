"""Processor time of the smaller tools, on a small input and a large one."""

import shutil
import subprocess
import tempfile
from pathlib import Path

from common import CACHE, FFMPEG, cpu_seconds, data, print_table, run, tool


def seconds(work: Path, script: str) -> float:
    line = f'PATH="{tool("")}:$PATH"; {script}'
    return cpu_seconds(lambda: subprocess.run(["bash", "-c", line], cwd=work, check=True, stdout=subprocess.DEVNULL))


def make_inputs(work: Path, clips: list[Path], tracks: list[Path]) -> None:
    for folder, files in [("v", clips), ("v/backup", clips), ("music", tracks)]:
        (work / folder).mkdir()
        for file in files:
            shutil.copy(file, work / folder)
    run("tar", "-C", clips[0].parent, "-cf", work / "shard.tar", *(clip.name for clip in clips))
    for clip in clips:
        run(*FFMPEG, "-i", clip, "-c", "copy", work / f"{clip.stem}.ts")
    (work / "list").write_text("".join(f"file {clip.stem}.ts\n" for clip in clips))
    run(*FFMPEG, "-f", "concat", "-i", work / "list", "-c", "copy", work / "all.ts")


# In order, since some use what others leave.
JOBS = [
    ("micc-index, a folder", "micc-index -l lib v"),
    ("micc-index, a tar file", "micc-index -l tar shard.tar"),
    ("micc-index --media sound", "micc-index -l sounds --media sound music"),
    ("micc-query --by sound", "micc-query -l sounds --by sound music/* 2>/dev/null"),
    ("micc-query, the clips joined", "micc-query -l lib all.ts"),
    ("micc-query --timeline", "micc-query -l lib --timeline all.ts"),
    ("micc-query --follow", "cat all.ts | micc-query -l lib --follow -"),
    ("micc-compare, with the first clip", "micc-compare all.ts $(ls v/*.mp4 | head -1)"),
    ("micc-dups", "micc-dups -l lib v > groups"),
    ("micc-report", "micc-report -l lib -o page.html < groups"),
    ("micc-library export and merge", "micc-library export -l lib -o part && micc-library merge -l other part"),
    ("micc-tidy --to", "micc-tidy -l lib --to spare < groups 2>/dev/null"),
]


def main() -> None:
    clips = sorted(data("footage").glob("*.mp4"))
    tracks = sorted(path for path in (data("sound") / "music").iterdir() if path.suffix != ".tsv")
    columns = []
    for count in (1, 24):
        with tempfile.TemporaryDirectory(dir=CACHE) as folder:
            make_inputs(Path(folder), clips[:count], tracks[:count])
            columns.append([f"{seconds(Path(folder), script):.2f} s" for _, script in JOBS])
    print_table(["Command", "1 file", "24 files"], list(zip((name for name, _ in JOBS), *columns, strict=True)))


if __name__ == "__main__":
    main()
