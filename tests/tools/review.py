"""Reviews the page.html of report.bats by mouse and keyboard, and saves the decisions."""

import time
from pathlib import Path

from browser import PATIENCE_SECONDS, Browser


def same(found: object, wanted: object) -> None:
    assert found == wanted, f"wanted {wanted}, found {found}"


def badges() -> dict[str, str]:
    names = [name[:4] for name in page.texts(".member .path b")]
    return dict(zip(names, page.texts(".member .badge"), strict=True))


def notice() -> str:
    return page.texts("#notice span")[0]


with Browser() as page:
    page.open("page.html")
    same([label.split(" · ")[0] for label in page.texts(".label")], ["Folder", "Group 1", "Group 4"])
    advice = badges()
    same(sorted(name for name, badge in advice.items() if badge == "Redundant"), ["2.mp", "3.mp", "5.mp", "twin"])

    # The cut starts 2 s into the film. An AVI file does not play, and has stored frames instead.
    page.click(".frames", ".row", "cut.mp4")
    page.wait_for("document.querySelectorAll('video')[1]?.currentTime > 0.3")
    page.press(" ")
    page.wait_for(
        "(([a, b]) => b.paused && Math.abs(a.currentTime - b.currentTime - 2) < 0.3)(document.querySelectorAll('video'))"
    )
    page.press("Escape")
    page.click(".frames", ".row", "mirror.avi")
    page.wait_for("byId('viewed').textContent.includes('cannot open both')")
    same(page.texts("#viewed figcaption").count("where they differ"), 5)
    page.press("Escape")
    page.click(".frames", ".row", "twin")
    page.wait_for("document.querySelector('.player')")
    page.press("Escape")

    # Dropping the first of a pair keeps the second, which then cannot go.
    page.click("[value=drop]", ".head", "4.mp4")
    same((badges()["4.mp"], badges()["5.mp"]), ("Dropped", "Keep"))
    page.press("ArrowDown", "d")
    assert "without a copy" in notice() and badges()["5.mp"] == "Keep"
    page.press("u")
    same(badges(), advice)

    page.click("#bulk [value=drop]")
    assert "did not, so that each group keeps a copy" in notice(), notice()
    same(sorted(set(badges().values())), ["Best", "Dropped"])
    page.click("#bulk [value='']")
    same(badges(), advice)

    page.click("#bulk [value=best]")
    same((notice(), badges()), ("0 files changed.", advice))

    page.press("/", *"backup <i>tape")
    assert "Label: <i>Tape-7" in page.texts(".facts")
    page.click("#bulk [value=keep]")
    page.value("byId('words').value = '', byId('words').dispatchEvent(new Event('input'))")
    page.click("[value=best]", ".row", "5.mp4")
    page.click("[value=distinct]", ".row", "mirror.avi")
    page.click("[value=drop]", ".row", "cut.mp4")
    assert notice().startswith("MICC would keep this file: it "), notice()

    decided = advice | {"3.mp": "Keep", "4.mp": "Dropped", "5.mp": "Best", "mirr": "Not a duplicate", "cut.": "Dropped"}
    same(badges(), decided)
    page.open("page.html")
    same(badges(), decided)
    assert "4 files to move" in page.texts("#summary")[0] and "2 warnings" in page.texts("#summary")[0]

    page.look(390, 800, "dark")
    same(page.value("document.documentElement.scrollWidth"), 390)
    assert page.value(
        "[...document.querySelectorAll('.path')].every(path => !path.offsetWidth || path.offsetWidth > 330)"
    )

    page.click("#save")
    deadline = time.monotonic() + PATIENCE_SECONDS
    while not Path("micc-decisions.tsv").exists() and time.monotonic() < deadline:
        time.sleep(0.05)
