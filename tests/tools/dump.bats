#!/usr/bin/env bats

load helpers

KINDS=(keyframes features vocab sums he ifi)

setup_file() {
  cd "$BATS_FILE_TMPDIR" || return
  ff -f lavfi -i "life=size=20x15:rate=1:ratio=0.4:seed=1,scale=120:90,format=gray" -t 2 'a "b".y4m'
  micc-keyframes 'a "b".y4m' >x.keyframes
  micc-sift --max-features 30 x.keyframes >x.features
  micc-kmeans-init -k 5 x.features >0.vocab
  micc-kmeans-map -c 0.vocab x.features >x.sums
  micc-he-map -c 0.vocab x.features >x.he
  micc-he-reduce x.he >x.vocab
  micc-ifi --keep-still -c x.vocab x.features >x.ifi
}

setup() {
  cd "$BATS_TEST_TMPDIR" || return
  cp "$BATS_FILE_TMPDIR"/* .
}

# Usage: holds FILE CONDITION; in the jq CONDITION, of("x") is the array of the dump's x records.
holds() {
  micc-dump "$1" | jq -es "def of(\$kind): map(select(.record == \$kind)); $2"
}

@test "keyframes have their times and the video's own pixels" {
  holds x.keyframes 'map(.record) == ["header", "frame", "frame", "video"] and .[0].interval == 1 and
    (of("frame") | map([.time, .width, .height])) == [[0, 120, 90], [1, 120, 90]] and
    .[3].path == "a \"b\".y4m" and .[3].facts.duration == 2'
  diff <(micc-dump x.keyframes | jq '.pixels[]?') <(ff -i 'a "b".y4m' -f rawvideo - | od -An -v -tu1 -w1 | tr -d ' ')
}

@test "features have keypoints inside the picture and unit descriptors" {
  holds x.features '.[0].detector == "hessian" and (of("frame") | length == 2 and all(
    (.keypoints | length == 30 and all(length == 6 and .[0] > 0 and .[0] < 120)) and
    (.descriptors | length == 30 and all(length == 128 and (map(. * .) | add | sqrt - 512 | fabs) < 5)) and
    (.thumbnail | .width * .height == (.pixels | length))))'
}

@test "the first centroids are descriptors, and the sums add up to the descriptors" {
  cat x.features 0.vocab x.sums >mixed
  # shellcheck disable=SC2016  # jq's variable
  holds mixed '[of("frame")[].descriptors[]] as $all | (of("centroid") | length == 5 and map(.values) - $all == [])
    and (of("sum") | map(.count) | add) == 60 and ([of("sum")[].values[]] | add) == ($all | flatten | add)'
}

@test "a Hamming embedding has samples, and then medians" {
  holds x.he 'of("sample") | length == 60 and all(.projections | length == 64)'
  holds x.vocab 'of("centroid") | length == 5 and all(.medians | length == 64)'
}

@test "an index has its videos, and a posting in order for each feature" {
  micc-ifi-merge x.ifi x.ifi >two.ifi
  holds two.ifi '(of("video") | map([.first_keyframe, .keyframe_times])) == [[0, [0, 1]], [2, [0, 1]]] and
    (of("posting") | map([.word, .keyframe]) | . == sort and (group_by(.[1]) | map(length)) == [30, 30, 30, 30]) and
    (of("posting") | all(.word < 10 and (.signature | test("^[0-9a-f]{16}$"))))'
  cat x.features x.vocab x.ifi >mixed
  holds mixed '([of("frame")[].keypoints[] | (.[0] + 0.5) / 120 * 128 | floor] | sort) ==
    (of("posting") | map(.x * 128 | floor) | sort) and (of("header") | .[1].vocabulary == .[2].vocabulary)'
}

@test "a summary covers streams of every kind on a pipe" {
  cat "${KINDS[@]/#/x.}" | micc-dump --summary >summary.tsv
  [ "$(awk -F'\t' '$3 == "kind" { print $4 }' summary.tsv | xargs)" = "keyframes features vocabulary sums embedding index" ]
  grep -Fx $'standard input\t2\tfeatures\t60' summary.tsv
  grep -Fx $'standard input\t6\tpostings\t60' summary.tsv
}

@test "damage to any kind is an error and leaves no output" {
  for file in "${KINDS[@]/#/x.}"; do
    size=$(stat -c %s "$file")
    for at in 20 $((size / 2)) $((size - 1)); do
      head -c $at "$file" >short
      fails_with 1 "short: truncated" micc-dump -o out short
      { cat short && head -c $((at + 1)) "$file" | tail -c 1 | tr '\0-\377' '\1-\377\0' && tail -c +$((at + 2)) "$file"; } >changed
      fails_with 1 "changed: corrupt" micc-dump --summary -o out x.ifi changed
    done
  done
  fails_with 1 "not a MICC file" micc-dump -o out 'a "b".y4m'
  [ ! -e out ]
}
