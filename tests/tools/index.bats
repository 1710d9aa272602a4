#!/usr/bin/env bats
# micc-index: what it takes, and what it does again.
# shellcheck disable=SC2154  # Bats sets stderr and stderr_lines.

load helpers
load library

setup_file() { make_clips; }

@test "indexes a folder in silence, and micc-query finds a copy" {
  add_clips v a b
  quietly micc-index v
  listed 'v/a.mp4 indexed' 'v/b.mp4 indexed'
  ff -i v/b.mp4 -vf scale=240:136 copy.mkv
  finds copy.mkv v/b.mp4
  finds v/b.mp4
}

@test "the library is -l, else MICC_LIBRARY, else under XDG_DATA_HOME or HOME" {
  add_clips v a
  micc-index -l named v
  [[ -f named/catalogue && ! -e lib ]]
  MICC_LIBRARY='' XDG_DATA_HOME=$PWD/data micc-index v
  [[ -f data/micc/library/catalogue ]]
  MICC_LIBRARY='' XDG_DATA_HOME='' HOME=$PWD micc-index v
  [[ -f .local/share/micc/library/catalogue ]]
}

@test "the default library is its owner's alone; others, and folders that exist, are as the umask has them" {
  add_clips v a
  umask 022
  mkdir home
  MICC_LIBRARY='' XDG_DATA_HOME='' HOME=$PWD/home micc-index v
  micc-index -l shared/lib/ v
  same_text "$(stat -c %a home home/.local{,/share{,/micc{,/library}}} shared{,/lib})" 755 700 700 700 700 755 755
}

@test "each folder that yields nothing gets a message that says why" {
  add_clips v/deep a
  add_clips skipped b
  mkdir drive photos notes links
  ln v/deep/a.mp4 links
  touch photos/a.jpg notes/a.txt
  micc-index -l other v
  run micc-index --exclude b.mp4 v/ v/deep links drive notes/ other photos skipped
  ((status == 0))
  same_text "${output//micc-index: /}" \
    'drive: the folder is empty; if it is a mount point, nothing is mounted there' \
    'notes/: holds no video' \
    'other: a library, not a folder of videos; a library goes with -l' \
    'photos: holds no video; --media image takes what it holds' \
    'skipped: all its files are excluded'
}

@test "--media says what folders give, and a named file is always tried" {
  add_clips v a b
  ff -i v/a.mp4 -frames:v 1 v/still.jpg
  micc-index --media image v v/b.mp4
  same_text "$(micc-library list --format jsonl | jq -r '.path | sub(".*/"; "")')" b.mp4 still.jpg
  same_text "$(micc-query --media video v --format jsonl | jq -r .query | sort -u)" v/a.mp4
  micc-index --media video,image v
  (($(micc-library list --format jsonl | wc -l) == 3))
  fails_with 2 "'photos' is not video, image or sound" micc-index --media video,photos v
}

@test "a new file under an indexed name matches the old one, in a library and in an index" {
  add_clips v a
  micc-index v
  micc-keyframes v/a.mp4 | micc-sift | micc-ifi >a.ifi
  touch v/a.mp4
  finds v/a.mp4
  ff -i "$CLIPS/a.mp4" -preset ultrafast -crf 30 v/a.mp4
  finds v/a.mp4 v/a.mp4
  same_text "$(micc-query --index a.ifi v/a.mp4 | cut -f 2)" reference v/a.mp4
}

@test "wrong usage, and a folder that is no library, create nothing" {
  add_clips v a
  fails_with 2 'name a file' micc-index
  fails_with 2 '--library is empty' micc-index -l '' v
  fails_with 1 'v: not a library, and not empty' micc-index -l v v
  fails_with 3 'typo: cannot open' micc-index typo
  fails_with 1 'v/a.mp4' micc-index --vocabulary v/a.mp4 v
  [[ $(ls -A v) == a.mp4 && ! -e lib ]]
}

