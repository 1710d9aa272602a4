"""The CUDA back end beside flash-kmeans and PyTorch, on one GPU. Usage: gpu_race.py FEATURES

FEATURES, from micc-sift, gives real descriptors; noisy copies of them make up the large sets.
Needs PyTorch, flash-kmeans, the programs in build/gpu, and 30 GB under $TMPDIR and as much memory.
"""

import filecmp
import shutil
import sys
import tempfile
from collections.abc import Callable, Iterable
from functools import partial
from pathlib import Path
from typing import Any

import torch
from common import BUILD, print_table, race, run
from flash_kmeans import assign_euclid_triton, triton_centroid_update_sorted_euclid

GPU = BUILD / "gpu"
DIMENSION = 128
WORDS = (20_000, 200_000, 400_000)
DESCRIPTORS = 1 << 24  # 42 for each of 400k words, which is about the fewest that k-means can use
PART = 1 << 20  # the block in which flash-kmeans takes large inputs
COPIES = 8  # of those descriptors, in the large file
MAP_WORDS = 200_000
ROUGH_ROUNDS = 2  # the first rounds of k-means search fewer cells, and would flatter approximate search
NOISE = 6  # the greatest change to a byte

# Beside its own choice for the card: the leading tile shapes of flash-kmeans's tuning grid.
FLASH_CONFIGS = [None] + [
    {"BLOCK_N": 128, "BLOCK_K": columns, "num_warps": warps, "num_stages": stages}
    for columns, warps, stages in ((128, 4, 2), (128, 8, 4), (64, 4, 2), (64, 8, 4))
]
# Distances at a time: from what fits the L2 cache to what hides the cost of launches best.
TORCH_PAIRS = (1 << 24, 1 << 28, 1 << 31)

Tensor = Any
Assign = Callable[[Tensor], Tensor]


def noisy_copies(real: Tensor) -> Tensor:
    rows = real[torch.randint(len(real), (DESCRIPTORS,), device="cuda")].short()
    return (rows + torch.randint_like(rows, -NOISE, NOISE + 1)).clamp(0, 255).byte()


def gpu_seconds(action: Callable[[], object]) -> float:
    torch.cuda.synchronize()
    return race(lambda: (action(), torch.cuda.synchronize()), rounds=1)[0]


def fastest(choices: Iterable[Assign], sample: Tensor) -> Assign:
    def warm_seconds(assign: Assign) -> float:
        assign(sample)
        return gpu_seconds(partial(assign, sample))

    return min(choices, key=warm_seconds)


def iteration_seconds(assign: Assign, update: Callable[[Tensor], object], rows: Tensor, words: int) -> float:
    update(torch.randint(words, (len(rows),), device="cuda", dtype=assign(rows[:PART]).dtype))
    return gpu_seconds(lambda: update(torch.cat([assign(part) for part in rows.split(PART)])))


def flash_seconds(rows: Tensor, words: int) -> float:
    centroids = rows[None, :words].clone()
    norms = centroids.float().square().sum(-1)
    # Spares it the descriptors' own norms: any value that keeps distances positive gives the same labels.
    lengths = torch.full((1, PART), 4.0, device="cuda", dtype=rows.dtype)

    def assign(config: dict[str, int] | None, part: Tensor) -> Tensor:
        return assign_euclid_triton.euclid_assign_triton(part[None], centroids, lengths, c_sq=norms, config=config)[0]

    def update(labels: Tensor) -> Tensor:
        return triton_centroid_update_sorted_euclid(rows[None], labels[None], centroids)

    best = fastest((partial(assign, config) for config in FLASH_CONFIGS), rows[:PART])
    return iteration_seconds(best, update, rows, words)


