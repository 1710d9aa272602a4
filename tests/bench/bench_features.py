"""Feature extraction beside VLFeat and OpenCV: speed on footage, correct matches on the Oxford sequences."""

import statistics
import tempfile
import time
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

import cv2
import numpy as np
from common import BUILD, data, print_table, run
from numpy.typing import NDArray

Array = NDArray[Any]

KEYFRAME_AREA = 400 * 225
FEATURES = 300
FULL_SIZE_FEATURES = 1000
FRAMES = 64
ROUNDS = 3
RATIO = 0.8  # Lowe's test of the nearest descriptor against the second nearest
TOLERANCE = 3.0  # pixels
DETECTORS = ["hessian", "hessian-affine", "vlfeat", "opencv"]


class Features(NamedTuple):
    places: Array
    descriptors: Array


def with_micc(pictures: Sequence[Array], detector: str, count: int, isa: str) -> tuple[float, list[Features]]:
    with tempfile.TemporaryDirectory() as folder:
        source, result = Path(folder, "pictures"), Path(folder, "features")
        source.write_bytes(b"".join(cv2.imencode(".pgm", picture)[1].tobytes() for picture in pictures))
        options = ["--detector", detector, "--descriptor", "sift", "--max-features", count, "-o", result]
        seconds = float(run(BUILD / "bench" / "time_features", *options, source, env={"MICC_ISA": isa}))
        found = []
        with result.open("rb") as file:
            for _ in pictures:
                size = int.from_bytes(file.read(4), "little")
                keypoints = np.frombuffer(file.read(size * 24), np.float32).reshape(size, 6)
                descriptors = np.frombuffer(file.read(size * 128), np.uint8).reshape(size, 128)
                found.append(Features(keypoints[:, :2], descriptors.astype(np.float32)))
    return seconds, found


def with_opencv(pictures: Sequence[Array], count: int) -> tuple[float, list[Features]]:
    # At its default threshold it finds too few features for an equal count.
    sift = cv2.SIFT.create(nfeatures=count, contrastThreshold=0.01)
    start = time.perf_counter()
    results = [sift.detectAndCompute(picture, None) for picture in pictures]
    seconds = time.perf_counter() - start
    return seconds, [Features(np.array([point.pt for point in points]), rows) for points, rows in results]


def extract(pictures: Sequence[Array], detector: str, count: int, isa: str = "") -> tuple[float, list[Features]]:
    """The seconds that extraction alone takes on one core, and each picture's features."""
    return with_opencv(pictures, count) if detector == "opencv" else with_micc(pictures, detector, count, isa)


def reduced(picture: Array, area: int) -> tuple[Array, Array]:
    """The picture at about `area` pixels, or as it is for 0, and the matrix that takes places there."""
    height, width = picture.shape
    factor = (area / picture.size) ** 0.5 if area else 1
    size = round(width * factor), round(height * factor)
    x, y = size[0] / width, size[1] / height
    matrix = np.array([[x, 0, (x - 1) / 2], [0, y, (y - 1) / 2], [0, 0, 1]])
    return cv2.resize(picture, size, interpolation=cv2.INTER_AREA), matrix


def footage_frames() -> list[Array]:
    """A frame from one second into each of the first clips that are large enough."""
    frames: list[Array] = []
    for path in sorted(data("footage").glob("*.mp4")):
        capture = cv2.VideoCapture(str(path))
        capture.set(cv2.CAP_PROP_POS_MSEC, 1000)
        grey = cv2.cvtColor(capture.read()[1], cv2.COLOR_BGR2GRAY)
        if grey.size >= KEYFRAME_AREA:
            frames.append(reduced(grey, KEYFRAME_AREA)[0])
        if len(frames) == FRAMES:
            break
    return frames


def correct_matches(first: Features, second: Features, homography: Array) -> int:
    pairs = cv2.BFMatcher().knnMatch(first.descriptors, second.descriptors, k=2)
    expected = cv2.perspectiveTransform(first.places[None].astype(np.float64), homography)[0]
    return sum(
        bool(np.linalg.norm(expected[best.queryIdx] - second.places[best.trainIdx]) <= TOLERANCE)
        for best, runner_up in pairs
        if best.distance < RATIO * runner_up.distance
    )


def oxford_matches(sequences: Sequence[Path], area: int, count: int) -> dict[str, list[int]]:
    """For each detector and sequence, the correct matches from image 1 to images 2 and 3."""
    matches: dict[str, list[int]] = {detector: [] for detector in DETECTORS}
    for folder in sequences:
        originals = [np.asarray(cv2.imread(str(folder / f"img{n}.jpg"), cv2.IMREAD_GRAYSCALE)) for n in (1, 2, 3)]
        pictures, to_reduced = zip(*(reduced(original, area) for original in originals), strict=True)
        homographies = [
            to_reduced[n - 1] @ np.loadtxt(folder / f"H1to{n}p") @ np.linalg.inv(to_reduced[0]) for n in (2, 3)
        ]
        for detector in DETECTORS:
            first, *others = extract(pictures, detector, count)[1]
            matches[detector].append(sum(map(correct_matches, [first, first], others, homographies)))
    return matches


def measure_speed() -> None:
    frames = footage_frames()
    contenders = [(detector, "") for detector in DETECTORS] + [("hessian", "avx2"), ("hessian", "portable")]
    rounds = [[extract(frames, detector, FEATURES, isa) for detector, isa in contenders] for _ in range(ROUNDS)]
    rows = []
    for (detector, isa), results in zip(contenders, zip(*rounds, strict=True), strict=True):
        name = f"{detector}, held to {isa}" if isa else detector
        milliseconds = statistics.median(seconds for seconds, _ in results) * 1000 / len(frames)
        count = statistics.mean(len(features.places) for features in results[0][1])
        rows.append([name, f"{milliseconds:.2f}", f"{count:.0f}"])
    print_table([f"Detector, one core, {KEYFRAME_AREA} pixels", "ms a frame", "Features a frame"], rows)


def measure_matches(size: str, area: int, count: int) -> None:
    sequences = sorted(path for path in data("oxford").iterdir() if path.is_dir())
    matches = oxford_matches(sequences, area, count)
    print_table(
        [f"Correct matches, {size}, {count} features", *(path.name for path in sequences), "All"],
        [[detector, *counts, sum(counts)] for detector, counts in matches.items()],
    )


def main() -> None:
    cv2.setNumThreads(1)
    measure_speed()
    measure_matches("keyframe size", KEYFRAME_AREA, FEATURES)
    measure_matches("full size", 0, FULL_SIZE_FEATURES)


if __name__ == "__main__":
    main()
