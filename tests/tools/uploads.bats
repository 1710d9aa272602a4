#!/usr/bin/env bats
# micc-query as a check of uploads: --exit-code, --outcomes, and names that arrive one by one.
# shellcheck disable=SC2154  # Bats sets stderr.

load helpers
load library
load guide

setup_file() {
  make_clips
  ff -f lavfi -i color=s=64x36:d=1 "$CLIPS/black.mp4"
}

setup() {
  cd "$BATS_TEST_TMPDIR" || return
  cp "$CLIPS"/*.mp4 .
  cp a.mp4 copy.mp4
  : >empty.mp4
  micc-index a.mp4
}

@test "--exit-code tells a copy, no copy and no verdict apart" {
  run -4 micc-query --exit-code copy.mp4
  run -4 micc-query --exit-code empty.mp4 copy.mp4
  run -0 micc-query --exit-code --top 1 b.mp4
  run -3 micc-query --exit-code b.mp4 black.mp4
  run -0 micc-query b.mp4 black.mp4
  run -1 micc-query --exit-code empty.mp4
}

@test "a known video that is joined to the end of an upload does not pass for no match" {
  local type
  for type in mp4 flv; do
    ff -i b.mp4 -c copy "first.$type"
    ff -i a.mp4 -c copy "second.$type"
    cat "first.$type" "second.$type" >"both.$type"
    run -0 micc-query --exit-code "first.$type"
    fails_with 3 'another file is joined to its end' micc-query --exit-code "both.$type"
  done
}

@test "--outcomes ends the answer to every name, whatever it is" {
  mkdir folder bare
  cp b.mp4 black.mp4 folder
  head -c -500 b.mp4 >cut.mp4
  printf '\x89MICC\r\n\x1a and no more' >forged.mp4
  run -3 --separate-stderr micc-query --outcomes --format jsonl copy.mp4 b.mp4 b.mp4 cut.mp4 absent folder bare forged.mp4
  same_text "$(jq -r '"\(.query) \(.outcome) \(.cause[:9])"' <<<"$output")" 'copy.mp4  ' 'copy.mp4 copy ' 'b.mp4 none ' \
    'b.mp4 none ' 'cut.mp4 unjudged cut short' 'absent unjudged cannot op' 'folder/b.mp4 none ' \
    'folder/black.mp4 unjudged no usable' 'folder unjudged some of i' 'bare unjudged it holds ' \
    'forged.mp4 unjudged corrupt: '
  micc-query --outcomes copy.mp4 b.mp4 | micc-report | grep -c '/9j/'
}

@test "each name is answered while the list is still open, from the library as it is then" {
  coproc CHECK { micc-query --files-from - --outcomes; }
  local line pid=$CHECK_PID names=${CHECK[1]}
  outcome_of() {
    echo "$1" >&"$names"
    while read -r -t 20 -u "${CHECK[0]}" line && [[ $line != "$1"$'\t\t'* ]]; do :; done
    [[ $line == "$1"$'\t\t'*$'\t'"$2" ]]
  }
  read -r -t 20 -u "${CHECK[0]}" line
  [[ $line == query*outcome$'\t'cause ]]
  cp b.mp4 upload.mp4
  outcome_of copy.mp4 copy
  outcome_of upload.mp4 none
  micc-index b.mp4
  outcome_of upload.mp4 copy
  exec {names}>&-
  wait "$pid"
}

@test "a list from find gives each file once" {
  mkdir folder
  mv copy.mp4 folder
  [[ $(find folder | micc-query --files-from - | wc -l) == 2 ]]
}

@test "the guide's examples of upload checks" {
  mkdir uploads
  cp copy.mp4 upload.mp4
  cp copy.mp4 b.mp4 black.mp4 uploads
  same_text "$(run_guide 'Check uploads' 2>/dev/null)" 'a known video' 'uploads/b.mp4: none' \
    'uploads/black.mp4: unjudged' 'uploads/copy.mp4: copy'
}
