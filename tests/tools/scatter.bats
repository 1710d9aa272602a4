#!/usr/bin/env bats
# Libraries whose segments live on nodes, beside the same on this machine.
# shellcheck disable=SC2154  # Bats sets status, output and stderr.

load helpers
load library
load nodes

setup_file() {
  local seed
  mkdir -p "$CLIPS"/{videos,queries}
  cd "$CLIPS" || return
  for seed in 1 2 3 4 5 6; do make_clip $seed 5 videos/$seed.mp4; done
  ff -i videos/6.mp4 -f lavfi -i "$(tune 1)" -shortest -c:v copy tuned.mp4 && mv tuned.mp4 videos/6.mp4
  for seed in 1 4 6; do ff -i videos/$seed.mp4 -ss 1 -vf scale=200:150 -preset ultrafast queries/$seed.mkv; done
  ff -i videos/6.mp4 -vn queries/tune.mp3
  micc-index -l library videos
  micc-query -l library --by any --top 3 --min-score 0.01 "$CLIPS"/{queries,videos/2.mp4} >matches
  (($(grep -c excerpt matches) >= 3))
}

setup() {
  cd "$BATS_TEST_TMPDIR" || return
  make_nodes a b c
  cp -r "$CLIPS/library" lib
  export MICC_NODES=$PWD/nodes MICC_LIBRARY=$PWD/lib
}

# shellcheck disable=SC2120  # `run` passes it arguments.
search() { micc-query --by any --top 3 --min-score 0.01 "$@" "$CLIPS"/{queries,videos/2.mp4}; }
same_matches() { search | diff - "$CLIPS/matches"; }
copies_on() { find "hosts/$1/store/segments" -type f 2>/dev/null || true; }
count_copies() { for name in a b c; do copies_on $name | wc -l; done | xargs; }

@test "a library moves onto the nodes and back, and answers as before" {
  micc-library list >listing
  quietly micc-library scatter --replicas 1
  is_empty lib/segments
  same_text "$(count_copies)" '1 1 1'
  same_matches
  micc-library list | diff - listing
  micc-library export | micc-library merge -l merged -
  same_text "$(micc-library list -l merged | wc -l)" 7
  MICC_NODES='' HOME=$PWD fails_with 2 'name their list with --nodes' search
  quietly micc-library gather
  same_text "$(count_copies)" '0 0 0'
  cmp lib/segments/* "$CLIPS"/library/segments/*
}

@test "a lost node changes no answer while a replica lives, and then the error names what is missing" {
  micc-library scatter
  touch hosts/a/down
  same_matches 2>errors
  grep 'a: no route to a' errors
  touch hosts/b/down
  fails_with 1 '.ifi: no live replica (a: no route to a; b: no route to b)' search -o out
  [[ ! -e out ]]
  # Nothing is given up while its nodes may come back.
  fails_with 1 'bring the node back' micc-library check --repair
  rm hosts/[ab]/down
  same_matches
}

@test "check names the replicas that are missing or damaged, and --repair restores them" {
  micc-library scatter
  quietly micc-library check
  rm "$(copies_on a | head -n 1)"
  same_matches
  fails_with 1 'the replica on a: it is missing' micc-library check
  micc-library check --repair
  printf x | dd of="$(copies_on b | head -n 1)" bs=1 seek=999 conv=notrunc status=none
  fails_with 1 'the replica on b: it is damaged' micc-library check
  micc-library check --repair
  sed -i '/ c$/d' nodes
  fails_with 1 'the replica on c: it is not listed' micc-library check
  micc-library check --repair
  quietly micc-library check
  [[ $(count_copies) == '3 3 '* ]]
  same_matches
}

@test "indexing with --scatter keeps the number of replicas, also while a node is away" {
  micc-library scatter --replicas 1
  touch hosts/c/down
  micc-index --scatter "$CLIPS/videos"
  same_text "$(count_copies)" '1 1 1'
}

@test "a segment with no sound copy is dropped, and indexed again" {
  micc-library scatter --replicas 1
  rm "$(copies_on b)"
  fails_with 1 'no live replica (b: it has no copy)' search
  fails_with 0 'repaired' micc-library check --repair
  [[ $output == *videos/*.mp4* ]]
  micc-index "$CLIPS/videos"
  is_empty lib/segments
  same_matches
}

@test "segments are written and merged on the nodes, and a copy of the library removes none of them" {
  export MICC_LIBRARY=$PWD/new
  make_nodes a b
  micc-index --scatter "$CLIPS"/videos/[123].mp4
  micc-index "$CLIPS/videos"
  is_empty new/segments
  same_text "$(count_copies)" '1 1 0'
  cp -al new copy
  micc-library forget -l copy "$CLIPS/videos/4.mp4"
  run -0 search -l copy
  [[ $output != *videos/4.mp4* ]]
  micc-library compact -l copy
  same_text "$(count_copies)" '2 2 0'
  same_matches
  micc-library forget /
  micc-library compact
  same_text "$(count_copies)" '1 1 0'
}

@test "nodes that cannot reach each other leave that work to the driver" {
  # shellcheck disable=SC2016
  sed -i '1i [ -z "$NODE" ] || { echo "$NODE has no key" >&2; exit 255; }' hosts/login
  micc-library scatter
  same_text "$(count_copies)" '2 2 2'
  same_matches 2>errors
  grep 'cannot reach another node.*has no key.*this machine does that work' errors
}
