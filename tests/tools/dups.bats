#!/usr/bin/env bats
# micc-dups.

load helpers
load library

SPEECH='flite=voice=slt:text=The quick brown fox jumps over the lazy dog and then runs home to rest'
OTHER_SPEECH='flite=voice=rms:text=She sells sea shells on the sea shore from morning until night'

setup_file() {
  mkdir "$CLIPS"
  cd "$CLIPS" || return
  "$ROOT/scripts/make-footage" 1 4 large.mp4
  "$ROOT/scripts/make-footage" 2 4 large-b.mp4
  ff -i large.mp4 -f lavfi -i "$SPEECH" -t 4 -vf scale=320:180 -preset ultrafast -crf 16 -movflags +faststart a.mp4
  ff -i large-b.mp4 -vf scale=320:180 -preset ultrafast -crf 16 b.mp4
  touch -d 2020-01-01 a.mp4
}

setup() {
  cd "$BATS_TEST_TMPDIR" || return
  mkdir v
  cp -p "$CLIPS/a.mp4" v
}

# Usage: derive NAME FFMPEG_OPTION...; a poorer coding of a.mp4, in v.
derive() { ff -i "$CLIPS/a.mp4" "${@:2}" -preset ultrafast -crf 26 "v/$1"; }

# Usage: rows ARGUMENTS 'NAME KEEP RELATION: REASON'...; all rows in order of name. A row may be a pattern.
rows() {
  local found wanted
  # shellcheck disable=SC2086
  found=$(micc-dups --format jsonl $1)
  found=$(jq -r '"\(.path | sub(".*/"; "")) \(.keep) \(.relation): \(.reason)"' <<<"$found" | LC_ALL=C sort)
  wanted=$(printf '%s\n' "${@:2}")
  # shellcheck disable=SC2053
  [[ $found == $wanted && $(wc -l <<<"$found") == $(wc -l <<<"$wanted") ]] || same_text "$found" "${@:2}"
}

GONE='all of it is in the kept file'

@test "recodes, remuxes and identical copies are redundant, excerpts on request, and a rerun reads no video" {
  derive recode.mkv -c:a libopus -b:a 32k
  derive small.mp4 -vf scale=192:108
  derive boxed.mp4 -vf pad=320:240:0:30
  derive excerpt.mp4 -ss 1.3 -t 2
  derive longer.mp4 -vf tpad=stop=1:stop_mode=clone
  ff -i v/a.mp4 -c copy v/remux.ts
  cp v/a.mp4 v/twin.mp4
  add_clips v b
  rows v 'a.mp4 yes head: oldest of equal copies' "boxed.mp4 no duplicate: $GONE" \
    'excerpt.mp4 yes excerpt: it is a cut of the other' "longer.mp4 no duplicate: $GONE" "recode.mkv no duplicate: $GONE" "remux.ts no duplicate: $GONE" \
    "small.mp4 no duplicate: $GONE" 'twin.mp4 no identical: same bytes as the kept file'

  : >calls
  FAULT_LOG=$PWD/calls with_fault '' "$PWD/v/" micc-dups --excerpts --redundant -0 --summary v >list 2>summary
  run -1 grep -E '(read|mmap) .*\.(mp4|mkv|ts)$' calls
  grep -q '1 group; deleting 7 redundant files would free .*B' summary
  freed=$(micc-dups --excerpts --format jsonl | jq -s 'map(.freed) | add')
  [[ $freed == $(xargs -0 cat <list | wc -c) ]]
  xargs -0 rm <list
  same_text "$(ls v)" a.mp4 b.mp4
  rows v
}

@test "a copy with anything of its own in the picture is kept" {
  derive caption.mp4 -vf "drawtext=text=Hello:fontsize=13:fontcolor=white:borderw=1:x=40:y=150:enable='between(t,2,2.5)'"
  derive faint.mp4 -vf 'drawtext=text=LOGO:fontsize=20:fontcolor=white@0.35:x=20:y=20'
  derive frames.mp4 -vf "hflip=enable='between(n,37,38)'"
  derive grey.mp4 -vf hue=s=0
  derive mirror.mp4 -vf hflip
  derive reaction.mp4 -i "$CLIPS/b.mp4" -filter_complex '[0]scale=192:108[in];[1][in]overlay=120:60'
  ff -ss 2 -i v/a.mp4 -frames:v 1 poster.jpg
  rows 'v poster.jpg' 'a.mp4 yes head: *' 'caption.mp4 yes duplicate: it has another picture at 0:02' \
    'faint.mp4 yes duplicate: it has *' 'frames.mp4 yes duplicate: it has another picture at 0:01' \
    'grey.mp4 yes duplicate: it has other colours at 0:00' 'mirror.mp4 yes duplicate: it is mirrored' \
    'poster.jpg yes excerpt: it is a still image' 'reaction.mp4 yes duplicate: it shows more around the picture'
  quietly micc-dups --redundant
}

