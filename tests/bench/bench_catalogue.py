"""What a commit of one video and a reader's opening cost, as a catalogue grows. Needs 6 GB of disk."""

import tempfile

from common import BUILD, CACHE, print_table, run


def row(names: int) -> list[object]:
    with tempfile.TemporaryDirectory(dir=CACHE) as folder:
        figures = run(BUILD / "bench" / "catalogue_cost", "--names", names, folder).split()
    size, commit_time, _, written, open_time, read, _ = figures
    # A small catalogue is mapped and checked whole, which does not count as reading.
    read = f"{read} kB" if float(read) > 0 else "all"
    return [f"{names:,}", f"{size} MB", f"{commit_time} ms", f"{written} kB", f"{open_time} ms", read]


def main() -> None:
    CACHE.mkdir(parents=True, exist_ok=True)
    header = ["Names", "Catalogue", "Commit of one video", "Written", "Opening and one look-up", "Read"]
    print_table(header, [row(names) for names in (1_000, 12_000, 1_000_000, 10_000_000)])


if __name__ == "__main__":
    main()
