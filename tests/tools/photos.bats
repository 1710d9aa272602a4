#!/usr/bin/env bats
# micc-dups on still images.

load helpers
load library
load guide

GONE='all of it is in the kept file'

# A JPEG segment with a TIFF directory that holds one tag, Artist.
exif() { printf '\xff\xe1\0\x22Exif\0\0MM\0*\0\0\0\x08\0\1\x01\x3b\0\2\0\0\0\4%s\0\0\0\0\0' "$1"; }
# The same with Orientation.
turn() { printf '\xff\xe1\0\x22Exif\0\0MM\0*\0\0\0\x08\0\1\x01\x12\0\3\0\0\0\1\0%b\0\0\0\0\0\0' "\\x0$1"; }
# Usage: COMMAND | tagged JPEG; puts a segment after the start of the file.
tagged() { head -c 2 "$1" && cat && tail -c +3 "$1"; }

setup_file() {
  mkdir "$CLIPS"
  cd "$CLIPS" || return
  "$ROOT/scripts/make-footage" 1 1 clip.mp4
  ff -i clip.mp4 -vf 'eq=saturation=0.5,noise=c0s=14' -frames:v 1 -q:v 2 first.jpg
  ff -i first.jpg -vf scale=400:-2 -q:v 6 small.jpg
  exif Ann | tagged first.jpg >photo.jpg
  touch -d 2020-01-01 photo.jpg
}

setup() {
  cd "$BATS_TEST_TMPDIR" || return
  mkdir Pictures
  cp -p "$CLIPS/photo.jpg" Pictures
  cd Pictures || return
}

# Usage: fates 'NAME KEEP REASON'...; the rows of micc-dups in order of name, less what the other file has.
fates() {
  local found
  found=$(micc-dups -l ../lib --media image --format jsonl .)
  same_text "$(jq -r '"\(.path | sub(".*/"; "")) \(.keep) \(.reason | sub(";.*"; ""))"' <<<"$found" | LC_ALL=C sort)" "$@"
}

@test "a recompression is redundant, also if it has the same tags or is stored turned" {
  cp "$CLIPS/small.jpg" 'photo (1).jpg'
  ff -i photo.jpg -q:v 8 ../rough.jpg -vf transpose=cclock -q:v 6 ../turned.jpg
  exif Ann | tagged ../rough.jpg >rough.jpg
  turn 6 | tagged ../turned.jpg >turned.jpg
  cp "$CLIPS/first.jpg" stripped.jpg
  cd .. && run_guide 'Find duplicate photos and sound files' && cd Pictures
  fates "photo (1).jpg no $GONE" 'photo.jpg yes best picture' "rough.jpg no $GONE" "stripped.jpg no $GONE" \
    "turned.jpg no $GONE"
  (($(wc -l <../spare-photos.txt) == 4))
}

@test "a copy stays for its own tags, a video or picture after its end, or its name" {
  exif Bob | tagged "$CLIPS/small.jpg" >tagged.jpg
  cat "$CLIPS/small.jpg" "$CLIPS/clip.mp4" >motion.jpg
  cat "$CLIPS/small.jpg" "$CLIPS/small.jpg" >gain.jpg
  cp "$CLIPS/small.jpg" cover.jpg
  fates 'cover.jpg yes players look for a picture of this name' \
    'gain.jpg yes it has further pictures, such as a gain map or a depth map' \
    'motion.jpg yes it has the video of a motion photo' 'photo.jpg yes best picture' \
    'tagged.jpg yes it has EXIF tags of its own'
}

@test "--one-each lists a photo beside the video that shows it, but not the photo's copies" {
  cp "$CLIPS"/{clip.mp4,small.jpg} .
  same_text "$(micc-dups -l ../lib --media video,image . | cut -f 1 | uniq)" group 1
  same_text "$(micc-dups -l ../lib --one-each)" "$PWD/clip.mp4" "$PWD/photo.jpg"
}

@test "edits are kept, and the next shot is in no group" {
  ff -i photo.jpg -vf eq=brightness=0.03 -q:v 6 bright.jpg -vf hue=s=1.5 -q:v 6 colour.jpg \
    -vf hflip -q:v 6 mirror.jpg -vf crop=iw*0.8:ih*0.9 -q:v 6 part.jpg \
    -vf drawbox=200:100:10:10:gray:fill -q:v 6 spot.jpg
  ff -i "$CLIPS/clip.mp4" -vf 'select=eq(n\,3),eq=saturation=0.5,noise=c0s=14' -frames:v 1 -q:v 6 next.jpg
  fates 'bright.jpg yes it has other brightness or contrast' 'colour.jpg yes it has other colours' \
    'mirror.jpg yes it is mirrored' 'part.jpg yes it shows part of the picture' 'photo.jpg yes oldest of equal copies'
}

@test "an original does not go for a larger or finer copy that was made from it" {
  rm photo.jpg
  cp "$CLIPS/small.jpg" original.jpg
  ff -i original.jpg -vf scale=iw*2:-2 -q:v 2 doubled.jpg -qmin 1 -q:v 1 resaved.jpg unpacked.png
  quietly micc-dups -l ../lib --media image --redundant .
  (($(micc-dups -l ../lib --format jsonl | wc -l) == 4))
}

@test "HEIC and AVIF are read, and stand in for a JPEG that was made from them" {
  ff -i photo.jpg ../photo.png
  rm photo.jpg
  heif-enc -q 70 -p preset=ultrafast ../photo.png -o IMG_1.HEIC
  heif-convert IMG_1.HEIC ../shown.png
  ff -i ../shown.png -vf scale=400:-2 -q:v 6 sent.jpg
  fates 'IMG_1.HEIC yes best picture' "sent.jpg no $GONE"
  ff -i "$CLIPS/small.jpg" -cpu-used 8 -usage realtime ../query.avif
  [[ $(micc-query -l ../lib --format jsonl ../query.avif | jq -r .kind) == $'duplicate\nduplicate' ]]
  head -c 2000 IMG_1.HEIC >../cut.heic
  fails_with 3 'cut.heic: cannot read this HEIC or AVIF image' micc-index -l ../lib ../cut.heic
}