@test "a copy with sound or subtitles of its own is kept, and stands in for its own recodes" {
  ff -i v/a.mp4 -f lavfi -i "$OTHER_SPEECH" -map 0:v -map 1 -t 4 -c:v copy v/dub.mp4
  ff -i v/dub.mp4 -preset ultrafast -crf 26 -b:a 48k v/dub-recode.mp4
  derive commentary.mp4 -f lavfi -i "$OTHER_SPEECH,volume=0.4:enable='gt(t,2)',volume=0:enable='lte(t,2)'" \
    -filter_complex amix=duration=first
  derive silent.mp4 -af volume=0
  printf '1\n00:00:01,000 --> 00:00:02,000\n%s\n' Hello >hello.srt
  printf '1\n00:00:01,000 --> 00:00:02,000\n%s\n' Hallo >hallo.srt
  derive hello.mkv -i hello.srt -c:a copy
  derive hallo.mkv -i hallo.srt -c:a copy
  derive hello.mp4 -i hello.srt -c:a copy -c:s mov_text -s 192x108
  rows "v --prefer v/a.mp4" 'a.mp4 yes head: in a preferred folder' \
    'commentary.mp4 yes duplicate: it has other sound at 0:0[12]; *' "dub-recode.mp4 no duplicate: $GONE" \
    'dub.mp4 yes duplicate: it has other sound at 0:00' 'hallo.mkv yes duplicate: it has subtitles*' \
    'hello.mkv yes duplicate: it has subtitles*' "hello.mp4 no duplicate: $GONE" \
    "silent.mp4 no duplicate: $GONE"
}

@test "--prefer chooses the copy, but costs neither resolution nor colour" {
  mkdir v/best
  derive best/small.mp4 -vf scale=192:108
  rows 'v --prefer v/best' 'a.mp4 yes duplicate: it has a better picture*' 'small.mp4 yes head: in a preferred folder'
  rm v/best/small.mp4
  derive best/grey.mp4 -vf hue=s=0
  derive best/part.mp4 -t 2
  rows 'v --prefer v/best/' 'a.mp4 yes duplicate: it has other colours at 0:00' 'grey.mp4 yes head: in a preferred folder' \
    'part.mp4 yes excerpt: *'
  fails_with 1 'typo: cannot be preferred' micc-dups --prefer typo
}

@test "the parent is kept, and heads its group, whatever the headers say" {
  derive upscaled.mp4 -vf scale=480:270 -b:a 32k
  derive padded.mp4 -r 60 -b:a 32k
  ff -i v/a.mp4 -vf scale=160:90,scale=320:180 -preset ultrafast -crf 6 -c:a copy v/bloated.mp4
  touch -d 2010-01-01 v/{upscaled,padded,bloated}.mp4
  rows v 'a.mp4 yes head: best picture' 'bloated.mp4 *' "padded.mp4 no duplicate: $GONE" "upscaled.mp4 no duplicate: $GONE"
}

@test "where each file has something of its own, both stay and the reason says what" {
  printf '1\n00:00:01,000 --> 00:00:02,000\nHello\n' >hello.srt
  derive subtitled.mkv -i hello.srt -c:a copy
  rows v 'a.mp4 yes head: best picture' 'subtitled.mkv yes duplicate: it has subtitles*; the other has a better picture'
}

@test "--protect keeps what is at or below a path, however that is spelt" {
  mkdir v/keep v/keeper
  derive keep/small.mp4 -vf scale=192:108
  derive keeper/recode.mp4
  cp v/a.mp4 v/twin.mp4
  ln -s v/keep link
  rows 'v --protect link --protect v/twin.mp4' 'a.mp4 no identical: same bytes as the kept file' \
    "recode.mp4 no duplicate: $GONE" 'small.mp4 yes duplicate: it is protected' 'twin.mp4 yes head: *'
  quietly micc-dups --redundant --protect /
  fails_with 1 'typo: cannot be protected' micc-dups --redundant --protect typo
}

