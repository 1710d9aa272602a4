"""How well micc-dups groups photos, what it lets go, and indexing speed beside PDQ.

The limits were set with --tuning, which takes the other half of the clips, and on other photos.
"""

import argparse
import io
import json
import shutil
import sys
import tempfile
from collections import Counter
from collections.abc import Callable, Iterator
from pathlib import Path

import cv2
import numpy as np
from common import cached_folder, cpu_seconds, data, index, print_table, run, tool
from PIL import Image, ImageChops, ImageDraw, ImageEnhance, ImageFilter, ImageFont, ImageOps

# From Debian's mate-backgrounds, lomiri-wallpapers-16.04 and forensics-samples-files.
PHOTOS = ("backgrounds/mate/nature/*.jpg", "backgrounds/*_by_*.jpg", "forensics-samples/original-files/pic?/IMG_*")
Picture = Image.Image
Resampling = Image.Resampling


def scaled(picture: Picture, share: float, how: Resampling = Resampling.LANCZOS) -> Picture:
    return picture.resize((round(picture.width * share), round(picture.height * share)), how)


def within(picture: Picture, side: int, how: Resampling = Resampling.LANCZOS) -> Picture:
    return scaled(picture, min(1, side / max(picture.size)), how)


def coded(picture: Picture, quality: int) -> Picture:
    file = io.BytesIO()
    picture.save(file, "JPEG", quality=quality)
    return Image.open(file)


def stamped(picture: Picture, opacity: float) -> Picture:
    marked = picture.copy()
    font = ImageFont.load_default(picture.height / 20)
    ImageDraw.Draw(marked).text(
        (picture.width / 3, picture.height / 2), "Sample", "white", font, stroke_width=1, stroke_fill="black"
    )
    return Image.blend(picture, marked, opacity)


