#!/usr/bin/env bats
# micc-query --timeline with its formats, and the segments that micc-dups --overlaps finds in a series.
# shellcheck disable=SC2154  # Bats sets stderr.

load helpers
load library
load guide

# Usage: edit OUT CLIP:FIRST_FRAME:FRAMES[:FILTER]...
edit() {
  local shot clip first frames filter inputs=() graph='' ends='' n=0
  for shot in "${@:2}"; do
    IFS=: read -r clip first frames filter <<<"$shot"
    inputs+=(-i "$CLIPS/$clip.mp4")
    graph+="[$n]trim=start_frame=$first:end_frame=$((first + frames)),setpts=PTS-STARTPTS,${filter:-null}[s$n];"
    ends+="[s$((n++))]"
  done
  ff "${inputs[@]}" -lavfi "$graph${ends}concat=$n" -r 25 -preset ultrafast "$1"
}

setup_file() {
  mkdir "$CLIPS"
  local name seed=0
  for name in a b c d e; do
    "$ROOT/scripts/make-footage" $((++seed)) 4 "$CLIPS/large.mp4"
    ff -i "$CLIPS/large.mp4" -vf scale=320:180 -preset ultrafast "$CLIPS/$name.mp4"
  done
  edit "$CLIPS/film.mp4" a:25:50 b:40:20 c:0:30 b:0:35:hflip a:10:25
}

setup() {
  cd "$BATS_TEST_TMPDIR" || return
  add_clips rushes a b
  cp "$CLIPS/film.mp4" .
}

# Prints each item of an edit list as OpenTimelineIO reads it: its name, its frames, and any other speed.
read_edl() {
  "${MICC_BUILD:-$ROOT/build}/venv/bin/python" - "$1" <<'END'
import sys
import opentimelineio as otio
timeline = otio.adapters.read_from_file(sys.argv[1], rate=25)
for item in timeline.tracks[0]:
    first = round(item.source_range.start_time.value / 5) * 5
    speeds = [f"x{effect.time_scalar:.0f}" for effect in item.effects]
    print(item.name or "gap", first, round(item.duration().value), *speeds)
END
}

chapters_of() { ffprobe -v error -show_chapters -of json "$1" | jq -r '.chapters[] | "\(.start_time[:4]) \(.tags.title)"'; }

@test "the guide's time line has each shot to the frame, as rows, as an edit list and as chapters" {
  run_guide 'Take an edit apart'
  same_text "$(tail -n +2 sources.tsv | cut -f 2,5,6,12 | tr '\t' ' ' | sed 's|.*/||')" 'a.mp4 0.00 2.00 none' \
    'b.mp4 2.00 2.80 none' ' 2.80 4.00 ' 'b.mp4 4.00 5.40 mirrored' 'a.mp4 5.40 6.40 none'
  same_text "$(read_edl film.edl)" 'a.mp4 25 50' 'b.mp4 40 20' 'gap 0 30' 'b.mp4 0 35' 'a.mp4 10 25'
  same_text "$(chapters_of film-with-chapters.mkv)" '0.00 a.mp4' '2.00 b.mp4' '2.80 No source' '4.00 b.mp4' '5.40 a.mp4'
  micc-report sources.tsv | grep -c '/9j/'
}

@test "a source's own cuts make no rows, but an insert does, and another speed is kept" {
  micc-index film.mp4 "$CLIPS/e.mp4"
  cp film.mp4 "$CLIPS/source.mp4"
  edit again.mp4 source:0:105 d:0:20 source:125:35 e:0:100:framestep=2,setpts=N/25/TB
  micc-query --format edl - <again.mp4 >again.edl
  same_text "$(read_edl again.edl)" 'film.mp4 0 105' 'gap 0 20' 'film.mp4 125 35' 'e.mp4 0 50 x2'
}

@test "names and labels stay text in both formats" {
  local name=$'a=b;#\n[CHAPTER]\\'
  mv rushes/a.mp4 "$name"
  micc-index "$name" rushes
  printf 'path,label\nrushes/b.mp4,"x=1; #2"\n' | micc-library label -
  micc-query --format chapters film.mp4 >chapters.txt
  ff -i film.mp4 -i chapters.txt -map_chapters 1 -c copy out.mkv
  run -0 chapters_of out.mkv
  [[ ${#lines[@]} == 5 && ${lines[0]} == '0.00 a=b;#'*'[CHAPTER]'\\* && ${lines[1]} == '2.00 x=1; #2' ]]
  micc-query --format edl film.mp4 >film.edl
  run -0 read_edl film.edl
  [[ ${#lines[@]} == 5 ]]
}

@test "what has no source is one gap, and what has no time line is refused" {
  micc-index rushes
  run -0 micc-query --timeline --exit-code --format jsonl "$CLIPS/d.mp4"
  jq -se 'length == 1 and .[0].kind == "gap" and .[0].query_end == 4' <<<"$output"
  run -4 micc-query --timeline --exit-code film.mp4
  fails_with 2 'for one video' micc-query --format edl rushes
  fails_with 2 'does not go with' micc-query --timeline --top 3 film.mp4
  fails_with 1 absent.mp4 micc-query --format chapters absent.mp4
  fails_with 3 absent.mp4 micc-query --timeline absent.mp4 film.mp4
}

@test "the guide's series has a group for the intro and one for the credits, under lasting numbers" {
  mkdir series
  edit series/1.mp4 a:0:75 c:0:100 b:0:75
  edit series/2.mp4 d:0:25 a:0:75 d:25:75 b:0:75
  edit series/3.mp4 e:0:50 a:0:75 e:50:50:negate,vflip e:0:100:transpose,scale=320x180,setsar=1 b:0:75
  run_guide 'Find the intro and the credits of a series'
  same_text "$(awk -F '\t' 'NR > 1 { sub(".*/", "", $2); printf "%s %s %.0f %.0f\n", $1, $2, $3, $4 }' skip.tsv)" \
    '1 1.mp4 0 3' '1 2.mp4 1 4' '1 3.mp4 2 5' '2 1.mp4 7 10' '2 2.mp4 7 10' '2 3.mp4 11 14'
  # Each episode has both in common with each of the others, at offsets that are a second or two apart.
  [[ $(micc-query series | grep -c overlap) == 12 ]]
  run -0 micc-dups --overlaps --format table series
  [[ ${lines[3]} == *' 1 '*/3.mp4*' 0:02-0:05'* ]]
  micc-report segments.tsv | grep -c '/9j/'
}