def torch_seconds(rows: Tensor, words: int) -> float:
    centroids = rows[:words].clone()
    norms, scaled = centroids.square().sum(-1), -2 * centroids

    def assign(pairs: int, part: Tensor) -> Tensor:
        step = max(64, pairs // words // 64 * 64)
        return torch.cat([torch.addmm(norms, some, scaled.T).argmin(1) for some in part.split(step)])

    def update(labels: Tensor) -> Tensor:
        sums = torch.zeros((words, DIMENSION), device="cuda").index_add_(0, labels, rows.float())
        return (sums / torch.bincount(labels, minlength=words).clamp(min=1)[:, None]).half()

    best = fastest((partial(assign, pairs) for pairs in TORCH_PAIRS), rows[: PART // 8])
    return iteration_seconds(best, update, rows, words)


def race_iterations(descriptors: Tensor, raw: Path) -> None:
    """The peers' data is already on the GPU, as fp16. Ours starts and ends in host memory."""
    rows = descriptors.half() / 512
    assignments, iterations = [], []
    for words in WORDS:
        exact, ours, approximate = map(float, run(GPU / "gpu_job", "time", raw, words).split())
        flash, plain = flash_seconds(rows, words), torch_seconds(rows, words)
        seconds = [f"{value:.3f}" for value in (ours, flash, plain)]
        iterations.append([words, *seconds, f"{min(flash, plain) / ours:.1f}x"])
        rates = (DESCRIPTORS * words / exact, DESCRIPTORS / exact, DESCRIPTORS / approximate)
        assignments.append([words, *(f"{rate:.2e}" for rate in rates)])
    print_table(["Words", "Pairs/s", "Descriptors/s", "Descriptors/s, approximate"], assignments)
    print_table(["Words", "k-means iteration, s", "flash-kmeans, s", "PyTorch, s", "Gain"], iterations)


def kmeans_map(device: str, vocabulary: Path, features: Path, *options: str) -> Path:
    sums = features.with_suffix(f".{device}.sums")
    run(GPU / "micc-kmeans-map", "--device", device, "-c", vocabulary, *options, "-o", sums, features)
    return sums


def race_processes(descriptors: Tensor, raw: Path, kernel_rate: float) -> None:
    small, one, large, vocabulary = (raw.with_name(name) for name in ("small", "one", "large", "vocabulary"))
    run(GPU / "gpu_job", "wrap", raw, one)
    with large.open("wb") as output:
        for _ in range(COPIES):
            with one.open("rb") as source:
                shutil.copyfileobj(source, output, 1 << 24)
    descriptors[: 2 * MAP_WORDS].cpu().numpy().tofile(raw)
    run(GPU / "gpu_job", "wrap", raw, small)
    run(GPU / "micc-kmeans-init", "-k", MAP_WORDS, "-o", vocabulary, small)
    for _ in range(ROUGH_ROUNDS):
        run(GPU / "micc-kmeans-reduce", "-o", vocabulary, kmeans_map("cuda", vocabulary, small))

    table = []
    for options in (["--exact"], []):
        on_cpu, on_gpu = (kmeans_map(device, vocabulary, small, *options) for device in ("cpu", "cuda"))
        if not filecmp.cmp(on_cpu, on_gpu, shallow=False):
            sys.exit(f"micc-kmeans-map {options} writes other bytes on the GPU than on the CPU")
        (seconds,) = race(partial(kmeans_map, "cuda", vocabulary, large, *options))
        rate = COPIES * DESCRIPTORS / seconds
        share = f"{rate * MAP_WORDS / kernel_rate:.2f}" if options else ""
        table.append(["exact" if options else "approximate", f"{seconds:.2f}", f"{rate:.2e}", share])
    print(f"\nmicc-kmeans-map, {MAP_WORDS} words, {large.stat().st_size / 1e9:.1f} GB; same bytes as on the CPU")
    print_table(["Search", "Whole process, s", "Descriptors/s", "Share of the kernel's rate"], table)


def main() -> None:
    if len(sys.argv) != 2 or not sys.argv[1]:
        sys.exit(__doc__)
    torch.manual_seed(1)
    speeds = run(GPU / "gpu-check", "--speed")
    print(speeds, end="", flush=True)
    row = next(line for line in speeds.splitlines() if line.startswith(f"| {DIMENSION} | {MAP_WORDS} |"))
    with tempfile.TemporaryDirectory() as folder:
        raw = Path(folder) / "raw"
        run(GPU / "gpu_job", "unwrap", sys.argv[1], raw)
        real = torch.frombuffer(bytearray(raw.read_bytes()), dtype=torch.uint8).view(-1, DIMENSION).cuda()
        descriptors = noisy_copies(real)
        descriptors.cpu().numpy().tofile(raw)
        print(f"\n{DESCRIPTORS} noisy copies of {len(real)} real descriptors")
        race_iterations(descriptors, raw)
        race_processes(descriptors, raw, kernel_rate=float(row.split("|")[3]))


if __name__ == "__main__":
    main()
