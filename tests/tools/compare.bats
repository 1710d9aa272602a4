#!/usr/bin/env bats
# micc-compare, and --min-score in the three tools that have it.

load helpers

V=$BATS_FILE_TMPDIR

setup_file() {
  cd "$V" || return
  "$ROOT/scripts/make-footage" -f 30 1 4 original.mp4
  "$ROOT/scripts/make-footage" -f 30 2 4 later.mp4
  "$ROOT/scripts/make-footage" 3 2 stranger.mp4
  ff -ss 1 -i original.mp4 -vf "hflip,drawtext=text=HELLO:fontsize=40:box=1:x=20:y=20" -preset veryfast copy.mp4
}

# Usage: finding NAME QUERY REFERENCE; prints its value and its note.
finding() {
  micc-compare --explain --format jsonl "${@:2}" | jq -er --arg name "$1" 'select(.finding == $name) | "\(.value): \(.note)"'
}

@test "it prints the rows of micc-query, and makes no library" {
  micc-compare "$V/copy.mp4" "$V/original.mp4" >compared
  [[ ! -e $XDG_DATA_HOME ]]
  micc-index -l lib "$V/original.mp4"
  micc-query -l lib "$V/copy.mp4" | cmp - compared
  [[ $(tail -n +2 compared | cut -f4,12) == $'excerpt\tmirrored' ]]
}

@test "another moment has a row only with --similar" {
  quietly micc-compare --format jsonl "$V/later.mp4" "$V/original.mp4"
  [[ $(micc-compare --similar --format jsonl "$V/later.mp4" "$V/original.mp4" | jq -r .kind) == similar ]]
}

@test "the explanation names the stage that decided" {
  [[ $(finding decided_by "$V/copy.mp4" "$V/original.mp4") == "judge: the same footage: "* ]]
  [[ $(finding decided_by "$V/later.mp4" "$V/original.mp4") == "judge: the same scene, but "* ]]
  [[ $(finding decided_by "$V/stranger.mp4" "$V/original.mp4") == @(votes|geometry|pictures):* ]]
  ff -f lavfi -i color=black:d=1 black.mp4
  [[ $(finding decided_by black.mp4 "$V/original.mp4") == "features: a file has no usable picture" ]]
}

@test "the explanation has the row's score, and weights that account for it" {
  micc-compare --explain --format jsonl "$V/copy.mp4" "$V/original.mp4" >explained
  score=$(micc-compare --format jsonl "$V/copy.mp4" "$V/original.mp4" | jq .score)
  # The other two ways to be a copy add at most log 3.
  jq -es --argjson score "$score" 'INDEX(.finding) as $by | ($by.same_footage.value - ([.[].weight | numbers] | add))
    as $rest | $by.score.value == $score and $rest > -0.2 and $rest < 1.3' explained
}

@test "the page shows aligned frames, marks what differs, and escapes names" {
  cp "$V/copy.mp4" '<script>.mp4'
  quietly micc-compare --format html -o page.html '<script>.mp4' "$V/original.mp4"
  (($(grep -c 'data:image/jpeg.*<polygon.*data:image/jpeg' page.html) >= 3))
  grep -F '&#60;script>.mp4' page.html
  run ! grep '<script' page.html
  quietly micc-compare --format html -o miss.html "$V/stranger.mp4" "$V/original.mp4"
  grep -q 'data:image/jpeg.*data:image/jpeg' miss.html
}

@test "a still image can be either file" {
  ff -ss 2 -i "$V/original.mp4" -frames:v 1 shot.png
  [[ $(micc-compare --format jsonl shot.png "$V/original.mp4" | jq -r .kind) == excerpt ]]
  [[ $(micc-compare --format jsonl shot.png shot.png | jq -r .kind) == duplicate ]]
}

@test "a file that cannot be read is named" {
  echo words >notes.txt
  fails_with 1 notes.txt: micc-compare notes.txt "$V/original.mp4"
  fails_with 1 "gone.mp4: cannot open: No such file" micc-compare "$V/original.mp4" gone.mp4
  fails_with 2 REFERENCE micc-compare "$V/original.mp4"
  ff -i "$V/original.mp4" -c copy -movflags +faststart whole.mp4
  head -c $(($(stat -c%s whole.mp4) * 3 / 4)) whole.mp4 >cut.mp4
  fails_with 3 cut.mp4: micc-compare whole.mp4 cut.mp4
}

@test "--min-score draws the same line in all three tools" {
  export MICC_LIBRARY=lib
  micc-index "$V/original.mp4" "$V/copy.mp4"
  score=$(micc-compare --format jsonl "$V/copy.mp4" "$V/original.mp4" | jq .score)
  below=$(jq -n "$score - 0.02") above=$(jq -n "$score + 0.02")
  micc-query --format jsonl --min-score "$below" "$V/copy.mp4" | jq -e .score
  micc-dups --format jsonl --min-score "$below" | jq -es 'length == 2'
  quietly micc-compare --format jsonl --min-score "$above" "$V/copy.mp4" "$V/original.mp4"
  quietly micc-query --format jsonl --min-score "$above" --top 3 "$V/copy.mp4"
  quietly micc-dups --format jsonl --min-score "$above"
}
