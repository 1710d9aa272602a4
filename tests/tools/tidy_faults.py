"""Makes each I/O call of micc-tidy go wrong in turn. Nothing may be lost, and a rerun or an undo must succeed.

Usage: tidy_faults.py FAULTS.SO CLIP same|elsewhere|link, in an empty folder.
"""

import os
import shutil
import subprocess
import sys
from pathlib import Path

FAULTS, CLIP, KIND = sys.argv[1:]
WORK = Path("work").absolute()
VIDEOS, LIBRARY, SPARE = WORK / "v", WORK / "lib", WORK / KIND
KEPT, COPY = VIDEOS / "a.mp4", VIDEOS / "copy/a.mp4"
FILES = {KEPT: Path(CLIP).read_bytes(), COPY: Path(CLIP).read_bytes()}
if KIND == "same":
    FILES |= {KEPT.with_suffix(".srt"): b"Hello", COPY.with_suffix(".srt"): b"Hello"}
JOURNAL = LIBRARY / "links.journal" if KIND == "link" else SPARE / "micc-tidy.journal"
ACT = ["-l", str(LIBRARY), "table", *(["--link"] if KIND == "link" else ["--to", str(SPARE)])]
UNDO = ["--undo", str(JOURNAL)]
NEEDS_ROOM = ("write", "fsync", "link", "rename", "mkdir", "setxattr")


def tidy(arguments: list[str], fault: str | None = None) -> subprocess.CompletedProcess[str]:
    faults = {"LD_PRELOAD": FAULTS, "FAULT": fault or "", "FAULT_PATH": f"{WORK}/", "FAULT_LOG": "calls"}
    if fault is None:
        faults["FAULT_PATH"] = ""
    return subprocess.run(
        ["micc-tidy", *arguments], env=os.environ | faults, capture_output=True, text=True, check=False
    )


def make_videos() -> None:
    COPY.parent.mkdir(parents=True)
    for number, (path, data) in enumerate(FILES.items()):
        path.write_bytes(data)
        os.setxattr(path, "user.note", b"two\tlines\n\0\xff")
        path.chmod(0o640 + number)
        os.utime(path, ns=(10**18, 10**18 + 123 + number))


def start_again(tidied: bool) -> None:
    shutil.rmtree(WORK)
    make_videos()
    shutil.copytree("start", LIBRARY, copy_function=link_or_copy)
    if tidied:
        succeeds(ACT)


def link_or_copy(source: str, target: str) -> None:
    (shutil.copy if "catalogue" in source else os.link)(source, target)


def picture() -> dict[Path, tuple[bytes, int, int, int, list[bytes]]]:
    """All files but the library's and the journal, hidden ones too."""
    found = {}
    for path in [*VIDEOS.rglob("*"), *SPARE.rglob("*")]:
        if path.is_file() and path != JOURNAL:
            status = path.stat()
            note = [os.getxattr(path, name) for name in os.listxattr(path)]
            found[path] = (path.read_bytes(), status.st_mode, status.st_mtime_ns, status.st_nlink, note)
    return found


def succeeds(arguments: list[str]) -> None:
    run = tidy(arguments)
    assert (run.returncode, run.stderr) == (0, ""), run


def undo_all() -> None:
    if JOURNAL.exists():
        succeeds(UNDO)
    assert picture() == BEFORE, "not as before"


def disturb(arguments: list[str], fault: str) -> str:
    """Returns all that a later run can depend on. Many faults leave the same, and it is tried only once."""
    start_again(arguments == UNDO)
    run = tidy(arguments, fault)
    assert run.returncode in (0, -9) or (run.returncode in (1, 3) and "work" in run.stderr), run
    for path, data in FILES.items():
        places = [path] if KIND == "link" or path.parent == VIDEOS else [path, Path(f"{SPARE}{path}")]
        assert any(place.exists() and place.read_bytes() == data for place in places), f"{path} is lost"
    if run.returncode == 0:
        assert picture() == (BEFORE if arguments == UNDO else AFTER), "a false success"
    steps = [line[:1] + line[-1:] for line in JOURNAL.read_bytes().splitlines(True)] if JOURNAL.exists() else None
    told = (LIBRARY / "catalogue").read_bytes() != Path("start/catalogue").read_bytes()
    files = {path: facts if path.suffix != ".draft" else len(facts[0]) for path, facts in picture().items()}
    return repr((arguments, sorted(files.items()), sorted(SPARE.rglob("*")), steps, told))


def faults_of(arguments: list[str]) -> list[str]:
    """The library's own calls are left to the library's tests, but for those that end a commit."""
    start_again(arguments == UNDO)
    Path("calls").unlink(missing_ok=True)
    assert tidy(arguments, "").returncode == 0
    faults = []
    for number, line in enumerate(Path("calls").read_text().splitlines(), 1):
        call = line.split()[1]
        if str(LIBRARY) in line and str(JOURNAL) not in line and call != "rename":
            continue
        faults += [f"fail:{number}"]
        # A kill before a call that changes nothing is the same as one before the next.
        faults += [f"kill:{number}"] * (call not in ("read", "fsync"))
        faults += [f"full:{number}"] * (call in NEEDS_ROOM)
    return faults


make_videos()
subprocess.run(["micc-dups", "-l", LIBRARY, VIDEOS, "-o", "table"], check=True)
shutil.copytree(LIBRARY, "start")
BEFORE = picture()
succeeds(ACT)
AFTER = picture()
assert AFTER != BEFORE
seen = set()
for arguments in (ACT, UNDO):
    faults = faults_of(arguments)
    print(KIND, arguments[0], len(faults), "faults")
    for fault in faults:
        try:
            state = disturb(arguments, fault)
            if state in seen:
                continue
            seen.add(state)
            undo_all()
            if arguments == ACT:
                disturb(arguments, fault)
                succeeds(ACT)
                assert picture() == AFTER, "the rerun did not finish the job"
                undo_all()
        except AssertionError as error:
            sys.exit(f"{arguments} with {fault}: {error}")
