#!/usr/bin/env bats
# shellcheck disable=SC2154  # Bats sets stderr and stderr_lines.

load helpers
load training

@test "the k-means tools have help, a version and no need of FFmpeg" {
  for tool in micc-kmeans{,-init,-map,-reduce}; do
    [[ $($tool --help) == *"Example:"*"$tool "* ]]
    [[ $($tool --version) == "$tool "[0-9]* ]]
    [[ $(ldd "$(command -v "$tool")") != *@(libav|libvl)* ]]
  done
}

@test "splits, order, pipes and threads do not change a round" {
  map_each kmeans 0.vocab sums
  micc-kmeans-reduce x.sums y.sums z.sums >1.vocab
  run ! cmp -s 0.vocab 1.vocab
  cat {z,x,y}.features | micc-kmeans-init -k 20 -j 1 | cmp - 0.vocab
  cat {z,x,y}.features | MICC_ISA=portable micc-kmeans-map -c 0.vocab -j 5 | micc-kmeans-reduce | cmp - 1.vocab
  micc-kmeans-reduce --combine z.sums x.sums | micc-kmeans-reduce y.sums - | cmp - 1.vocab
}

@test "micc-kmeans-init refuses too many centroids" {
  fails_with 1 "x.features: only" micc-kmeans-init -k 5000 -o out x.features
  fails_with 2 "1 to 4096" micc-kmeans-init -k 5000 --structure halves -o out x.features
  fails_with 2 "required" micc-kmeans-init -o out x.features
  [[ ! -e out ]]
}

@test "micc-kmeans-reduce refuses missing, doubled and stale partials" {
  map_each kmeans 0.vocab sums
  micc-kmeans-reduce {x,y,z}.sums >1.vocab
  map_each kmeans 1.vocab next
  fails_with 1 "missing" micc-kmeans-reduce -o out x.sums y.sums
  fails_with 1 "y.sums: doubled" micc-kmeans-reduce -o out {x,y,z,y}.sums
  fails_with 1 "z.sums: stale" micc-kmeans-reduce -o out x.next y.next z.sums
  fails_with 1 "x.sums: stale" micc-kmeans-reduce -o out -c 1.vocab {x,y,z}.sums
  [[ ! -e out ]]
  micc-kmeans-reduce --other-data -o out x.sums y.sums
}

@test "micc-kmeans-map refuses damaged, wrong and mismatched input" {
  head -c -1 x.features >cut.features
  micc-keyframes x.y4m | micc-sift --detector hessian-affine >other.features
  fails_with 1 "cut.features: truncated" micc-kmeans-map -c 0.vocab -o out y.features cut.features
  fails_with 1 "other.features: made with detector" micc-kmeans-map -c 0.vocab -o out other.features
  fails_with 1 "y.features: " micc-kmeans-map -c y.features -o out x.features
  [[ ! -e out ]]
}

@test "micc-kmeans gives what the steps give, and reports each round" {
  map_each kmeans 0.vocab sums
  micc-kmeans-reduce {x,y,z}.sums >1.vocab
  map_each kmeans 1.vocab sums
  micc-kmeans-reduce {x,y,z}.sums >2.vocab
  run -0 --separate-stderr micc-kmeans -k 20 -n 2 -o out {x,y,z}.features
  cmp out 2.vocab
  [[ ${#stderr_lines[@]} == 2 && ${stderr_lines[1]} == "micc-kmeans: round 2: objective "[1-9]* ]]
  micc-kmeans -q -c 1.vocab -n 1 --splits 3 - <(cat y.features) z.features <x.features | cmp - 2.vocab
}

@test "micc-kmeans stops at the threshold" {
  run -0 --separate-stderr micc-kmeans -k 20 -n 100 --threshold 0.9 -o out x.features
  ((${#stderr_lines[@]} == 2))
}

@test "micc-kmeans takes any file name, wherever it is installed, and leaves nothing behind" {
  local odd=$'{} a@b \'"$(touch oops)\n\xff'
  mkdir "$odd" "$odd/tmp"
  cp "$(command -v micc-kmeans)"{,-map} "$(command -v micc-worker)" "$odd"
  cp x.features "./-$odd"
  cp y.features :::
  TMPDIR=$PWD/$odd/tmp "$odd/micc-kmeans" -q -k 20 -n 1 --splits 2 -o out -- "-$odd" ::: z.features
  map_each kmeans 0.vocab sums
  micc-kmeans-reduce {x,y,z}.sums | cmp - out
  [[ ! -e oops && -z $(ls -A "$odd/tmp") ]]
}

@test "micc-kmeans fails without output on bad input, bad usage or a failed task" {
  head -c -1 x.features >cut.features
  fails_with 1 "micc-kmeans: cut.features: truncated" micc-kmeans -k 20 -o out y.features cut.features
  fails_with 1 "standard input: truncated" micc-kmeans -k 20 -o out <cut.features
  fails_with 1 "absent: cannot open" micc-kmeans -k 20 -o out absent
  ff -f lavfi -i color=black:d=1 black.y4m
  micc-keyframes black.y4m | micc-sift >black.features
  fails_with 1 "black.features: no descriptors" micc-kmeans -c 0.vocab -o out black.features
  fails_with 2 "either -k" micc-kmeans -o out x.features
  fails_with 2 "either -k" micc-kmeans -k 20 -c 0.vocab -o out x.features
  cp "$(command -v micc-kmeans)" "$(command -v micc-worker)" .
  printf '#!/bin/sh\necho no good >&2\nexit 1\n' >micc-kmeans-map
  chmod +x micc-kmeans-map
  fails_with 1 "x.features failed with exit status 1: no good" ./micc-kmeans -k 20 -o out x.features
  [[ ! -e out ]]
}

@test "killing micc-kmeans ends its tasks" {
  cp "$(command -v micc-kmeans)" "$(command -v micc-worker)" .
  printf '#!/bin/sh\necho $$ >task\nexec sleep 20\n' >micc-kmeans-map
  chmod +x micc-kmeans-map
  ./micc-kmeans -k 20 -o out x.features 3>&- &
  timeout 10 sh -c 'until [ -s task ]; do sleep 0.05; done'
  kill -KILL $!
  timeout 10 sh -c "while grep -qs '^State:.[^Z]' /proc/$(<task)/status; do sleep 0.05; done"
  [[ ! -e out ]]
}

@test "--restarts keeps the run with the lowest objective" {
  for seed in 4 5 6; do
    micc-kmeans -q -k 20 -n 1 --seed $seed x.features >$seed.vocab
    echo "$(micc-dump $seed.vocab | jq '.objective // empty') $seed.vocab"
  done | sort -n >runs
  micc-kmeans -q -k 20 -n 1 --seed 4 --restarts 3 <x.features | cmp - "$(awk 'NR == 1 { print $2 }' runs)"
  fails_with 2 "--restarts needs -k" micc-kmeans -c 0.vocab --restarts 2 x.features
}
