#!/usr/bin/env bats
# shellcheck disable=SC2154  # Bats sets stderr.

load helpers

setup_file() {
  export CLIP=$BATS_FILE_TMPDIR/clip.mp4
  ff -f lavfi -i testsrc2=s=640x360:d=4 -preset ultrafast -bf 2 -g 40 -movflags faststart "$CLIP"
}

# Whether a keyframes file holds so many pictures of so many pixels.
holds() {
  micc-dump "$1" | jq -c 'select(.record == "frame") | .width * .height' |
    jq -es --argjson count "$2" --argjson pixels "$3" 'length == $count and all(. == $pixels)'
}

@test "micc-keyframes is silent, and follows --interval and --area" {
  run --separate-stderr micc-keyframes "$CLIP" -o default
  [[ $status == 0 && -z $output && -z $stderr ]]
  holds default 5 $((400 * 225))
  micc-keyframes --interval 10 --area 0 "$CLIP" >full
  holds full 1 $((640 * 360))
}

@test "micc-keyframes writes the same bytes for any -j, and from a list" {
  cp "$CLIP" a.mp4
  cp "$CLIP" b.mp4
  micc-keyframes -j1 --interval 0.1 a.mp4 b.mp4 >one
  micc-keyframes -j5 --interval 0.1 a.mp4 b.mp4 | cmp - one
  printf 'a.mp4\0b.mp4\0' | micc-keyframes --interval 0.1 --files-from - -0 | cmp - one
}

@test "micc-keyframes takes any name as a file's name" {
  mkdir names
  for name in 'a:b.mp4' '-x.mp4' '%d.MP4' $'new\nline.mp4' $'caf\xe9.mp4'; do cp "$CLIP" "names/$name"; done
  cd names
  micc-keyframes --interval 10 -o ../out -- *
  holds ../out 5 $((400 * 225))
}

@test "micc-keyframes walks folders, passing over what is no video" {
  mkdir -p in/old
  cp "$CLIP" in/a.mp4
  cp "$CLIP" in/old/b.mp4
  ln -s a.mp4 in/link.mp4
  echo 'export const x = 1;' >in/code.ts
  ff -i "$CLIP" -frames:v 1 in/still.jpg
  run --separate-stderr micc-keyframes --interval 10 --exclude old in -o out
  [[ $status == 0 && -z $stderr ]]
  holds out 1 $((400 * 225))
  micc-keyframes --interval 10 --images in -o out
  holds out 3 $((400 * 225))
}

@test "micc-keyframes reports unreadable files and does the rest" {
  echo words >notes.txt
  fails_with 3 "notes.txt: not a video" micc-keyframes notes.txt "$CLIP" absent.mp4 -o out
  [[ $stderr == *"absent.mp4: cannot open"* ]]
  micc-keyframes "$CLIP" | cmp - out
}

@test "micc-keyframes reads half a file, and FFmpeg says nothing" {
  head -c $(($(stat -c%s "$CLIP") / 2)) "$CLIP" >half.mp4
  fails_with 3 "half.mp4: cut short" micc-keyframes half.mp4 -o out
  [[ ${#stderr_lines[@]} == 1 && -s out ]]
}

@test "micc-keyframes writes nothing if it can read nothing" {
  cp "$CLIP" sibling.dat
  printf 'ffconcat version 1.0\nfile sibling.dat\n' >playlist.mp4
  : >empty.mp4
  mkdir bare
  fails_with 1 "playlist.mp4: not a video: it is a playlist" micc-keyframes playlist.mp4 -o out
  fails_with 1 "/dev/zero: not a regular file" timeout 20 micc-keyframes /dev/zero -o out
  fails_with 1 "no video was found" micc-keyframes bare -o out
  fails_with 1 "empty.mp4: the file is empty" micc-keyframes empty.mp4
  [[ -z $output && ! -e out ]]
}

@test "micc-keyframes refuses wrong usage and notices a full disk" {
  fails_with 2 "name a video" micc-keyframes
  fails_with 2 "--interval" micc-keyframes --interval 0 "$CLIP"
  fails_with 1 "No space left" micc-keyframes "$CLIP" -o /dev/full
}

@test "micc-keyframes finds every ordinary file whole" {
  need_data formats
  run --separate-stderr micc-keyframes "$DATA/formats" -o out
  [[ $status == 0 && -z $stderr ]]
  for video in "$DATA"/formats/*; do
    [[ $video == *.tsv || $video == *.mp3 ]] || grep -qF "$video" out
  done
}
