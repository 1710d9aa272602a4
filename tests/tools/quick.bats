#!/usr/bin/env bats
# --quick: a first pass, and the run that fills it in.

load helpers
load library
load nodes

setup_file() {
  mkdir "$CLIPS"
  local name seed=0
  for name in a b c; do make_clip $((++seed)) 30 "$CLIPS/$name.mp4" -g 4 -crf 15; done
  ff -i "$CLIPS/a.mp4" -crf 30 -g 4 -preset ultrafast "$CLIPS/recode.mp4"
}

# Usage: sketches PATH...; all the names that have had only a quick pass.
sketches() {
  local rows
  rows=$(micc-library list | awk -F '\t' '$8 == "only a quick pass" { print $1 }')
  same_text "${rows//"$PWD/"/}" "$@"
}

@test "a quick library answers queries, and a later run fills all of it in" {
  add_clips v a b
  add_clips w c
  quietly micc-index --quick v w
  sketches v/a.mp4 v/b.mp4 w/c.mp4
  finds "$CLIPS/recode.mp4" v/a.mp4
  quietly decoded_by --quick v w
  fails_with 1 'only a quick pass' micc-library export -o part
  quietly micc-index w
  sketches
  quietly micc-library check
  micc-index -l never v w
  diff <(micc-query "$CLIPS"/*.mp4) <(micc-query -l never "$CLIPS"/*.mp4)
}

@test "micc-dups --quick fills in only what looks alike, and says what a full run says" {
  add_clips v a b c recode
  add_clips v/backup b
  micc-dups --quick v >quick.tsv
  sketches v/b.mp4 v/backup/b.mp4 v/c.mp4
  micc-dups -l never v >never.tsv
  (($(wc -l <never.tsv) == 5))
  diff <(cut -f 2-4 quick.tsv) <(cut -f 2-4 never.tsv)
  micc-dups >filled.tsv
  sketches
  diff <(cut -f 2- filled.tsv | sort) <(cut -f 2- never.tsv | sort)
}

@test "files that differ only where a quick pass does not read are not taken for the same bytes" {
  mkdir v
  { cat "$CLIPS/a.mp4" && printf '\0\100\0\0free' && head -c $((0x400000 - 8)) /dev/zero; } >v/one.mp4
  cp -p v/one.mp4 v/two.mp4
  flip_byte v/two.mp4 $(($(stat -c %s v/two.mp4) - 300000))
  touch -r v/one.mp4 v/two.mp4
  micc-index --quick v
  (($(micc-library list | tail -n +2 | cut -f 3 | sort -u | wc -l) == 2))
  run -0 micc-dups --quick --redundant v
  [[ $output != *two.mp4 ]]
}

@test "labels, ignored pairs and moves outlast the filling in" {
  add_clips v a b recode
  micc-index --quick v
  micc-library ignore v/a.mp4 v/recode.mp4
  printf 'path\tlabel\nv/b.mp4\tfilm-7\n' | micc-library label -
  cp -p v/b.mp4 v/moved.mp4
  rm v/b.mp4
  quietly decoded_by --quick v
  run -0 micc-dups v
  ((${#lines[@]} == 1))
  listed 'v/a.mp4 indexed' 'v/moved.mp4 indexed' 'v/recode.mp4 indexed'
  micc-library list | grep -q 'moved.mp4.*film-7'
}

@test "what a sketch would not do for is indexed in full, and an absent file waits" {
  add_clips v a b
  head -c 30000 "$CLIPS/c.mp4" >v/broken.mp4
  ff -i "$CLIPS/c.mp4" -frames 1 still.png
  fails_with 3 broken.mp4 micc-index --quick v still.png - <"$CLIPS/c.mp4"
  sketches v/a.mp4 v/b.mp4
  mv v/a.mp4 away
  quietly micc-index v
  sketches v/a.mp4
  mv away v/a.mp4
  quietly micc-index v
  sketches
}

@test "nodes make sketches and fill them in, also in a scattered library" {
  add_clips v a b recode
  make_nodes one
  micc-dups --quick --nodes nodes --storage staged --scatter v >quick.tsv
  (($(wc -l <quick.tsv) == 3))
  rows=$(micc-library list --nodes nodes | grep -c 'only a quick pass')
  ((rows == 1))
  micc-index --nodes nodes --storage staged v
  run -0 micc-library list --nodes nodes
  [[ $output != *'only a quick pass'* ]]
}
