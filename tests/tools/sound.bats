#!/usr/bin/env bats
# shellcheck disable=SC2154  # Bats sets status, output and stderr.

load helpers
load library
load nodes

setup_file() {
  mkdir "$CLIPS"
  cd "$CLIPS" || return
  make_clip 1 12 mute-a.mp4
  make_clip 2 12 mute-b.mp4
  ff -f lavfi -i "$(tune 1)" -f lavfi -i "$(tune 2)" -map 0 one.wav -map 1 two.wav
  ff -i mute-a.mp4 -i mute-b.mp4 -i one.wav -i two.wav \
    -map 0 -map 2 -c:v copy a.mp4 -map 0 -map 3 -c:v copy dub.mp4 -map 1 -map 2 -c:v copy b.mp4 \
    -map 0 -map 2 -preset ultrafast recode.mp4 -map 2 -ss 2.5 -t 5 -ar 44100 cut.mp3
  ff -i mute-a.mp4 -frames:v 1 slide.png
  ff -loop 1 -r 2 -i slide.png -i one.wav -i two.wav \
    -map 0 -map 1 -t 12 -pix_fmt yuv420p -preset ultrafast lecture-1.mp4 \
    -map 0 -map 2 -t 12 -pix_fmt yuv420p -preset ultrafast lecture-2.mp4 \
    -map 0 -map 1 -ss 4 -t 6 -pix_fmt yuv420p -preset ultrafast lecture-1-cut.mp4
}

# Usage: rows COLUMNS ARGUMENT...; those columns of micc-query's rows in order of name, with references by base name.
rows() {
  micc-query --format jsonl "${@:2}" | jq -r ".reference |= sub(\".*/\"; \"\") | [$1] | join(\" \")" | LC_ALL=C sort
}

@test "a sound file finds its place in videos and sound files" {
  quietly micc-index "$CLIPS"/{a.mp4,dub.mp4,one.wav}
  same_text "$(rows '.reference, .kind, .by, (.query_start, .query_end, .reference_start, .reference_end | . * 5 | round / 5)' "$CLIPS/cut.mp3")" \
    'a.mp4 excerpt sound 0 5 2.6 7.6' 'one.wav excerpt sound 0 5 2.6 7.6'
  quietly micc-library check
}

@test "shared music is a match only when asked for, and a dub is a copy" {
  micc-index "$CLIPS"/{a,b,dub,mute-a}.mp4
  same_text "$(rows '.reference, .by, .edits' "$CLIPS/recode.mp4")" 'a.mp4 both none' 'dub.mp4 picture other-sound' 'mute-a.mp4 picture none'
  same_text "$(rows '.reference, .by' --by sound "$CLIPS/recode.mp4")" 'a.mp4 sound' 'b.mp4 sound'
  same_text "$(rows '.reference, .by' --by any "$CLIPS/recode.mp4")" 'a.mp4 both' 'b.mp4 sound' 'dub.mp4 picture' 'mute-a.mp4 picture'
  micc-dups --prefer "$CLIPS" --format jsonl >groups
  same_text "$(jq -r '[(.path | sub(".*/"; "")), .keep] | join(" ")' groups | sort)" 'a.mp4 yes' 'dub.mp4 yes' 'mute-a.mp4 no'
  same_text "$(jq -r 'select(.keep == "yes" and .relation != "head") | .edits' groups)" other-sound
}

@test "micc-compare says what the sound showed, and when it decided" {
  found() { micc-compare --explain "${@:2}" | awk -F'\t' -v wanted="^($1)$" '$2 ~ wanted { print $3 }'; }
  same_text "$(found 'says|decided_by' "$CLIPS"/{recode,a}.mp4)" same judge
  same_text "$(found 'says|decided_by' "$CLIPS"/lecture-{1,2}.mp4)" other sound
  same_text "$(found 'speed|decided_by' "$CLIPS"/{cut.mp3,a.mp4})" 1.000 hearing
  same_text "$(found decided_by "$CLIPS"/{cut.mp3,two.wav})" landmarks
  same_text "$(found decided_by --by any "$CLIPS"/{a,b}.mp4)" hearing
  fails_with 0 'mute-a.mp4: no usable sound' micc-compare --by sound "$CLIPS"/{a,mute-a}.mp4
  quietly micc-compare --format html -o why.html "$CLIPS"/{cut.mp3,a.mp4}
  same_text "$(grep -o 'The sound around [0-9]' why.html)" 'The sound around '{2,5}
}

@test "a report draws the sound of a match by sound, and of a dub" {
  micc-index "$CLIPS"/dub.mp4 "$CLIPS"/one.wav
  micc-query "$CLIPS"/{cut.mp3,recode.mp4} >matches.tsv
  quietly micc-report matches.tsv -o page.html
  same_text "$(grep -ac '"shown":true,"sound":true' page.html)" 12
  "$ROOT/scripts/open-page" page.html --dump-dom | sed '/id="sheet"/,$d' >dom
  grep -q 'by its sound' dom
  grep -q 'other-sound' dom
  grep -q 'sound of reference 0:05.0' dom
}

@test "exports and merged libraries keep their sound" {
  micc-index -l first "$CLIPS/a.mp4"
  micc-index -l second "$CLIPS/one.wav"
  micc-library -l first export -o first.micc
  quietly micc-library merge first.micc second
  same_text "$(rows '.kind, .by' "$CLIPS/cut.mp3")" 'excerpt sound' 'excerpt sound'
  quietly micc-library check
}