@test "of identical copies, the one that does not look like a backup stays, unless it is preferred" {
  mkdir v/Backup
  cp v/a.mp4 v/Backup/b.mp4
  touch -d 2010-01-01 v/Backup/b.mp4
  rows v 'a.mp4 yes head: the others look like copies by their paths' 'b.mp4 no identical: *'
  rows 'v --prefer v/Backup' 'a.mp4 no identical: *' 'b.mp4 yes head: in a preferred folder'
}

@test "two copies that the user has told apart do not go for a third" {
  derive one.mp4
  derive two.mp4 -vf scale=192:108
  micc-index v
  micc-library ignore v/one.mp4 v/two.mp4
  quietly micc-dups --redundant
}

@test "links are one file, and odd names reach xargs whole" {
  ln v/a.mp4 v/hard.mp4
  ln -s a.mp4 v/soft.mp4
  ln -s . v/loop
  rows v
  names=($'caf\xe9.mp4' -rf.mp4 $'new\nline.mp4' "it's =1 {}.mp4")
  for name in "${names[@]}"; do cp v/a.mp4 "v/$name"; done
  micc-dups --format jsonl v | jq -se 'length == 5'
  fails_with 0 'its name has a newline' micc-dups --redundant
  [[ ${#lines[@]} == 3 ]]
  (cd v && MICC_LIBRARY=../lib micc-dups --redundant -0 . | xargs -0 rm)
  same_text "$(ls v)" a.mp4 hard.mp4 loop soft.mp4
}

@test "nothing is redundant unless the kept file is there, with the bytes that were checked" {
  derive part.mp4 -t 2
  rows 'v --excerpts' 'a.mp4 yes head: contains the others' "part.mp4 no excerpt: $GONE"
  mv v/a.mp4 away.mp4
  rows '' 'a.mp4 yes head: contains the others' 'part.mp4 yes excerpt: the other copy is offline'
  mv away.mp4 v/a.mp4
  same_text "$(micc-dups --excerpts --redundant)" "$PWD/v/part.mp4"
  flip_byte v/a.mp4 9000
  touch -d 2020-01-01 v/a.mp4
  fails_with 3 'a.mp4: its bytes are not those that were indexed' micc-dups --excerpts --redundant
  [[ -z $output ]]
  touch v/a.mp4
  rows ''
}

@test "a decoder that crashes or hangs costs one pair, which is tried once more" {
  derive bad.mp4
  derive good.mp4 -vf scale=192:108
  micc-index v
  # A twin has the hash of bad.mp4 proved now, so that only the proof reads it below.
  mkdir twin && cp v/bad.mp4 twin
  micc-dups v/bad.mp4 twin >/dev/null
  fails_with 3 'v/bad.mp4: the decoder crashed (Segmentation fault), while it was compared with' \
    with_fault signal:11 bad.mp4 micc-dups -j1 --redundant v
  same_text "$output" "$PWD/v/good.mp4"
  fails_with 3 'v/bad.mp4: the decoder was stopped' with_fault signal:9 bad.mp4 micc-dups v
  cp -r lib recovers
  rows '-l recovers v' 'a.mp4 yes *' "bad.mp4 no duplicate: $GONE" "good.mp4 no duplicate: $GONE"
  fails_with 3 'v/bad.mp4: the decoder hung' with_fault slow:60000 bad.mp4 micc-dups --timeout 0.5 v
  rows v 'a.mp4 yes *' 'bad.mp4 yes duplicate: could not be checked' "good.mp4 no duplicate: $GONE"
}

@test "groups are among the paths given, without ignored pairs and forgotten files" {
  mkdir w
  derive recode.mp4
  derive ../w/small.mp4 -vf scale=192:108
  rows 'v w' 'a.mp4 yes *' 'recode.mp4 no *' 'small.mp4 no *'
  rows 'v/recode.mp4 w' 'recode.mp4 yes head: *' 'small.mp4 no *'
  rows w
  micc-library ignore v/a.mp4 v/recode.mp4
  rows v
  micc-library forget v/a.mp4
  rows '' 'recode.mp4 yes *' 'small.mp4 no *'
  cp w/small.mp4 w/twin.mp4
  rows w 'small.mp4 yes *' 'twin.mp4 no *'
  micc-library ignore w/small.mp4 w/twin.mp4
  rows w
}

@test "shared parts do not chain, and are listed only on request" {
  "$ROOT/scripts/make-footage" 3 4 c.mp4
  join() { ff -i "$1" -i "$2" -filter_complex '[1]scale=320:180[b];[0][b]concat' -an -preset ultrafast "$3"; }
  join v/a.mp4 "$CLIPS/b.mp4" v/ab.mp4
  join "$CLIPS/b.mp4" c.mp4 v/bc.mp4
  rows v 'a.mp4 * excerpt: *' 'ab.mp4 yes head: contains the others'
  micc-dups --overlaps --format jsonl | jq -se 'map(select(.group == 2)) | length == 2 and
    all(.keep == "yes") and .[1].relation == "overlap" and ((.[1].end - .[1].start - 4) | fabs) < 0.6'
}

@test "two episodes with other fast footage between their intro and credits are no duplicates" {
  local n
  rm v/a.mp4
  for n in 4 5; do
    ff -i "$CLIPS/a.mp4" -f lavfi -i "color=gray:s=16x10:r=4:d=4,noise=alls=100:allf=t:all_seed=$n" -i "$CLIPS/b.mp4" \
      -filter_complex '[1]scale=320:180,setsar=1,fps=25[m];[0][m][2]concat=3' -an -preset ultrafast v/$n.mp4
  done
  [[ $(micc-dups --one-each v | wc -l) == 2 ]]
}

@test "black and one background make no duplicates, but identical bytes do" {
  rm v/a.mp4
  for seed in 4 5; do
    "$ROOT/scripts/make-footage" -f 9 $seed 3 moment.mp4
    ff -i moment.mp4 -vf scale=320:180,tpad=start_duration=3 -preset ultrafast v/moment$seed.mp4
    ff -f lavfi -i color=black:s=160x90:d=$seed v/black$seed.mp4
    head -c 3000 v/moment4.mp4 >v/broken$seed.mp4
  done
  cp v/black4.mp4 v/black4-again.mp4
  run -3 micc-dups v
  rows v 'black4-again.mp4 no identical: same bytes as the kept file' 'black4.mp4 yes head: oldest of equal copies'
}

@test "the answer does not depend on the order of arrival" {
  derive part.mp4 -ss 1 -t 2
  derive mirror.mp4 -vf hflip
  derive small.mp4 -vf scale=192:108
  micc-dups -l at-once v >wanted
  [[ $(wc -l <wanted) == 5 ]]
  for name in part small a mirror; do micc-dups -j1 v/$name.mp4 >/dev/null; done
  micc-dups | diff wanted -
}

@test "real copies are grouped as their authors grouped them" {
  need_data copies
  micc-dups --format jsonl "$DATA"/copies/{dog.1.mp4,dog.3.webm,v1.m4v} |
    jq -se 'map([(.path | sub(".*/"; "")), .keep]) == [["dog.3.webm", "yes"], ["dog.1.mp4", "no"]]'
}

@test "wrong usage and a missing library" {
  fails_with 1 'lib: no library here' micc-dups -o out.tsv
  fails_with 2 'has no --format' micc-dups --redundant --format csv v
  [[ ! -e lib && ! -e out.tsv ]]
}

@test "many copies are one group under any head, also when those that stood for the rest are gone" {
  local number
  rm v/a.mp4
  make_clip 1 4 base.mp4
  for number in {10..39}; do { cat base.mp4 && printf '\0\0\0\012free%s' "$number"; } >"v/$number.mp4"; done
  mkdir v/best
  mv v/39.mp4 v/best
  heads() { micc-dups --format jsonl "$@" | jq -r '.reference // "" | sub(".*/"; "")' | sort | uniq -c | xargs; }
  same_text "$(heads --prefer v/best v)" '1 29 39.mp4'
  same_text "$(heads --prefer v/38.mp4 v/3?.mp4)" '1 8 38.mp4'
  micc-library forget v/[12]?.mp4 v/3[8].mp4 v/best
  same_text "$(heads --prefer v/37.mp4)" '1 7 37.mp4'
}
