#!/usr/bin/env bats
# The tools that decode, when one file crashes the decoder, hangs it or needs too much memory. index-faults.bats and
# dups.bats have the same for micc-index and micc-dups.
# shellcheck disable=SC2154  # Bats sets stderr.

load helpers
load library
load nodes

setup_file() {
  make_clips
  export HUGE=$BATS_FILE_TMPDIR/huge.mp4
  ff -f lavfi -i color=s=8000x8000:r=1 -frames 2 -preset ultrafast "$HUGE"
}

# Usage: with_each_fault STATUS CHECK COMMAND...; q/b.mp4 fails in each way. The command's only message must name
# it, and CHECK must pass afterwards.
with_each_fault() {
  fails_with "$1" 'q/b.mp4: the decoder crashed (Segmentation fault)' with_fault signal:11 q/b.mp4 "${@:3}" -j1
  [[ ${#stderr_lines[@]} == 1 ]]
  $2
  fails_with "$1" 'q/b.mp4: the decoder hung' with_fault hang:0 q/b.mp4 "${@:3}" -j2 --timeout 1
  [[ ${#stderr_lines[@]} == 1 ]]
  $2
  cp "$HUGE" q/b.mp4
  fails_with "$1" 'q/b.mp4: needs more memory than --memory allows' "${@:3}" --memory 64
  [[ ${#stderr_lines[@]} == 1 ]]
  $2
}

same_output() { cmp out wanted && rm out; }

@test "micc-query names the file, and answers the others" {
  add_clips q a b c
  micc-index "$CLIPS"
  micc-query q/a.mp4 q/c.mp4 >wanted
  [[ $(grep -c duplicate wanted) == 2 ]]
  with_each_fault 3 same_output micc-query q -o out
}

@test "micc-keyframes names the file, and writes the others" {
  add_clips q a b c
  micc-keyframes q/a.mp4 q/c.mp4 >wanted
  with_each_fault 3 same_output micc-keyframes q -o out
}

@test "micc-report names the file once, and shows the others" {
  add_clips q a b c
  printf 'query\treference\tscore\tquery_start\tquery_end\treference_start\treference_end\n' >rows
  printf 'q/b.mp4\tq/%s.mp4\t0.9\t0\t%s\t0\t2\n' a 0 c 1 >>rows
  five_frames_of_two() { [[ $(grep -o 'data:image/jpeg;base64,[^"]' page | wc -l) == 10 ]] && rm page; }
  with_each_fault 3 five_frames_of_two micc-report rows -o page
}

@test "keyframes that wait for an earlier file or a slow reader come out the same, and that is no hang" {
  add_clips q a b c
  ff -stream_loop 19 -i q/b.mp4 -c copy q/long.mp4
  files=(q/a.mp4 q/long.mp4 q/b.mp4 q/c.mp4)
  micc-keyframes -j1 --interval 0.5 "${files[@]}" >wanted
  with_fault slow:100 q/a.mp4 micc-keyframes -j3 --memory 64 --timeout 1 --interval 0.5 "${files[@]}" |
    { head -c 200000 && sleep 2 && cat; } | cmp - wanted
}

@test "files that fit in --memory one at a time are all decoded" {
  ff -f lavfi -i testsrc2=s=6000x6000:r=1 -frames 2 -preset ultrafast large.mp4
  mkdir q
  for copy in 1 2 3; do cp large.mp4 q/$copy.mp4; done
  micc-keyframes -j1 q >wanted
  quietly with_fault slow:20 q/ micc-keyframes -j3 --memory 300 q -o out
  cmp out wanted
}

@test "a full disk ends the run without waiting for a file that hangs" {
  add_clips q a b
  ff -stream_loop 19 -i q/a.mp4 -c copy long.mp4
  fails_with 1 'No space left' with_fault hang:0 q/b.mp4 timeout 60 micc-keyframes -j2 --interval 0.5 long.mp4 q/b.mp4 -o /dev/full
}

@test "on a node too, a file costs only itself, and micc-dups indexes there" {
  add_clips q a b c
  cp q/a.mp4 copy.mp4
  make_nodes one
  fails_with 0 'one' micc-dups --nodes nodes --storage staged --summary q copy.mp4
  [[ $output == *copy.mp4* && $stderr == *redundant* ]]
  compgen -G 'hosts/one/store/*' >/dev/null
  listed 'copy.mp4 indexed' 'q/a.mp4 indexed' 'q/b.mp4 indexed' 'q/c.mp4 indexed'
  fails_with 3 'huge.mp4: needs more memory than --memory allows' micc-query --nodes nodes --memory 64 "$HUGE" "$CLIPS/c.mp4"
  [[ $output == *q/c.mp4* ]]
}
