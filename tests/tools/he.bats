#!/usr/bin/env bats

load helpers
load training

@test "the Hamming-embedding tools have help, a version and no need of FFmpeg" {
  for tool in micc-he-{map,reduce}; do
    [[ $($tool --help) == *"Example:"*"$tool "* ]]
    [[ $($tool --version) == "$tool "[0-9]* ]]
    [[ $(ldd "$(command -v "$tool")") != *@(libav|libvl)* ]]
  done
}

@test "splits, order, pipes, threads and micc-kmeans --he all give the same embedding" {
  for structure in flat halves; do
    micc-kmeans-init -k 20 --structure $structure {x,y,z}.features >start.vocab
    map_each he start.vocab he
    micc-he-reduce x.he y.he z.he >final.vocab
    run ! cmp -s start.vocab final.vocab
    cat {z,x,y}.features | micc-he-map -c start.vocab -j 5 | micc-he-reduce -j 1 | cmp - final.vocab
    micc-he-reduce --combine z.he x.he | micc-he-reduce y.he - | cmp - final.vocab
    micc-kmeans -k 20 --structure $structure -n 0 --he --splits 2 {x,y,z}.features | cmp - final.vocab
  done
}

@test "micc-he-reduce refuses missing, doubled, stale, damaged and wrong partials" {
  map_each he 0.vocab he
  map_each kmeans 0.vocab sums
  micc-kmeans-reduce {x,y,z}.sums >1.vocab
  map_each he 1.vocab next
  head -c 5000 z.he >cut.he
  fails_with 1 "missing" micc-he-reduce -o out x.he y.he
  fails_with 1 "y.he: doubled" micc-he-reduce -o out {x,y,z,y}.he
  fails_with 1 "z.he: stale" micc-he-reduce -o out x.next y.next z.he
  fails_with 1 "cut.he: truncated" micc-he-reduce -o out x.he y.he cut.he
  fails_with 1 "z.sums: " micc-he-reduce -o out x.he y.he z.sums
  [[ ! -e out ]]
  micc-he-reduce --other-data -o out x.he y.he
}
