#!/usr/bin/env bats
# micc-library label, export and merge, and several libraries in one query.

load helpers
load library
load guide

setup_file() { make_clips; }

# Usage: answers ARGUMENT...; prints 'REFERENCE LABEL' for each row of micc-query, in order.
answers() {
  local rows
  rows=$(micc-query --format jsonl "$@" | jq -r '"\(.reference) \(.label)"' | LC_ALL=C sort -u)
  echo "${rows//"$PWD/"/}"
}

labels() { micc-library list --format jsonl "$@" | jq -r .label | paste -sd,; }

@test "the guide's export is found under its labels, and has no path and no other video" {
  add_clips known a b c
  add_clips private d
  printf 'File;Notes;ID\r\nknown/a.mp4;x;"case; 1"\r\nknown/b.mp4;;\r\n' >ids.csv
  cp known/a.mp4 upload.mp4
  micc-index -l theirs private
  micc-index -l ours private
  run_guide 'Share a list of known videos'
  same_text "$(micc-query -l from-partner --format jsonl upload.mp4 | jq -r .label)" 'case; 1'
  grep -q 'case; 1' matches.tsv
  run ! grep -qE 'known|private|\.mp4' known.micc
  [[ $(answers -l from-partner known/b.mp4) =~ ^h[0-9a-f]{32}\ $ ]]
  quietly micc-query -l from-partner --format jsonl private/d.mp4
  quietly micc-library check -l from-partner
  same_text "$(micc-dump known.micc | jq -r '.label // empty')" 'case; 1'
}

@test "forgotten and changed videos are not exported, and --hashes leaves out the labels" {
  add_clips v a b c
  micc-index v
  printf 'path\tlabel\nv/a.mp4\tsecret-a\nv/b.mp4\tsecret-b\n' | micc-library label -
  micc-library export v/a.mp4 -o alone.micc
  micc-library forget v/b.mp4
  echo >>v/c.mp4
  fails_with 0 'c.mp4: left out, since it has changed' micc-library export -o all.micc
  cmp alone.micc all.micc
  micc-library export --hashes v/a.mp4 >bare.micc
  run ! grep -q secret bare.micc
  fails_with 1 'nothing is exported' micc-library export --files-from /dev/null -o none.micc
}

@test "a damaged or foreign export is refused, and changes nothing" {
  add_clips v a
  add_clips w b
  micc-index v
  micc-index -l other w
  micc-library export -l other -o good.micc
  micc-index -l sparse --interval 2 w
  cp good.micc flipped.micc
  flip_byte flipped.micc 500
  head -c -20 good.micc >cut.micc
  cp -r lib before
  fails_with 1 'flipped.micc: corrupt' micc-library merge good.micc flipped.micc
  fails_with 1 'cut.micc: truncated' micc-library merge cut.micc
  fails_with 1 'not a MICC file' micc-library merge v/a.mp4
  fails_with 1 'expected export, found index' micc-library merge other/segments/*.ifi
  fails_with 1 'sparse: made with --interval 2' micc-library merge sparse
  diff -r before lib
  fails_with 1 truncated micc-library merge -l new cut.micc
  [[ ! -e new ]]
}

@test "merging a library decodes nothing, keeps paths and choices, and can be repeated" {
  add_clips v a b
  add_clips w b c
  micc-index v
  micc-index -l other w
  printf 'path,label\nw/c.mp4,third\n' | micc-library label -l other -
  micc-library ignore -l other w/b.mp4 w/c.mp4
  micc-library merge other
  micc-library merge other
  listed 'v/a.mp4 indexed' 'v/b.mp4 indexed' 'w/b.mp4 indexed' 'w/c.mp4 indexed'
  same_text "$(answers "$CLIPS/c.mp4")" 'w/c.mp4 third'
  (($(micc-library list --ignored | wc -l) == 2))
  quietly decoded_by v w
}

@test "videos that share a label or a name stay apart, and --under picks out an export" {
  add_clips v a b c
  micc-index -l other v
  printf 'path,label\nv/a.mp4,spam\nv/b.mp4,spam\nv/c.mp4,%s\n' "$PWD/v/a.mp4" | micc-library label -l other -
  micc-library export -l other | micc-library merge --under partner -
  (($(micc-library list partner | grep -c $'\toffline\t') == 3))
  [[ $(answers v/a.mp4) == partner/spam*' spam' && $(answers v/b.mp4) == partner/spam*' spam' ]]
  micc-library forget partner
  listed
}

@test "a label follows its file, and a faulty table changes nothing" {
  add_clips v a b
  cp v/a.mp4 v/twin.mp4
  micc-index v
  printf 'path,label\nv/a.mp4,one\nv/twin.mp4,=two\nv/absent.mp4,x\n' >ids.csv
  fails_with 3 'v/absent.mp4: not indexed' micc-library label ids.csv
  mv v/twin.mp4 v/z.mp4
  micc-index v
  same_text "$(labels)" 'one,,=two'
  micc-dups --format csv | grep -qF "'=two"
  printf 'path,label\nv/b.mp4,new\nv/a.mp4,1.23457E+11\n' >rounded.csv
  fails_with 1 'line 3' micc-library label rounded.csv
  printf 'path,label\nv/b.mp4,new\nv/b.mp4,other\n' >twice.csv
  fails_with 1 'another label' micc-library label twice.csv
  printf 'path,label\nv/a.mp4,\n' | micc-library label -
  mv v w
  micc-library relocate v w
  same_text "$(labels w/b.mp4 w/z.mp4)" ',=two'
}

@test "several libraries are searched as one, and a file in two of them gets one row" {
  add_clips v a b
  add_clips w a
  micc-index -l one v
  mv w é
  micc-index -l two v é
  printf 'path,label\nv/a.mp4,first\ne\xcc\x81/a.mp4,second\n' | micc-library label -l two -
  same_text "$(answers -l one -l two "$CLIPS/a.mp4")" 'v/a.mp4 first' 'é/a.mp4 second'
  (($(micc-query -l one -l two --format jsonl "$CLIPS/a.mp4" | wc -l) == 2))
  fails_with 2 'only micc-query' micc-index -l one -l two v
}

@test "a library of release 0.1 is searched, exported and merged" {
  cp -r "$ROOT/tests/stored/0.1/library" old
  micc-library export -l old -o old.micc
  micc-library merge old.micc
  micc-library merge -l copy old
  micc-query --format jsonl "$ROOT/tests/stored/0.1/query.mp4" | grep -q '"reference": *"h'
  cmp <(micc-query -l old "$ROOT/tests/stored/0.1/query.mp4") <(micc-query -l copy "$ROOT/tests/stored/0.1/query.mp4")
}
