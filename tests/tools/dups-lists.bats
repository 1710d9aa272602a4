#!/usr/bin/env bats
# What micc-dups lists: the numbers of groups, news, filters, whole folders and --one-each.

load helpers
load library

setup_file() { make_clips; }

setup() {
  cd "$BATS_TEST_TMPDIR" || return
  add_clips v b c
  add_clips v/backup b c
}

# Usage: listing 'ARGUMENT...' 'GROUP KEEP PATH'...
listing() {
  local found
  # shellcheck disable=SC2086
  found=$(micc-dups $1 | tail -n +2 | cut -f 1-3 | tr '\t' ' ')
  same_text "${found//"$PWD/"/}" "${@:2}"
}

@test "a group keeps its number, and --new prints only what has changed" {
  listing '--new v' '1 yes v/b.mp4' '1 no v/backup/b.mp4' '2 yes v/c.mp4' '2 no v/backup/c.mp4'
  quietly micc-dups --new v
  add_clips w a
  add_clips w/backup a
  run -1 micc-dups --new w -o /dev/full
  listing '--new w' '3 yes w/a.mp4' '3 no w/backup/a.mp4'
  quietly micc-dups --new v
  quietly micc-dups --new
  mv v/c.mp4 v/a.mp4
  listing v '2 yes v/a.mp4' '2 no v/backup/c.mp4' '1 yes v/b.mp4' '1 no v/backup/b.mp4'
  listing '--new v' '2 yes v/a.mp4' '2 no v/backup/c.mp4'
  rm v/backup/b.mp4
  micc-library forget v/b.mp4 v/backup/b.mp4
  quietly micc-dups --new v
  add_clips v/backup b
  listing '--new v' '1 yes v/b.mp4' '1 no v/backup/b.mp4'
}

@test "a file that was chosen stays, also under a new name, until that is taken back" {
  micc-index v
  micc-library keep v/backup/b.mp4
  mv v/backup/b.mp4 v/backup/renamed.mp4
  add_clips v/copy b
  listing v '1 yes v/b.mp4' '1 yes v/backup/renamed.mp4' '1 no v/copy/b.mp4' '2 yes v/c.mp4' '2 no v/backup/c.mp4'
  micc-library keep --undo v/backup/renamed.mp4
  micc-dups --redundant | grep renamed
  fails_with 1 'was not chosen' micc-library keep --undo v/b.mp4
}

@test "the summary has one line for a folder that another holds entirely" {
  mkdir v/backup/more
  mv v/backup/c.mp4 v/backup/more
  touch v/backup/notes.txt
  fails_with 0 "$PWD/v/backup is held entirely by $PWD/v: 2 redundant files, " micc-dups --summary v
  # shellcheck disable=SC2154
  [[ ${stderr_lines[0]} == *'kB; not compared: 1 other file' && ${#stderr_lines[@]} == 2 ]]
  add_clips v/backup/more a
  run --separate-stderr micc-dups --summary
  [[ ${#stderr_lines[@]} == 1 ]]
}

@test "--one-each takes an original rather than its copy with titles, but not a cut for its source" {
  mkdir w
  "$ROOT/scripts/make-footage" 1 3 w/original.mp4
  ff -i w/original.mp4 -vf tpad=start_duration=1:stop_duration=1:color=blue -preset veryfast -crf 30 w/wrapped.mp4
  same_text "$(micc-dups --one-each w)" "$PWD/w/original.mp4"
  rm w/wrapped.mp4
  ff -i w/original.mp4 -t 2 -preset veryfast w/cut.mp4
  same_text "$(micc-dups --one-each w)" "$PWD/w/original.mp4"
}

@test "--one-each lists heads and loners, and filters leave files out" {
  make_clip 7 2 v/short.mp4
  ln v/short.mp4 v/short-link.mp4
  ff -i v/b.mp4 -vf hflip -crf 35 v/a-mirror.mp4
  same_text "$(micc-dups --one-each -0 v | xargs -0n1 basename)" b.mp4 c.mp4 short-link.mp4
  same_text "$(micc-dups --one-each --max-duration 2)" "$PWD/v/short-link.mp4"
  listing '--min-duration 4.1'
  listing "--min-duration 4 --min-size $(stat -c %s v/c.mp4) --max-size $(stat -c %s v/c.mp4)B" \
    '2 yes v/c.mp4' '2 no v/backup/c.mp4'
  quietly micc-dups --one-each --min-size 1.5M
  fails_with 2 "not '1,5G'" micc-dups --min-size 1,5G
  fails_with 2 'above its maximum' micc-dups --min-size 1KiB --max-size 1k
}
