#!/usr/bin/env bats
# Videos that are on nodes, and micc-dups on nodes, beside the same on this machine.
# shellcheck disable=SC2154  # Bats sets status, output and stderr.

load helpers
load library
load nodes

setup_file() {
  mkdir -p "$CLIPS"/{left,right}
  cd "$CLIPS" || return
  make_clip 1 6 left/film.mp4 -crf 12
  make_clip 2 4 left/twin.mp4
  make_clip 3 4 right/alone.mp4
  cp left/twin.mp4 right/twin.mp4
  cp left/twin.mp4 right/subtitled.mp4
  echo words >right/subtitled.srt
  ff -i left/film.mp4 -c copy right/remux.mkv -ss 2 -t 3 -preset ultrafast right/cut.mp4
  ff -i right/alone.mp4 -frames:v 1 left/photo.png -frames:v 1 -q:v 4 right/photo.jpg
  micc-dups -l library --media video,image left right >groups
  (($(grep -c 'all of it is in the kept file\|same bytes as\|it has a sidecar' groups) >= 2))
}

setup() {
  cd "$BATS_TEST_TMPDIR" || return
  make_nodes a b
  export MICC_NODES=$PWD/nodes
}

# The numbers of groups follow the order of indexing.
in_order() { sed 's/\t[ab]:\//\t\//g' "$@" | cut -f 2- | sort; }

@test "nodes give the groups of one machine, wherever the videos and the segments are" {
  micc-dups -l staged --nodes nodes --storage staged --media video,image "$CLIPS"/{left,right} >staged.tsv
  diff <(in_order staged.tsv) <(in_order "$CLIPS/groups")
  rm -r hosts/[ab]/store
  micc-dups --scatter --replicas 1 --media video,image "a:$CLIPS/left" "b:$CLIPS/right" >hosted.tsv
  diff <(in_order hosted.tsv) <(in_order "$CLIPS/groups")
  is_empty lib/segments hosts/[ab]/store/files
  micc-report -o page.html hosted.tsv
  fails_with 3 'it is on a node' micc-tidy --to spares <hosted.tsv
  micc-dups --redundant --protect "b:$CLIPS/right" >spares.txt
  run -1 grep right/ spares.txt
  run -0 micc-query --format jsonl "b:$CLIPS/right/cut.mp4"
  [[ $output == *"\"a:$CLIPS/left/film.mp4\""* && $output != *"\"reference\":\"b:$CLIPS/right/cut.mp4"* ]]
}

@test "micc-dups goes on after a kill" {
  micc-index --scatter "a:$CLIPS/left/film.mp4" "b:$CLIPS/right/remux.mkv"
  # Once the comparisons are committed, the next login never ends.
  cp lib/catalogue before
  cp hosts/login login
  sed -i "1i cmp -s $PWD/lib/catalogue $PWD/before || { touch $PWD/stuck; exec sleep 60; }" hosts/login
  micc-dups >/dev/null 3>&- &
  eventually test -e stuck
  kill -KILL $!
  cp login hosts/login
  same_text "$(python3 -c 'import sqlite3; print(*sqlite3.connect("file:lib/catalogue?immutable=1", uri=True).execute(
    "SELECT (SELECT count(*) FROM compared), (SELECT count(*) FROM proofs)"))')" '(2, 0)'
  run -0 micc-dups --redundant
  ((${#lines[@]} == 1))
}

@test "a file that two nodes and the driver all see is never redundant to itself" {
  add_clips shared left/twin
  run -0 micc-dups --format jsonl {a:,b:,}"$PWD/shared"
  same_text "$(jq -r .keep <<<"$output" | xargs)" 'yes yes yes'
  [[ $output == *'it may be the same file'* ]]
  cp shared/twin.mp4 shared/copy.mp4
  run -0 micc-dups --redundant {a:,b:}"$PWD/shared"
  [[ $output != *twin.mp4* ]]
}

@test "a node walks its own folders, follows a renamed file, and its files are offline while it is away" {
  add_clips there left/twin right/alone
  mkdir empty
  fails_with 0 "b:$PWD/empty: the folder is empty" micc-index "a:$PWD/there" "b:$PWD/empty"
  mv there/twin.mp4 there/moved.mp4
  quietly micc-index "a:$PWD/there"
  same_text "$(micc-library list | cut -f 1,2 | xargs)" "path status a:$PWD/there/alone.mp4 indexed a:$PWD/there/moved.mp4 indexed"
  touch hosts/a/down
  fails_with 3 "a:$PWD/there: a: no route to a" micc-index "a:$PWD/there"
  same_text "$(micc-library list "a:$PWD/there/" | cut -f 2 | xargs)" 'status offline offline'
}
