#!/usr/bin/env bats
# micc-query --follow.
# shellcheck disable=SC2154  # Bats sets stderr.

load helpers
load library
load guide

setup_file() {
  cd "$BATS_FILE_TMPDIR" || return
  local seed
  for seed in 1 2 3; do "$ROOT/scripts/make-footage" $seed 4 $seed.mp4; done
  # Each has one entry, so a reader that waits for the next would be late.
  for seed in 1 2 3; do
    ff -i $seed.mp4 -s 256x144 -c libx264 -preset veryfast $seed.ts -s 192x144 -q 4 -c mpeg2video $seed-mpeg2.ts
  done
  micc-index 1.mp4 2.mp4
}

setup() {
  cd "$BATS_TEST_TMPDIR" || return
  cp -r "$BATS_FILE_TMPDIR"/{*.ts,*.mp4,lib} .
}

teardown() { [[ -z ${FOLLOWER-} ]] || kill "$FOLLOWER" 2>/dev/null || true; }

# Each row on stdin as 'REFERENCE START END', in whole seconds.
airings() { awk -F '\t' 'NR > 1 { sub(/.*\//, "", $2); printf "%s %.0f %.0f\n", $2, $5, $6 }'; }
has_rows() { (($(wc -l <rows.tsv) > $1)); }

# Starts a follower in the background, whose rows go to rows.tsv.
follow() {
  : >rows.tsv
  micc-query --follow "$@" >rows.tsv 2>messages 3>&- &
  FOLLOWER=$!
}

@test "each airing is one row, across joins and changes of size and codec" {
  local before
  before=$(date -u +%FT%T)
  run -4 --separate-stderr micc-query --follow --exit-code --name one < <(cat 1.ts 1.ts 3.ts 2-mpeg2.ts 3-mpeg2.ts 1.ts)
  same_text "$(airings <<<"$output")" '1.mp4 0 4' '1.mp4 4 8' '2.mp4 12 16' '1.mp4 20 24'
  [[ -z $stderr && ${lines[0]} == *$'\tclock_start\tclock_end' && ${lines[1]} == one$'\t'*contains* ]]
  [[ ${lines[1]##*$'\t'} =~ ^[0-9-]{10}T[0-9:]{8}\.[0-9]{3}Z$ && ${lines[1]##*$'\t'} > $before ]]
}

@test "a recording whose picture changes shape is searched as a file just as well" {
  ff -i 3.mp4 -vf scale=96:256,setsar=1 -c libx264 -preset veryfast upright.ts
  ff -i 1.mp4 -vf scale=240:136,pad=400:170:150:20:gray,setsar=1 -c libx264 -preset veryfast inset.ts
  cat upright.ts inset.ts 2.ts >recording.ts
  micc-query recording.ts >rows.tsv
  same_text "$(airings <rows.tsv | sort)" '1.mp4 4 8' '2.mp4 8 12'
  same_text "$(cut -f 12 rows.tsv | sort)" edits inset none
}

@test "a stream may start again in another container" {
  {
    ff -i 1.ts -c copy -f matroska -
    ff -i 2.ts -c copy -f flv -
    ff -i 3.ts -c copy -f mp4 -movflags frag_keyframe+empty_moov -
    ff -i 2-mpeg2.ts -c copy -f matroska -
    cat 1.ts
  } >stream
  same_text "$(micc-query --follow <stream | airings)" '1.mp4 0 4' '2.mp4 4 8' '2.mp4 12 16' '1.mp4 16 20'
}

@test "a row comes within three seconds of stream, while the pipe is open" {
  ff -i 1.mp4 -i 3.mp4 -lavfi '[0]trim=0:2.5[a];[1]trim=0:3[b];[a][b]concat,scale=256:144' -c libx264 -preset veryfast \
    -x264-params scenecut=0 cut.ts
  mkfifo fifo
  follow fifo
  exec 8>fifo
  cat cut.ts >&8
  eventually has_rows 1
  exec 8>&-
  wait "$FOLLOWER"
  [[ $(airings <rows.tsv) == '1.mp4 0 '[23] ]]
}

@test "a growing file is followed through a rotation, with the references added meanwhile, until a signal" {
  cat 1.ts 3.ts >live.ts
  follow live.ts
  eventually has_rows 1
  micc-index 3.mp4
  cat 2.ts >>live.ts
  eventually has_rows 2
  cp 1.ts new.ts
  cat 3.ts >>new.ts
  mv new.ts live.ts
  eventually has_rows 4
  kill "$FOLLOWER"
  wait "$FOLLOWER"
  same_text "$(airings <rows.tsv | sed '$s/ [0-9]*$//')" '1.mp4 0 4' '3.mp4 4 8' '2.mp4 8 12' '1.mp4 12 16' '3.mp4 16'
}

@test "a stream that is joined in the middle, and loses and garbles packets, is followed on" {
  {
    tail -c 9000 3.ts
    head -c 20000 1-mpeg2.ts
    head -c 3000 /dev/zero
    tail -c +25001 1-mpeg2.ts
    cat 3-mpeg2.ts 2-mpeg2.ts
  } >stream.ts
  run -3 --separate-stderr micc-query --follow --idle 0.2 stream.ts
  [[ $(airings <<<"$output" | cut -d ' ' -f 1 | xargs) == '1.mp4 2.mp4' && $stderr == *'stream.ts: damaged at '* ]]
}

@test "one wrong timestamp does not put the clock out" {
  local starts byte
  mapfile -t starts < <(LC_ALL=C grep -obUaP '\x00\x00\x01\xe0' 1.ts | cut -d : -f 1)
  # Bytes 10 and 11 of a packet's header are high bits of the time of showing.
  for byte in $((starts[30] + 10)) $((starts[61] + 11)); do
    printf '\x21' | dd of=1.ts bs=1 seek=$byte conv=notrunc status=none
  done
  same_text "$(cat 1.ts 2.ts | micc-query --follow | airings)" '1.mp4 0 4' '2.mp4 4 8'
}

@test "a decoder that dies costs a few frames" {
  mkfifo fifo
  follow fifo
  exec 8>fifo
  cat 1-mpeg2.ts 3-mpeg2.ts >&8
  eventually has_rows 1
  kill -SEGV "$(pgrep -P "$(pgrep -P "$FOLLOWER")")"
  cat 3-mpeg2.ts 2-mpeg2.ts >&8
  exec 8>&-
  wait "$FOLLOWER" || (($? == 3))
  [[ $(airings <rows.tsv | cut -d ' ' -f 1 | xargs) == '1.mp4 2.mp4' && $(<messages) == *'the decoder crashed'* ]]
}

@test "what is no stream, and wrong usage, are refused" {
  fails_with 1 '-: not a video: it is text' micc-query --follow < <(yes)
  fails_with 1 '-: it ended before any picture came' micc-query --follow </dev/null
  fails_with 1 '/dev/zero: neither a pipe nor a regular file' micc-query --follow /dev/zero
  fails_with 2 '--follow watches one stream' micc-query --follow 1.ts 2.ts
  fails_with 2 '--top does not go with --follow' micc-query --follow --top 3 1.ts
}

@test "the guide's example of watching a channel" {
  mkdir adverts web
  cp 1.mp4 adverts
  cat 3.ts 1.ts 3.ts >web/channel.ts
  run_guide 'Watch a live stream'
  [[ $(airings <airings.tsv) == '1.mp4 4 8' ]]
}
