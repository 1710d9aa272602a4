#!/usr/bin/env bats
# micc-index when a decoder, a disk or another process gets in its way.

load helpers
load library

setup_file() { make_clips; }

teardown() {
  [[ -z ${writer:-} ]] || kill -9 "$writer" 2>/dev/null || true
}

# Starts micc-index, which then hangs in the file that contains $1, and sets `writer` to its process id.
start_stuck_writer() {
  FAULT=slow:60000 FAULT_PATH=$1 FAULT_LOG=$PWD/stuck LD_PRELOAD=$FAULTS micc-index "${@:2}" 3>&- &
  writer=$!
  eventually grep -qs '^child read' stuck
}

is_dead() { [[ $(cut -d' ' -f3 "/proc/$1/stat" 2>/dev/null) != [RSD] ]]; }

@test "a crash costs that file only, is reported once, and is tried once more" {
  add_clips v a b c d
  # The smallest goes last, when the worker has the others' results in hand.
  truncate -s 100000 v/a.mp4 && truncate -s 100001 v/c.mp4 && truncate -s 100002 v/d.mp4
  fails_with 3 'v/b.mp4: the decoder crashed (Segmentation fault)' with_fault signal:11 b.mp4 micc-index -j1 v
  listed 'v/a.mp4 indexed' 'v/b.mp4 failed' 'v/c.mp4 indexed' 'v/d.mp4 indexed'
  same_text "$(FAULT=signal:11 decoded_by v 2>&1)" b.mp4
  same_text "$(decoded_by v)"
  quietly micc-index v/b.mp4
  finds "$CLIPS/b.mp4" v/b.mp4
}

@test "a hang costs that file only, but a slow disk costs nothing" {
  add_clips v a b
  fails_with 3 'v/a.mp4: the decoder hung' with_fault slow:60000 a.mp4 micc-index --timeout 1 v
  listed 'v/a.mp4 failed' 'v/b.mp4 indexed'
  truncate -s 2M v/a.mp4 # so that reading takes twice the time-out
  quietly with_fault slow:80 a.mp4 micc-index --timeout 1 v
  listed 'v/a.mp4 indexed' 'v/b.mp4 indexed'
}

@test "a lack of memory, an I/O error and the kernel's killing a worker are not held against a file" {
  add_clips v a
  for fault in errno:12 errno:5 signal:9 signal:9; do
    fails_with 3 'v/a.mp4: ' with_fault $fault a.mp4 micc-index v
  done
  quietly micc-index v
  listed 'v/a.mp4 indexed'
}

@test "an unreadable moment does not cost an indexed file its place" {
  add_clips v a
  micc-index v
  chmod 600 v/a.mp4
  fails_with 3 'Input/output error' with_fault errno:5 a.mp4 micc-index v
  finds "$CLIPS/a.mp4" v/a.mp4
}

@test "a file that changes while it is read is left for the next run" {
  add_clips v a
  fails_with 3 'v/a.mp4: changed while it was being read' with_fault grow:8 a.mp4 micc-index v
  finds "$CLIPS/a.mp4"
  quietly micc-index v
  listed 'v/a.mp4 indexed'
}

@test "a file that does not fit in --memory fails alone, and is tried again" {
  add_clips v a
  ff -f lavfi -i color=s=8000x8000:r=1 -frames 2 -preset ultrafast v/huge.mp4
  fails_with 3 'v/huge.mp4: needs more memory than --memory allows' micc-index --memory 64 v
  listed 'v/a.mp4 indexed' 'v/huge.mp4 failed'
  fails_with 0 'v/huge.mp4: no usable picture' micc-index v
}

@test "a video with more postings than --memory holds is indexed whole" {
  ff -f lavfi -i 'color=gray:s=64x48:r=100,noise=alls=100:allf=t,scale=256:192' -t 1 -preset ultrafast -crf 35 second.mp4
  ff -stream_loop 79 -i second.mp4 -c copy long.mp4
  mkdir scratch
  TMPDIR=scratch fails_with 1 "scratch (\$TMPDIR): cannot write: No space" \
    with_fault full:8 scratch/ micc-index --interval 0.01 long.mp4
  listed
  quietly micc-index --interval 0.01 --memory 64 long.mp4
  [ "$(micc-dump --summary lib/segments/* | awk -F'\t' '$3 == "postings" { print $4 }')" -gt 1900000 ]
  quietly micc-library check
}

@test "more files than --memory has room to list are taken in parts" {
  add_clips v a
  mkdir v/many
  printf 'YUV4MPEG2 W2 H2 F1:1 Cmono\nFRAME\n....' | (cd v/many && tee {1..900}.y4m >/dev/null)
  for copy in {1..6}; do cp -r v/many "v/many$copy"; done
  ln v/a.mp4 v/z.mp4
  micc-index --memory 64 v 2>messages
  [ "$(grep -c 'no usable picture' messages)" = 6300 ]
  quietly micc-index --memory 64 v
  micc-dups --memory 64 v >groups
  run -1 grep '\.mp4' groups
  [ "$(micc-query "$CLIPS/a.mp4" | grep -c 'v/[az].mp4')" = 1 ]
}

@test "a second writer waits or is told who holds the lock, queries go on, and workers die with the driver" {
  add_clips v a
  micc-index v
  add_clips v b
  start_stuck_writer b.mp4 v
  launcher=$(pgrep -P "$writer")
  worker=$(pgrep -P "$launcher")
  fails_with 1 "lib: locked by process $writer (micc-index)" micc-index --no-wait v
  fails_with 1 "locked by process $writer" micc-library compact --no-wait
  finds "$CLIPS/a.mp4" v/a.mp4
  quietly micc-library check

  micc-index v 2>messages 3>&- &
  second=$!
  eventually grep -q "locked by process $writer (micc-index); waiting" messages
  kill -9 "$writer"
  wait $second
  listed 'v/a.mp4 indexed' 'v/b.mp4 indexed'
  eventually is_dead "$worker"
}

@test "work is committed while the run goes on" {
  add_clips v a b
  start_stuck_writer b.mp4 -j2 v
  eventually listed 'v/a.mp4 indexed'
  kill -9 "$writer"
  same_text "$(decoded_by v)" b.mp4
}
