#!/usr/bin/env bats
# micc-dups on sound files.

load helpers
load library

setup_file() {
  mkdir "$CLIPS"
  cd "$CLIPS" || return
  # A coder wastes bits on pure tones, and then does not show as the child.
  ff -f lavfi -i "$(tune 1)" -f lavfi -i anoisesrc=c=pink:a=0.2:r=22050:seed=1 -filter_complex '[0]aresample=22050[a];[a][1]amix=duration=first' -t 8 song.wav
  ff -i song.wav song.flac song.aiff -b:a 24k song.mp3 -b:a 24k song.aac -ss 2.3 -t 4 cut.flac
}

# Usage: fates ARGUMENT...; each member's base name, whether it is kept, and why, in order of name.
fates() {
  micc-dups --format jsonl "$@" |
    jq -r '[(.path | sub(".*/"; "")), .keep, (select(.keep == "yes" and .relation != "head") | .reason | sub(";.*"; ""))] | join(" ")' | LC_ALL=C sort
}

@test "sound files are grouped with --media sound, under the smallest that has every sample" {
  mkdir music
  cp "$CLIPS"/* music
  ff -i music/song.wav -af asetrate=24000 music/fast.wav
  ff -f lavfi -i "$(tune 2)" music/other.wav
  ff -f lavfi -i testsrc2=s=160x90:r=5:d=8 -i music/song.wav -preset ultrafast music/video.mp4
  same_text "$(fates music)"
  same_text "$(fates --media video,sound music)" 'cut.flac yes it is a cut of the other' 'fast.wav yes it plays at another speed' \
    'song.aac no' 'song.aiff no' 'song.flac yes' 'song.mp3 no' 'song.wav no'
  fates --excerpts | grep -x 'cut.flac no'
}

@test "a master of 24 bits heads the copy that was cut down to 16" {
  ff -i "$CLIPS/song.wav" -af volume=0.9:precision=double,dcshift=0.01 -sample_fmt s32 master.flac
  ff -i master.flac cut-down.wav
  same_text "$(fates master.flac cut-down.wav)" 'cut-down.wav no' 'master.flac yes'
}

@test "tags, cover pictures, hidden bytes and sidecars keep a sound file" {
  mkdir music best
  cd music
  ff -f lavfi -i testsrc2=s=32x32 -frames:v 1 ../cover.png
  title=(-metadata 'title=Café ☕')
  ff -i "$CLIPS/song.flac" -c copy "${title[@]}" ../best/song.flac
  ff -i "$CLIPS/song.mp3" -c copy "${title[@]}" titled-3.mp3 -c copy "${title[@]}" -id3v2_version 3 titled-4.mp3 \
    -c copy -metadata artist=Someone credited.mp3 -c copy -metadata encoder=x lyrics.mp3
  ff -i "$CLIPS/song.mp3" -i ../cover.png -map 0 -map 1 -c copy covered.mp3
  ff -i "$CLIPS/song.wav" -c copy "${title[@]}" titled.wav -c copy -write_bext 1 recorder.wav
  echo '[00:01]la' >lyrics.lrc
  for kind in mp3 aac flac wav aiff; do { cat "$CLIPS/song.$kind" && echo "a note in $kind"; } >"appended.$kind"; done
  { cat "$CLIPS/song.mp3" && printf 'TAG%-124s\377' 'An old title'; } >old.mp3
  { printf 'ID3\3\0\0\0\0\0\20POPM\0\0\0\6\0\0me\0\377\0\1' && cat "$CLIPS/song.mp3"; } >rated.mp3
  micc-dups --media sound --prefer ../best ../best . >groups.tsv
  same_text "$(wc -l <groups.tsv)" 16
  same_text "$(awk -F'\t' '$2 == "no" { sub(".*/", "", $3); print $3 }' groups.tsv | LC_ALL=C sort)" titled-3.mp3 titled-4.mp3 titled.wav
}

@test "a voice over the music keeps a file, and two talks over one tune are no duplicates" {
  for seed in 2 3; do
    ff -i "$CLIPS/song.wav" -f lavfi -i "$(tune $seed)" -filter_complex 'amix=duration=first:weights=1 0.8' talk-$seed.wav
  done
  same_text "$(fates talk-{2,3}.wav)"
  same_text "$(micc-dups --overlaps | cut -f5)" relation head overlap
  ff -i "$CLIPS/song.wav" -f lavfi -i "$(tune 2)" -filter_complex "[1]volume='between(t,4,4.6)/3':eval=frame[a];[0][a]amix=duration=first:normalize=0" -b:a 24k marked.mp3
  fates "$CLIPS/song.flac" marked.mp3 | grep -E '^marked.mp3 yes it has other sound at 0:0[34]'
}
