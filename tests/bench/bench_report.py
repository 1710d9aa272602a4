"""How soon a report of 10,000 groups can be used, with a sharp frame of each of its 20,000 files.

The files are links to real clips. Each pair is shown near its start, so that the page is quick to make.
"""

import os
import statistics
import time
from pathlib import Path

from browser import Browser
from common import cached_folder, data, print_table, run, tool

GROUPS = 10_000
ROUNDS = 3
SHARP = "[...document.querySelectorAll('.card:first-child img')].some(image => image.naturalWidth > 150)"


def make_page(folder: Path) -> None:
    clips = sorted(data("footage").resolve().glob("*.mp4"))
    rows = ["group\tkeep\tpath\treason\trelation\tstart\tend\treference_start\treference_end"]
    for number in range(GROUPS):
        for keep, relation in (("yes", "head"), ("no", "duplicate")):
            link = folder / f"{number}-{relation}.mp4"
            link.symlink_to(clips[number % len(clips)])
            rows.append(f"{number + 1}\t{keep}\t{link}\tall of it is in the kept file\t{relation}\t0\t0.1\t0\t0.1")
    (folder / "table").write_text("\n".join(rows) + "\n")
    run(tool("micc-report"), folder / "table", "-o", folder / "page.html")


def seconds_to_open() -> tuple[float, ...]:
    with Browser() as page:
        start = time.perf_counter()
        page.open("page.html", until=SHARP)
        usable = time.perf_counter() - start
        page.wait_for("document.readyState === 'complete'")
        whole = time.perf_counter() - start
        page.call("Performance.enable")
        metrics = {one["name"]: one["value"] for one in page.call("Performance.getMetrics")["metrics"]}
        start = time.perf_counter()
        page.value("byId('order').value = 'Last first', byId('order').dispatchEvent(new Event('input'))")
        page.wait_for(f"document.querySelector('.label').textContent.startsWith('Group {GROUPS}') && {SHARP}")
        return usable, whole, metrics["ProcessTime"], time.perf_counter() - start


def main() -> None:
    data("footage")
    os.chdir(cached_folder("report", make_page))
    medians = [statistics.median(times) for times in zip(*(seconds_to_open() for _ in range(ROUNDS)), strict=True)]
    print_table(
        ["Page", "First cards, with frames", "All frames read", "Processor time for that", "Then the last cards"],
        [[f"{Path('page.html').stat().st_size / 1e6:.0f} MB", *(f"{seconds:.1f} s" for seconds in medians)]],
    )


if __name__ == "__main__":
    main()
