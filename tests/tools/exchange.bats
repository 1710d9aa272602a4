#!/usr/bin/env bats
# micc-import, micc-dump's exports, SURF and micc-bow, checked with the programs that they are for.

load helpers

setup_file() {
  cd "$BATS_FILE_TMPDIR" || return
  mkdir "it's" b
  ff -f lavfi -i "life=size=40x30:rate=1:ratio=0.4:seed=1,scale=240:180,format=gray" -t 2 "it's/=a,1.y4m"
  ff -f lavfi -i "life=size=40x30:rate=1:ratio=0.4:seed=2,scale=240:180,format=gray" -t 1 b/b.y4m
  micc-keyframes "it's" b >x.keyframes
  micc-sift --detector hessian-affine --max-features 50 x.keyframes >x.features
  micc-kmeans-init -k 8 x.features >x.vocab
}

setup() {
  cd "$BATS_TEST_TMPDIR" || return
  cp -r "$BATS_FILE_TMPDIR"/* .
}

# Runs stdin with the Python that Debian's packages are for. dump(FILE, FIELD) stacks a field of the JSON lines.
py() {
  OMP_NUM_THREADS=1 /usr/bin/python3 -c '
import json, subprocess, sys, numpy as np
def run(*words): return subprocess.check_output(words)
def dump(file, field):
    return np.vstack([line[field] for line in map(json.loads, run("micc-dump", file).splitlines()) if field in line])
exec(sys.stdin.read())'
}

@test "NumPy and faiss read every export, and each imports as the same descriptors" {
  for format in bvecs fvecs npy oxford; do
    micc-dump --format $format -o x.$format x.features
    micc-import x.$format | micc-dump --format bvecs | cmp - x.bvecs
    micc-dump --format $format x.vocab | micc-import --from $format --centroids --like x.features |
      micc-dump --format bvecs | cmp - <(micc-dump --format bvecs x.vocab)
  done
  micc-dump --format npy -o x.npy x.features
  micc-import x.oxford | micc-dump --format oxford >again.oxford
  py <<'END'
from faiss.contrib import vecs_io
wanted, places = dump("x.features", "descriptors"), dump("x.features", "keypoints")
oxford = np.loadtxt("x.oxford", skiprows=2)
assert wanted.shape == (150, 128) and open("x.oxford").read().startswith("128\n150\n")
for found in np.load("x.npy"), vecs_io.fvecs_read("x.fvecs"), vecs_io.bvecs_mmap("x.bvecs"), oxford[:, 5:]:
    assert np.array_equal(found, wanted)
axes = places[:, 2:].reshape(-1, 2, 2)
ellipses = np.linalg.inv(axes @ axes.transpose(0, 2, 1)).reshape(-1, 4)[:, [0, 1, 3]]
assert np.allclose(oxford[:, :5], np.hstack([places[:, :2], ellipses]), atol=1e-6)
assert np.allclose(oxford, np.loadtxt("again.oxford", skiprows=2), atol=1e-6)
END
}

@test "faiss finds the same words with our centroids, and we with its own" {
  micc-dump --format npy x.features >x.npy
  micc-dump --format npy x.vocab >ours.npy
  py <<'END'
import faiss
rows = np.load("x.npy")
theirs = faiss.Kmeans(128, 3, niter=3)
theirs.train(rows)
np.save("theirs.npy", theirs.centroids)
run("micc-import", "--centroids", "--like", "x.features", "-o", "theirs.vocab", "theirs.npy")
for vocabulary, centroids in ("x.vocab", np.load("ours.npy")), ("theirs.vocab", theirs.centroids.round()):
    words = faiss.knn(rows, centroids, 1)[1].reshape(3, 50)
    table = run("micc-bow", "-c", vocabulary, "--format", "csv", "x.features").decode().splitlines()[1:]
    counts = [[int(cell) for cell in line.split(",")[-len(centroids):]] for line in table]
    assert counts == [list(np.bincount(frame, minlength=len(centroids))) for frame in words]
END
}

@test "floats of any type, order and dimension come back within half a recorded step" {
  py <<'END'
rows = np.random.default_rng(1).normal(size=(40, 7)) * 50
for array in (rows, rows.astype(">f4"), np.asfortranarray(rows), rows.astype("f2"), rows.astype("i8"),
              np.tile(rows[:, :1], (900, 1))):
    np.save("in.npy", array)
    run("micc-import", "-o", "in.features", "in.npy")
    run("micc-dump", "--format", "npy", "-o", "out.npy", "in.features")
    step = (float(array.max()) - float(array.min())) / 255
    assert dump("in.features", "step") == step
    assert np.abs(np.load("out.npy") - array).max() <= step * 0.501
np.save("in.npy", rows)
np.save("wider.npy", rows * 2)
END
  micc-import <in.npy >in.features
  micc-kmeans -q -k 3 -n 1 in.features >in.vocab
  fails_with 1 "wider.npy: row 1 holds -130.316, outside the range" micc-import --low -100 --high 100 -o out wider.npy
  fails_with 1 "outside the range" micc-import --like in.vocab -o out wider.npy
  fails_with 0 "values clipped" micc-import --like in.vocab --clip -o clipped.features wider.npy
  micc-bow -c in.vocab clipped.features
  micc-import wider.npy >wider.features
  fails_with 1 "wider.features: made with the range of values" micc-bow -c in.vocab -o out wider.features
  [ ! -e out ]
}

@test "malformed vectors are refused" {
  for format in fvecs bvecs npy oxford; do
    micc-dump --format $format x.features | head -c -40 >short.$format
    fails_with 1 "short.$format: truncated" micc-import -o out short.$format
  done
  printf '\1\0\0\0a\2\0\0\0b' >ragged.bvecs
  fails_with 1 "row 2 has another length" micc-import -o out ragged.bvecs
  printf '\1\0\0\0\0\0\300\177' >nan.fvecs
  fails_with 1 "row 1 holds a value that is not a finite float" micc-import -o out nan.fvecs
  fails_with 1 "claims -1 dimensions" micc-import --from fvecs -o out <(printf '\377\377\377\377')
  fails_with 1 "line 3 holds something other" micc-import -o out <<<$'2\n1\n1 1 1 0 1 5 x'
  fails_with 1 "row 1 does not start with an ellipse" micc-import -o out <<<$'2\n1\n1 1 1 2 1 5 5'
  fails_with 1 "regions without descriptors" micc-import -o out <<<$'1.0\n1\n1 1 1 0 1'
  fails_with 1 "has 3 dimensions, but 2" micc-import -o out <(echo 2 0) <(echo 3 1 1 1 1 0 1 5 5 5)
  fails_with 1 "--from gives the format" micc-import -o out b/b.y4m
  fails_with 1 "expected features or vocabulary, found keyframes" micc-dump --format npy -o out x.keyframes
  [ ! -e out ]
}

@test "a file for each keyframe: Oxford text that can be indexed, and pictures" {
  micc-dump --format oxford --each -o regions x.features
  [ "$(tail -n 1 regions/keyframes.tsv)" = $'000002.txt\tb/b.y4m\t0.000' ]
  micc-import --like x.features --width 240 --height 180 regions/*.txt | micc-he-map -c x.vocab |
    micc-he-reduce >final.vocab
  # Each keyframe has 50 features, and one of them as a negative too.
  micc-import --like x.features regions/*.txt | micc-ifi -c final.vocab | micc-dump -s | grep -P 'postings\t153$'

  micc-dump --format png -o plain/ x.keyframes
  cmp <(ff -i plain/000002.png -f rawvideo -) <(ff -i b/b.y4m -f rawvideo -)
  micc-dump --format png --draw x.features -o drawn x.keyframes
  ff -i drawn/000002.png -f rawvideo drawn.rgb
  py <<'END'
picture = np.fromfile("drawn.rgb", np.uint8).reshape(180, 240, 3)
drawn = picture[..., 0] != picture[..., 2]
x, y = dump("x.features", "keypoints")[100:, :2].round().astype(int).T
assert drawn[y, x].all() and drawn.mean() < 0.3
END
  fails_with 1 "not an empty folder" micc-dump --format png -o b x.keyframes
  micc-keyframes b | micc-sift >other.features
  fails_with 1 "not made from these keyframes" micc-dump --format png --draw other.features -o out x.keyframes
  [ -z "$(find . -name 'out*')" ]
}

@test "SURF descriptors are unit vectors that survive a quarter turn, and Python reads them with proto/" {
  ff -i b/b.y4m -vf transpose=clock turned.y4m
  ff -i b/b.y4m -vf scale=33:40 small.y4m
  micc-keyframes small.y4m | micc-sift --detector surf | micc-bow -c <(micc-sift --detector surf x.keyframes | micc-kmeans-init -k 2)
  for name in b/b turned; do micc-keyframes $name.y4m | micc-sift --detector surf >$name.features; done
  cat b/b.features turned.features >both.features
  protoc -I "$ROOT" --python_out=. "$ROOT"/proto/*.proto
  PYTHONPATH=. /usr/bin/python3 "$ROOT/scripts/examples/read_features.py" both.features >read.tsv
  py <<'END'
import io
a, b = (np.load(io.BytesIO(run("micc-dump", "--format", "npy", name))) for name in ("b/b.features", "turned.features"))
assert a.shape[1] == 64 and len(a) > 30 and a.min() < 0 and np.allclose(np.linalg.norm(a, axis=1), 1, atol=0.02)
nearest = (a @ b.T).argmax(axis=1)
x, y = dump("b/b.features", "keypoints")[:, :2].T
moved = dump("turned.features", "keypoints")[nearest, :2] - np.c_[179 - y, x]
assert np.mean(np.hypot(*moved.T) < 3) > 0.5
assert np.allclose(np.loadtxt("read.tsv", usecols=(2, 3)), [[len(a), a.mean()], [len(b), b.mean()]], atol=1e-4)
END
  fails_with 1 "made with detector surf" micc-ifi -o out both.features
  fails_with 2 "descriptor of its own" micc-sift --detector surf --descriptor sift x.keyframes
  ldd "$(command -v micc-sift)" >libraries
  run ! grep -E 'dlib|blas' libraries
}

@test "the three formats of histograms agree, and keep names as text" {
  for format in libsvm csv arff; do
    micc-bow -c x.vocab --per video --norm root --class b --class "it's" --format $format x.features >x.$format
  done
  micc-bow -c x.vocab --per video x.features >counts.libsvm
  py <<'END'
import arff, csv
def libsvm(name):
    lines = [line.split() for line in open(name)]
    pairs = [dict(cell.split(":") for cell in line[1:]) for line in lines]
    return [line[0] for line in lines], np.array([[float(row.get(str(i + 1), 0)) for i in range(8)] for row in pairs])
labels, roots = libsvm("x.libsvm")
unlabelled, counts = libsvm("counts.libsvm")
assert (labels, unlabelled) == (["2", "1"], ["0", "0"]) and np.allclose(roots**2 * [[100], [50]], counts)
for rows in arff.load(open("x.arff"))["data"], list(csv.reader(open("x.csv")))[1:]:
    assert [(row[0], row[-1]) for row in rows] == [("it's/=a,1.y4m", "it's"), ("b/b.y4m", "b")]
    assert np.array_equal(np.array([row[1:-1] for row in rows], float), roots)
END
  fails_with 1 "b/b.y4m: is in no folder that --class names" micc-bow -c x.vocab --class "it's" -o out x.features
  fails_with 1 "made with detector hessian-affine" micc-bow -o out x.features
  [ ! -e out ]
}

@test "the example Makefile learns two concepts" {
  mkdir -p "my concepts"/{cells,blobs}
  local life=life=size=40x30:ratio=0.3:seed=3
  ff -f lavfi -i "$life,scale=200:150:flags=neighbor" -frames 8 "my concepts/cells/a %d.png"
  ff -f lavfi -i "$life,scale=200:150,gblur=4,normalize" -frames 8 "my concepts/blobs/a %d.png"
  local make=(env MAKEFLAGS= make --no-print-directory -f "$ROOT/scripts/examples/concepts.mk" CONCEPTS="my concepts" WORDS=20 RESTARTS=1)
  run -0 "${make[@]}" -j 2
  [ "${lines[-1]}" = "Accuracy = 100% (4/4)" ]
  run -0 "${make[@]}" COST=5
  [[ $output == *liblinear-train* && $output != *micc-* ]]
}
