#!/usr/bin/env bats
# micc-library.

load helpers
load library

setup_file() { make_clips; }

@test "a missing library is an error, and is not created" {
  for words in list check 'check --repair' compact 'forget x' 'relocate x y' 'ignore x y'; do
    # shellcheck disable=SC2086
    fails_with 1 'lib: no library here' micc-library $words -l lib
  done
  [[ ! -e lib ]]
  fails_with 2 'subcommand is required' micc-library
  fails_with 2 "'lsit' is not one of the subcommands list, forget, " micc-library -l lib lsit --status failed
}

@test "list filters by path and status" {
  add_clips v a b
  add_clips v2 c
  micc-index v v2
  rm v/b.mp4
  same_text "$(micc-library list v --status indexed --format csv | cut -d, -f1,2,5-8 | tr -d '\r')" \
    path,status,duration,width,height,cause "$PWD/v/a.mp4,indexed,4.00,192,108,"
  same_text "$(micc-library list --status offline | cut -f1)" path "$PWD/v/b.mp4"
  fails_with 2 "no status 'lost'" micc-library list --status lost
  fails_with 1 'v3: not in this library' micc-library list v3
}

@test "forget takes out what it is told to, and compact frees the space" {
  add_clips v a b
  add_clips v2 a c
  micc-index v v2
  before=$(cat lib/segments/* | wc -c)
  fails_with 2 'say what to forget' micc-library forget
  fails_with 2 'a path is empty' micc-library forget ''
  fails_with 1 'typo: not in this library' micc-library forget v typo
  rm v/b.mp4 v2/c.mp4
  quietly micc-library forget --status offline v
  quietly micc-library forget v/a.mp4
  listed 'v2/a.mp4 indexed' 'v2/c.mp4 offline'
  finds "$CLIPS/b.mp4"
  quietly micc-library compact
  (($(cat lib/segments/* | wc -c) < before))
  finds v/a.mp4 v2/a.mp4
  finds "$CLIPS/c.mp4" v2/c.mp4
  micc-library forget /
  listed
  finds v/a.mp4
}

@test "relocate moves a folder, but not one whose name starts alike" {
  add_clips old a b
  add_clips older c
  micc-index old older
  fails_with 0 'typo: not there now' micc-library relocate old typo
  quietly micc-library relocate typo old
  cp -rp old new && rm -r old && ln -s new old
  quietly micc-library relocate old/ new
  listed 'new/a.mp4 indexed' 'new/b.mp4 indexed' 'older/c.mp4 indexed'
  same_text "$(decoded_by new)"
  fails_with 1 'another video by this name' micc-library relocate new/a.mp4 older/c.mp4
  listed 'new/a.mp4 indexed' 'new/b.mp4 indexed' 'older/c.mp4 indexed'
}

@test "an ignored pair stays ignored until that is undone" {
  add_clips v a
  ff -i v/a.mp4 v/copy.mkv
  micc-index v
  fails_with 1 'x.mp4: not indexed' micc-library ignore v/a.mp4 x.mp4
  quietly micc-library ignore v/a.mp4 v/copy.mkv
  same_text "$(micc-library list --ignored)" $'first\tsecond' "$PWD/v/a.mp4"$'\t'"$PWD/v/copy.mkv"
  finds v/a.mp4
  micc-library forget v
  mv v/copy.mkv v/renamed.mkv
  micc-index v
  finds v/renamed.mkv
  quietly micc-library ignore --undo v/renamed.mkv v/a.mp4
  finds v/a.mp4 v/renamed.mkv
  fails_with 1 'is not ignored' micc-library ignore --undo v/renamed.mkv v/a.mp4
}

@test "check finds any file that is changed, cut or missing, and --repair mends it" {
  add_clips v a b
  micc-index -l sound v
  quietly micc-library check -l sound
  for file in $(cd sound && find . -type f -size +0 -printf '%P\n'); do
    for harm in "flip_byte lib/$file $(($(stat -c %s "sound/$file") / 2))" "truncate -s -1 lib/$file" "rm lib/$file"; do
      rm -rf lib && cp -r sound lib
      $harm
      fails_with 1 "lib/$file: " micc-library check
      if [[ $file == segments/* ]]; then
        same_text "$output" path "$PWD/v/a.mp4" "$PWD/v/b.mp4"
      else
        same_text "$output" path
      fi
      fails_with 0 repaired micc-library check --repair
      quietly micc-library check
    done
    quietly micc-index v
    finds "$CLIPS/a.mp4" v/a.mp4
  done
}

@test "either copy of a large catalogue is an error when damaged, and is mended from the other" {
  add_clips v a
  add_many_names sound
  micc-index -l sound v
  micc-library compact -l sound
  for file in $(cd sound && echo catalogue*); do
    for harm in "flip_byte lib/$file 60" "truncate -s -9 lib/$file" "rm lib/$file"; do
      rm -rf lib && cp -r sound lib
      $harm
      [[ $file == *spare* ]] || fails_with 1 "lib/$file: " micc-query "$CLIPS/a.mp4"
      fails_with 1 "lib/$file: " micc-library check
      fails_with 0 repaired micc-library check --repair
      quietly micc-library check
    done
    finds "$CLIPS/a.mp4" v/a.mp4
  done
  [[ $file == catalogue.spare.*.pages ]]
}

@test "only the videos of a damaged segment are indexed again" {
  mkdir v
  make_clip 9 60 v/long.mp4
  micc-index v
  make_clip 1 1 v/a.mp4
  micc-index v
  flip_byte lib/segments/2.ifi 100
  run micc-library check --repair
  listed 'v/a.mp4 failed' 'v/long.mp4 indexed'
  same_text "$(decoded_by v)" a.mp4
}

@test "a damaged catalogue is never built upon, and without a sound one the videos are still named" {
  add_clips v a
  micc-index v
  flip_byte lib/catalogue 3000
  fails_with 1 'lib/catalogue: corrupt' micc-index v
  flip_byte lib/catalogue.spare 3000
  fails_with 1 'lib/catalogue.spare: corrupt' micc-library check
  same_text "$output" path "$PWD/v/a.mp4"
  fails_with 1 'both catalogues are damaged' micc-library check --repair
}

@test "a library that cannot be written can be searched, listed and checked" {
  add_clips v a
  micc-index v
  chmod -R a-w lib
  unprivileged micc-query "$CLIPS/a.mp4" | grep -F v/a.mp4
  unprivileged micc-library list | grep -F v/a.mp4
  quietly unprivileged micc-library check
  fails_with 1 'lib: cannot write to the library' unprivileged micc-index v
  chmod -R u+w lib
}

@test "a library stored by release 0.1 opens, is searched, and grows" {
  stored=$ROOT/tests/stored/0.1
  cp -r "$stored/library" lib
  quietly micc-library check
  same_text "$(micc-library list | cut -f1-8 && micc-library list --ignored)" "$(<"$stored/listing.tsv")"
  finds "$stored/query.mp4" /micc-stored/a.mp4
  add_clips v c
  quietly micc-index v
  quietly micc-library compact
  finds "$stored/query.mp4" /micc-stored/a.mp4
  finds "$CLIPS/c.mp4" v/c.mp4
}

@test "a library that release 0.1's micc-dups was run on is read without writing, and keeps its pairs" {
  stored=$ROOT/tests/stored/0.1-dups
  cp -r "$stored/library" lib
  chmod -R a-w lib
  quietly unprivileged micc-library check
  same_text "$(unprivileged micc-library list | cut -f1-8 && unprivileged micc-library list --ignored)" "$(<"$stored/listing.tsv")"
  finds "$stored/query.mp4" /micc-stored/a-rough.mp4 /micc-stored/a.mp4
  diff -r lib "$stored/library"
  chmod -R u+w lib
  same_text "$(micc-dups --format jsonl | jq -r .path | LC_ALL=C sort)" /micc-stored/a-rough.mp4 /micc-stored/a.mp4
  quietly micc-library check
  same_text "$(micc-library list | cut -f1-8 && micc-library list --ignored)" "$(<"$stored/listing.tsv")"
}
