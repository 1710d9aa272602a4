# For the tests of libraries. Load it after helpers.
# shellcheck shell=bash disable=SC2154  # Bats sets status, output and stderr.

CLIPS=$BATS_FILE_TMPDIR/clips
FAULTS=${MICC_BUILD:-$ROOT/build}/tests/faults.so
export MICC_LIBRARY=lib

# Usage: make_clip SEED SECONDS FILE [FFMPEG_OPTION...]; tiny, and unlike any of another seed.
make_clip() {
  ff -f lavfi -i "life=s=32x18:seed=$1:ratio=0.4:r=2,scale=192:108:flags=bicubic,gblur=sigma=2" -t "$2" \
    -pix_fmt yuv420p -preset ultrafast "${@:4}" "$3"
}

# Usage: tune SEED; a lavfi source of short notes in four voices, unlike any of another seed.
tune() {
  local voice sum=0
  for voice in 1 2 3 4; do
    sum+="+sin(PI*t*(3+$voice))*sin(2*PI*t*(300+2400*mod(sin(floor(t*(3+$voice))*12.9898+$1+$voice/7)*43758.5\\,1)))/5"
  done
  echo "aevalsrc=$sum:s=8000:d=12"
}

# Makes a.mp4 to d.mp4 in $CLIPS.
make_clips() {
  mkdir "$CLIPS"
  local name seed=0
  for name in a b c d; do make_clip $((++seed)) 4 "$CLIPS/$name.mp4" -movflags +faststart; done
}

# Usage: add_clips FOLDER NAME...
add_clips() {
  local name
  mkdir -p "$1"
  for name in "${@:2}"; do cp "$CLIPS/$name.mp4" "$1"; done
}

# Usage: add_many_names LIBRARY; so many, and so long, that its catalogue needs page files.
add_many_names() {
  local folder
  folder=many$(printf '/%0250d' {1..14})
  mkdir -p "$folder"
  (cd "$folder" && touch {1..700}.mp4)
  micc-index -l "$1" many 2>/dev/null || (($? == 3))
  compgen -G "$1/catalogue.*.pages" >/dev/null
}

# Usage: with_fault FAULT PATH_PART COMMAND...; see faults.cc.
with_fault() {
  FAULT=$1 FAULT_PATH=$2 LD_PRELOAD=$FAULTS "${@:3}"
}

# Usage: same_text FOUND WANTED_LINE...
same_text() {
  [[ $1 == "$(printf '%s\n' "${@:2}")" ]] || {
    printf 'wanted:\n%s\nfound:\n%s\n' "$(printf '%s\n' "${@:2}")" "$1"
    return 1
  }
}

# Usage: listed 'PATH STATUS'...; all that the library lists, with paths from the present folder.
listed() {
  local rows
  rows=$(micc-library list | tail -n +2 | cut -f1,2 | tr '\t' ' ')
  same_text "${rows//"$PWD/"/}" "$@"
}

# Usage: finds QUERY REFERENCE...; all that micc-query finds, in order of name.
finds() {
  local rows
  rows=$(micc-query --format jsonl "$1")
  rows=$(jq -r .reference <<<"$rows" | LC_ALL=C sort -u)
  same_text "${rows//"$PWD/"/}" "${@:2}"
}

# Runs micc-index, and prints the names of the videos that workers opened, which is those that were decoded.
decoded_by() {
  local ended=0
  : >calls
  FAULT_LOG=$PWD/calls with_fault "${FAULT:-}" .mp4 micc-index "$@" || ended=$?
  ((ended < 128)) || echo 'micc-index crashed'
  sed -n 's|^child open .*/||p' calls | LC_ALL=C sort -u
  return $ended
}

# Usage: flip_byte FILE OFFSET
flip_byte() {
  local byte
  byte=$(od -An -tu1 -j "$2" -N1 "$1")
  printf '%b' "\\x$(printf %x $((byte ^ 1)))" | dd of="$1" bs=1 seek="$2" conv=notrunc status=none
}

# Runs a command to which permissions apply, even if the tests run as root.
unprivileged() {
  if ((EUID == 0)); then setpriv --bounding-set -dac_override,-dac_read_search "$@"; else "$@"; fi
}