@test "sound tells two lectures on one slide apart, and places a cut" {
  micc-index "$CLIPS"/lecture-{1,2}.mp4
  same_text "$(rows '.reference, .kind, .by, (.reference_start | round)' "$CLIPS/lecture-1-cut.mp4")" 'lecture-1.mp4 excerpt both 4'
  same_text "$(micc-dups | wc -l)" 1
}

@test "folders give sound files only with --media sound" {
  mkdir folder
  cp "$CLIPS"/{a.mp4,one.wav} folder
  ff -i "$CLIPS/two.wav" folder/only-sound.mp4
  quietly micc-index folder
  listed 'folder/a.mp4 indexed' 'folder/only-sound.mp4 not-video'
  quietly micc-index --media video,sound folder
  listed 'folder/a.mp4 indexed' 'folder/one.wav indexed' 'folder/only-sound.mp4 indexed'
}

@test "--no-sound leaves it out, for good" {
  micc-index --no-sound "$CLIPS/a.mp4"
  fails_with 3 'it has only sound' micc-index "$CLIPS/one.wav"
  fails_with 2 'made with --no-sound' micc-query --by sound "$CLIPS/recode.mp4"
  same_text "$(rows .by "$CLIPS/recode.mp4")" picture
  micc-index -l other "$CLIPS/a.mp4"
  fails_with 1 'needs a new library' micc-index -l other --no-sound "$CLIPS/b.mp4"
}

@test "coded silence, hum and noise are no evidence" {
  ff -f lavfi -i anullsrc -f lavfi -i sine=440 -f lavfi -i 'aevalsrc=mod(t*50\,1)/4:s=16000' -f lavfi -i anoisesrc=c=pink:seed=1 \
    -map 0 -t 8 silence.m4a -map 1 -t 8 tone.m4a -map 2 -t 8 hum.mp3 -map 3 -t 8 noise.m4a
  run -0 micc-index silence.m4a tone.m4a hum.mp3 noise.m4a
  same_text "$(grep -c 'no usable sound' <<<"$output")" 4
  cp noise.m4a again.m4a
  fails_with 0 'again.m4a: no usable sound' micc-query again.m4a
  ((${#lines[@]} == 1))
}

@test "damaged or cut-off sound leaves all the pictures indexed" {
  ff -i "$CLIPS/a.mp4" -c copy -bsf:a noise=3 garbled.mp4
  fails_with 3 'garbled.mp4: indexed in part: a sound track is damaged' micc-index garbled.mp4
  same_text "$(rows '.reference, .kind' "$CLIPS/mute-a.mp4")" 'garbled.mp4 duplicate'

  # All of the pictures, and then the sound.
  ff -i "$CLIPS/b.mp4" -c copy -movflags +faststart -chunk_duration 100000000 whole.mp4
  head -c -10000 whole.mp4 >cut.mp4
  fails_with 3 'cut short: read 12.0 s of 12.0 s' micc-index cut.mp4
}

@test "a library of release 0.1 gets its sound at the next run, and no picture is decoded" {
  stored=$ROOT/tests/stored/0.1-sound
  cp -r "$stored/library" lib
  mkdir v
  micc-library relocate /micc-stored v
  quietly micc-index --files-from /dev/null
  same_text "$(rows '.reference, .by' "$stored/query.mp4")" 'a.mp4 picture'
  same_text "$(rows .reference --by sound "$stored/query.mp4")"

  cp "$stored/video.mp4" v/a.mp4
  touch -d @1000000000 v/a.mp4
  micc-dump lib/segments/*.ifi | grep '"record":"posting"' >postings
  quietly micc-index v
  same_text "$(rows '.reference, .kind' --by sound "$stored/query.mp4")" 'a.mp4 duplicate'
  micc-dump lib/segments/*.ifi | grep '"record":"posting"' | cmp - postings
  same_text "$(micc-library list | cut -f3 | sed -n 2p)" "$(cut -f3 "$stored/listing.tsv" | sed -n 2p)"
  same_text "$(rows '.reference, .by' "$stored/query.mp4")" 'a.mp4 both'
  same_text "$(decoded_by v)"
}

@test "the pipeline stores what micc-index does" {
  cp "$CLIPS/a.mp4" .
  micc-index a.mp4
  micc-sound "$PWD/a.mp4" >a.fingerprints
  micc-keyframes "$PWD/a.mp4" | micc-sift >a.features
  micc-ifi a.fingerprints a.features | cmp - lib/segments/*.ifi
  cat a.features a.fingerprints | micc-ifi | cmp - lib/segments/*.ifi
  same_text "$(micc-dump a.fingerprints | jq -r .record | uniq)" header slice sound
  same_text "$(micc-dump lib/segments/*.ifi | jq -r .record | uniq)" header video sound posting landmark
  micc-sound --name piped - <"$CLIPS/one.wav" | micc-ifi >one.ifi
  same_text "$(rows .reference --index one.ifi "$CLIPS/cut.mp3")" piped
}

@test "nodes give the same answers" {
  make_nodes one two
  micc-index "$CLIPS"/{a.mp4,dub.mp4,one.wav}
  micc-index -l far --nodes nodes "$CLIPS"/{a.mp4,dub.mp4,one.wav}
  micc-query --by any "$CLIPS"/{cut.mp3,recode.mp4} >here.tsv
  micc-query -l far --nodes nodes --by any "$CLIPS"/{cut.mp3,recode.mp4} | cmp - here.tsv
  same_text "$(wc -l <here.tsv)" 6
}