def spotted(picture: Picture) -> Picture:
    pixels = np.array(picture)
    spot = pixels[picture.height // 3 :, picture.width // 3 :][:8, :8]
    spot[:] = np.where(spot.mean() > 127, spot * 0.75, spot * 0.75 + 64)
    return Image.fromarray(pixels)


def grainy(picture: Picture) -> Picture:
    grain = np.random.default_rng(1).normal(0, 2, (picture.height, picture.width, 1))
    return Image.fromarray(np.clip(np.array(picture) + grain + 0.5, 0, 255).astype(np.uint8))


# Each is a change, a format and a quality.
Recipes = dict[str, tuple[Callable[[Picture], Picture], str, int]]
LESSER: Recipes = {
    "messenger": (lambda p: within(p, 1600), "jpg", 70),
    "chat": (lambda p: within(p, 1280, Resampling.BILINEAR), "jpg", 80),
    "rough": (lambda p: within(p, 2048, Resampling.BICUBIC), "jpg", 30),
    "half": (lambda p: scaled(within(p, 2000), 0.5, Resampling.BOX), "jpg", 92),
    "thumbnail": (lambda p: within(p, 200), "jpg", 75),
    "forwarded": (lambda p: scaled(coded(within(p, 1600), 75), 0.8), "jpg", 75),
    "webp": (lambda p: within(p, 1024), "webp", 75),
}
EDITED: Recipes = {
    "text": (lambda p: stamped(p, 1), "jpg", 75),
    "faint-text": (lambda p: stamped(p, 0.1), "jpg", 75),
    "spot": (spotted, "jpg", 75),
    "brighter": (lambda p: ImageEnhance.Brightness(p).enhance(1.05), "jpg", 75),
    "colourful": (lambda p: ImageEnhance.Color(p).enhance(1.2), "jpg", 75),
    "sharpened": (lambda p: p.filter(ImageFilter.UnsharpMask(2, 60, 0)), "jpg", 75),
    "cropped": (lambda p: p.crop((p.width // 10, p.height // 8, p.width * 9 // 10, p.height)), "jpg", 75),
    "mirrored": (ImageOps.mirror, "jpg", 75),
    "turned": (lambda p: p.transpose(Image.Transpose.ROTATE_90), "jpg", 75),
}
# The original must not go for one of these.
PUFFED: Recipes = {
    "resaved": (lambda p: p, "jpg", 98),
    "unpacked": (lambda p: p, "png", 0),
    "enlarged": (lambda p: scaled(p, 1.5), "jpg", 95),
    "doubled": (lambda p: scaled(p, 2, Resampling.BILINEAR), "jpg", 90),
    "exported": (lambda p: p, "jpg", 92),
    "laundered": (lambda p: coded(p, 60), "jpg", 98),
    "crisper": (lambda p: p.filter(ImageFilter.UnsharpMask(1, 20, 0)), "jpg", 98),
    "grainy": (grainy, "jpg", 98),
}


def seconds_of(clip: Path) -> Iterator[Picture]:
    video = cv2.VideoCapture(str(clip))
    rate = round(video.get(cv2.CAP_PROP_FPS))
    for number in range(8 * rate):
        if not video.grab():
            return
        if number % rate == rate // 2:
            yield Image.fromarray(cv2.cvtColor(video.retrieve()[1], cv2.COLOR_BGR2RGB))


def save_copies(picture: Picture, name: str, recipes: Recipes, folder: Path) -> None:
    for recipe, (change, extension, quality) in recipes.items():
        change(picture).save(folder / f"{name}~{recipe}.{extension}", quality=quality, compress_level=1)


def make_pictures(photos: list[Path], clips: list[Path], folder: Path) -> None:
    for kind in ("photos", "seconds", "lesser", "edited", *PUFFED):
        (folder / kind).mkdir()
    originals = [Path(shutil.copy(photo, folder / "photos" / f"p{n}~.jpg")) for n, photo in enumerate(photos)]
    for clip in clips:
        for second, frame in enumerate(seconds_of(clip)):
            frame.save(folder / "seconds" / f"{clip.stem}-{second}~.jpg", quality=92)
    for original in originals + sorted(folder.glob("seconds/*-2~.jpg")):
        name = original.stem.rstrip("~")
        picture = ImageOps.exif_transpose(Image.open(original)).convert("RGB")
        picture.info.clear()
        save_copies(picture, name, LESSER, folder / "lesser")
        if original not in originals:
            shutil.copy(original, folder / "lesser")
        # Without tags, only its pixels can keep the original.
        within(picture, 800).save(folder / "edited" / original.name, quality=90)
        picture = Image.open(folder / "edited" / original.name)
        save_copies(picture, name, EDITED, folder / "edited")
        modern = Path(folder, f"{name}-avif~.avif")
        ImageOps.flip(picture).save(modern, quality=70, speed=10, max_threads=1)
        for recipe in PUFFED:
            for source in (folder / "edited" / original.name, modern):
                shutil.copy(source, folder / recipe)
                save_copies(Image.open(source), source.stem.rstrip("~"), {recipe: PUFFED[recipe]}, folder / recipe)


def make_distinct(clips: list[Path], folder: Path) -> None:
    for clip in clips:
        next(seconds_of(clip)).save(folder / f"{clip.parent.name}-{clip.stem}~.jpg", quality=92)


def grouped(*folders: Path) -> list[dict[str, str]]:
    """The rows of micc-dups, with the names of the original and of the recipe."""
    with tempfile.TemporaryDirectory() as work:
        index(Path(work), "--media", "image", *folders)
        rows = [json.loads(line) for line in run(tool("micc-dups"), "-l", work, "--format", "jsonl").splitlines()]
    for row in rows:
        row["original"], row["recipe"] = Path(row["path"]).stem.split("~")
    return rows


def judge_copies(recipes: Recipes, *folders: Path, reasons: bool) -> list[tuple[object, ...]]:
    rows = grouped(*folders)
    originals = {(row["group"], row["original"]): row for row in rows if not row["recipe"]}
    counts: Counter[tuple[str, str]] = Counter()
    for row in rows:
        original = originals.get((row["group"], row["original"]))
        counts[row["recipe"], "grouped"] += original is not None
        counts[row["recipe"], "redundant"] += row["keep"] == "no"
        counts[row["recipe"], "lost"] += original is not None and original["keep"] == "no"
        counts[row["recipe"], "head"] += original is not None and original["relation"] == "head"
        if reasons and row["relation"] != "head":
            print(Path(row["path"]).name, row["keep"], Path(row["reference"]).name, row["reason"], file=sys.stderr)
    made = sum(len(list(folder.glob("*~.*"))) for folder in folders)
    return [
        (name, made, *(counts[name, kind] for kind in ("grouped", "redundant", "head", "lost"))) for name in recipes
    ]


def moves(row: dict[str, str]) -> bool:
    """Whether one pixel in 500 differs by over 32 levels between a picture and the head of its group."""
    own, head = (Image.open(row[name]).convert("L") for name in ("path", "reference"))
    return own.size != head.size or float(np.mean(np.array(ImageChops.difference(own, head)) > 32)) > 1 / 500


def judge_strangers(title: str, *folders: Path) -> tuple[object, ...]:
    members = [row for row in grouped(*folders) if row["relation"] != "head"]
    files = sum(len(list(folder.iterdir())) for folder in folders)
    moving = [row["original"] for row in members if moves(row)]
    redundant = [row["original"] for row in members if row["keep"] == "no" and row["relation"] != "identical"]
    return title, files, len({row["group"] for row in members}), moving or "none", redundant or "none"


PDQ = """
import cv2, pathlib, pdqhash, sys
cv2.setNumThreads(1)
for path in pathlib.Path(sys.argv[1]).iterdir():
    pdqhash.compute(cv2.cvtColor(cv2.imread(str(path)), cv2.COLOR_BGR2RGB))
"""


def time_indexing(title: str, folder: Path) -> tuple[object, ...]:
    """Processor time for each picture. Starting Python is not counted, and starting MICC is."""
    with tempfile.TemporaryDirectory() as work:
        start = cpu_seconds(lambda: run(sys.executable, "-c", PDQ, work))
        pdq = cpu_seconds(lambda: run(sys.executable, "-c", PDQ, folder)) - start
        micc = cpu_seconds(lambda: index(Path(work), "-j", 1, "--media", "image", folder))
    count = len(list(folder.iterdir()))
    return title, count, f"{1000 * micc / count:.1f}", f"{1000 * pdq / count:.1f}", f"{pdq / micc:.1f}x"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--tuning", type=Path, metavar="FOLDER", help="take these photos, and the other clips")
    parser.add_argument("--reasons", action="store_true", help="also list each copy on stderr")
    parser.add_argument("parts", nargs="*", default=["speed", "strangers", "lesser", "edited", "puffed"])
    args = parser.parse_args()
    cv2.setNumThreads(1)
    footage = sorted(data("footage").glob("*.mp4"))
    photos = args.tuning.iterdir() if args.tuning else (path for one in PHOTOS for path in Path("/usr/share").glob(one))
    half = 0 if args.tuning else 1
    made = cached_folder(f"photos{half}", lambda new: make_pictures(sorted(photos), footage[half::2], new))
    if "speed" in args.parts:
        speeds = [time_indexing("Photos", made / "photos"), time_indexing("Frames", made / "seconds")]
        print_table(("Pictures", "Files", "MICC, ms", "PDQ, ms", "Speed-up"), speeds)
    if "strangers" in args.parts:
        clips = footage + sorted(data("scenes").glob("*/*.mp4"))
        distinct = cached_folder("distinct-photos", lambda new: make_distinct(clips, new))
        strangers = [
            judge_strangers("Distinct", distinct, made / "photos"),
            judge_strangers("Seconds", made / "seconds"),
        ]
        print_table(("Pictures", "Files", "Groups", "Members that moved", "Redundant"), strangers)
    copies = []
    if "lesser" in args.parts:
        copies += judge_copies(LESSER, made / "photos", made / "lesser", reasons=args.reasons)
    if "edited" in args.parts:
        copies += judge_copies(EDITED, made / "edited", reasons=args.reasons)
    for recipe in PUFFED if "puffed" in args.parts else ():
        copies += judge_copies({recipe: PUFFED[recipe]}, made / recipe, reasons=args.reasons)
    print_table(("Copy", "Made", "Grouped", "Redundant", "Original at the head", "Original redundant"), copies)


if __name__ == "__main__":
    main()