@test "a rerun opens no video and writes nothing" {
  add_clips v a b
  same_text "$(decoded_by v)" a.mp4 b.mp4
  before=$(stat -c '%n %i %y' lib/catalogue* lib/segments/*)
  decoded_by "$PWD/v/../v/"
  [[ ! -s calls && $(stat -c '%n %i %y' lib/catalogue* lib/segments/*) == "$before" ]]
}

@test "renamed, swapped, moved and touched files are not decoded again" {
  add_clips v a b c d
  micc-index v
  mv v/a.mp4 v/x && mv v/b.mp4 v/a.mp4 && mv v/x v/b.mp4
  mkdir v/sub
  mv v/c.mp4 v/sub/renamed.mp4
  cp -p v/d.mp4 v/sub && rm v/d.mp4 # as a move to another drive does
  touch -d yesterday v/a.mp4
  same_text "$(decoded_by v)"
  listed 'v/a.mp4 indexed' 'v/b.mp4 indexed' 'v/sub/d.mp4 indexed' 'v/sub/renamed.mp4 indexed'
  finds "$CLIPS/a.mp4" v/b.mp4
}

@test "a changed file is replaced, even if its size and time are as before" {
  add_clips v a
  truncate -s 100000 v/a.mp4
  micc-index v
  touch -r v/a.mp4 time
  cp "$CLIPS/b.mp4" v/a.mp4
  listed 'v/a.mp4 changed'
  truncate -s 100000 v/a.mp4
  touch -r time v/a.mp4
  same_text "$(decoded_by v)" a.mp4
  finds "$CLIPS/a.mp4"
  finds "$CLIPS/b.mp4" v/a.mp4
}

@test "a file that is replaced by a broken one no longer matches" {
  add_clips v a b
  micc-index v
  head -c 40 "$CLIPS/a.mp4" >v/a.mp4
  echo text >v/b.mp4
  fails_with 3 'v/a.mp4: ' micc-index v
  [[ $stderr == *v/b.mp4:* ]]
  finds "$CLIPS/a.mp4"
  quietly micc-index v
}

@test "byte-identical files are decoded once, and match each other" {
  add_clips v a
  cp v/a.mp4 v/copy.mp4
  same_text "$(decoded_by v)" a.mp4
  cp v/a.mp4 v/later.mp4
  same_text "$(decoded_by v)"
  finds v/a.mp4 v/copy.mp4 v/later.mp4
}

@test "large files that differ in one byte are not taken for copies" {
  add_clips v a
  truncate -s 8M v/a.mp4
  cp v/a.mp4 v/b.mp4
  flip_byte v/b.mp4 500000 # between the sampled parts
  cp v/b.mp4 v/c.mp4
  same_text "$(decoded_by v)" a.mp4 b.mp4
  same_text "$(micc-library list | cut -f3)" content 1 2 2
}

@test "links to one file are one file" {
  add_clips v b
  ln v/b.mp4 v/hard.mp4
  ln -s b.mp4 v/a-soft.mp4
  ln -s . v/loop
  same_text "$(decoded_by v)" b.mp4
  finds v/hard.mp4 v/b.mp4
  finds v/a-soft.mp4 v/b.mp4
  finds "$CLIPS/b.mp4" v/b.mp4
  # Also when they are met in separate runs, with other device numbers.
  ln v/b.mp4 later.mp4
  same_text "$(FAULT=device:1 decoded_by later.mp4)"
  finds "$CLIPS/b.mp4" later.mp4
}

@test "an unplugged drive is not forgotten, and a change made elsewhere is seen when it is back" {
  add_clips drive a b
  micc-index drive
  mv drive away
  fails_with 3 'drive: cannot open' micc-index drive
  mkdir drive
  fails_with 0 'drive: the folder is empty' micc-index drive
  listed 'drive/a.mp4 offline' 'drive/b.mp4 offline'
  finds "$CLIPS/a.mp4" drive/a.mp4

  cp "$CLIPS/c.mp4" away/b.mp4
  mv -T away drive
  same_text "$(FAULT=device:1 decoded_by drive)" b.mp4
  run ! grep a.mp4 calls
  finds "$CLIPS/c.mp4" drive/b.mp4
  finds "$CLIPS/b.mp4"
}

@test "a backup copy is no reason to forget a file on an unplugged drive" {
  add_clips drive a
  FAULT=device:1 decoded_by drive
  mkdir backup
  cp -p drive/a.mp4 backup
  rm drive/a.mp4
  micc-index drive backup
  listed 'backup/a.mp4 indexed' 'drive/a.mp4 offline'
}

@test "a broken file is reported once, and again when it is named" {
  add_clips v a
  : >v/broken.mp4
  head -c "$(($(stat -c %s "$CLIPS/c.mp4") * 2 / 3))" "$CLIPS/c.mp4" >v/half.mp4
  ln -s nowhere v/dangling.mp4
  fails_with 3 'v/broken.mp4: ' micc-index v
  [[ ${#stderr_lines[@]} == 3 && $stderr == *'v/half.mp4: indexed in part'* && $stderr == *v/dangling.mp4* ]]
  same_text "$(decoded_by v 2>&1)"
  mv v/broken.mp4 v/renamed.mp4
  quietly micc-index v
  listed 'v/a.mp4 indexed' 'v/dangling.mp4 offline' 'v/half.mp4 partial' 'v/renamed.mp4 failed'
  fails_with 3 'v/renamed.mp4: ' micc-index v/renamed.mp4
  fails_with 3 'v/half.mp4: ' micc-index v/half.mp4
}

@test "a walk passes over what is no video, and what is excluded" {
  add_clips v a b
  add_clips v/cache c
  ff -i v/a.mp4 -frames 1 v/poster.jpg
  ff -f lavfi -i sine=d=1 v/song.mp4
  printf 'ffconcat version 1.0\nfile b.mp4\n' >v/playlist.mp4
  echo text >v/notes.txt
  mkfifo v/fifo.mp4
  same_text "$(decoded_by v --exclude cache --exclude 'b.*' 2>&1)" a.mp4 playlist.mp4 song.mp4
  listed 'v/a.mp4 indexed' 'v/playlist.mp4 not-video' 'v/song.mp4 not-video'
  fails_with 0 'v/song.mp4: no usable sound' micc-index v/song.mp4
  fails_with 3 '/dev/zero: not a regular file' micc-index /dev/zero
  quietly micc-index v/poster.jpg
  same_text "$(micc-library list v/poster.jpg | cut -f2)" status indexed
}

@test "an unreadable folder or file does not stop the run, and is tried again" {
  add_clips v a b
  add_clips v/private c
  chmod 0 v/private v/b.mp4
  fails_with 3 'v/private: cannot read the folder' unprivileged micc-index v
  listed 'v/a.mp4 indexed' 'v/b.mp4 failed'
  chmod 700 v/private v/b.mp4
  quietly micc-index v
  listed 'v/a.mp4 indexed' 'v/b.mp4 indexed' 'v/private/c.mp4 indexed'
}

@test "a black video gets a message and status 0; a very short one is indexed" {
  mkdir v
  ff -f lavfi -i color=black:s=64x48:d=2 v/black.mp4
  make_clip 9 0.4 v/short.mp4
  fails_with 0 'v/black.mp4: no usable picture' micc-index v
  listed 'v/black.mp4 no-picture' 'v/short.mp4 indexed'
  quietly micc-index v
}

@test "a video is indexed as a player shows it" {
  mkdir v
  ff -i "$CLIPS/a.mp4" -c copy -metadata:s:v rotate=90 v/turned.mp4
  micc-index v
  same_text "$(micc-library list | cut -f6,7)" $'width\theight' $'108\t192'
}

@test "a terminal gets a progress bar" {
  add_clips v a
  with_fault slow:200 a.mp4 script -qec 'micc-index v' /dev/null </dev/null | grep -aE '\[#+ *\] .* MB, .* left'
}

@test "names are bytes" {
  mkdir v
  names=($'caf\xe9' $'new\nline' $'tab\t' -x a:b "it's \$x {} %d" '=1+1<b>')
  for name in "${names[@]}"; do cp "$CLIPS/a.mp4" "v/$name.mp4"; done
  find v -type f -print0 | quietly micc-index -0 --files-from -
  quietly micc-index v
  [[ $(micc-library list --status indexed | wc -l) == 8 ]]
  micc-library list | grep -aF $'/v/caf\xe9.mp4\t'
  micc-library list --format jsonl | jq -e -s 'any(.path | endswith("/new\nline.mp4"))'
  micc-library forget $'v/caf\xe9.mp4' $'v/new\nline.mp4'
  [[ $(micc-library list | wc -l) == 6 ]]
}

@test "settings are recorded, and others are refused by name" {
  add_clips v a
  micc-index --interval 0.5 --max-features 100 v
  add_clips v b
  fails_with 1 'made with --interval 0.5, not --interval 1' micc-index --interval 1 v
  fails_with 1 'made with --max-features 100, not --max-features 50' micc-index --max-features 50 v
  fails_with 1 'not --detector vlfeat' micc-index --detector vlfeat v
  listed 'v/a.mp4 indexed'
  quietly micc-index --interval 0.5 v
  finds "$CLIPS/b.mp4" v/b.mp4
}

@test "a library keeps its own copy of a vocabulary" {
  add_clips v a b
  micc-keyframes --interval 0.5 "$CLIPS"/*.mp4 | micc-sift >x.features
  micc-kmeans-init -k 64 x.features >bare.vocab
  fails_with 1 'bare.vocab: has no Hamming embedding' micc-index --vocabulary bare.vocab v
  [[ ! -e lib ]]
  micc-he-map -c bare.vocab x.features | micc-he-reduce >own.vocab
  micc-index --vocabulary own.vocab v/a.mp4
  micc-index -l built-in v/a.mp4
  fails_with 1 'another --vocabulary than own.vocab' micc-index -l built-in --vocabulary own.vocab v
  rm own.vocab
  quietly micc-index v
  finds "$CLIPS/b.mp4" v/b.mp4
}

@test "--device cuda without a GPU is one error, and fails no file" {
  add_clips v a b c
  CUDA_VISIBLE_DEVICES='' fails_with 1 '' micc-index --device cuda v
  [[ ${#stderr_lines[@]} == 1 && ${stderr,,} == *cuda* ]]
  listed
}

@test "segments merge by themselves" {
  for name in a b c d; do
    add_clips v "$name"
    micc-index v
  done
  [[ $(find lib/segments -type f | wc -l) == 1 ]]
  same_text "$(micc-library list | cut -f3)" content 1 2 3 4
  micc-index -l at-once v
  micc-query "$CLIPS" | diff - <(micc-query -l at-once "$CLIPS")
}

@test "the crontab line in the documentation works" {
  add_clips Videos a
  line=$(grep '^[0-9].* \* \* \* .*micc-index' "$ROOT/docs/library.md" | cut -d' ' -f6-)
  path=$(grep '^PATH=' "$ROOT/docs/library.md")
  quietly env -i HOME="$PWD" "${path/\/usr\/local\/bin/${PATH%%:*}}" sh -c "$line"
  MICC_LIBRARY=.local/share/micc/library listed 'Videos/a.mp4 indexed'
}

@test "every real file of the formats set is indexed" {
  need_data formats
  micc-index --interval 5 "$DATA/formats"
  videos=$(find "$DATA/formats/" -type f ! -name '*.tsv' ! -name '*.mp3' | wc -l)
  [[ $(micc-library list --status indexed --status no-picture | wc -l) == $((videos + 1)) ]]
}
