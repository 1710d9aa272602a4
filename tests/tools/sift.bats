#!/usr/bin/env bats

load helpers

setup_file() {
  cd "$BATS_FILE_TMPDIR" || return
  ff -f lavfi -i mandelbrot=size=320x180:rate=2 -t 4 -pix_fmt yuv420p a.mp4
  ff -f lavfi -i testsrc2=size=202x114:rate=2 -t 3 -pix_fmt yuv420p b.mp4
  micc-keyframes a.mp4 >a.keyframes
  micc-keyframes b.mp4 >b.keyframes
}

setup() {
  cd "$BATS_TEST_TMPDIR" || return
  cp "$BATS_FILE_TMPDIR"/{a,b}.{mp4,keyframes} .
}

size() { stat -c %s "$1"; }

@test "files, a list, a pipe and concatenated streams give the same bytes, in silence" {
  run -0 micc-sift -o files.features a.keyframes b.keyframes
  [[ -z $output ]]
  cat a.keyframes b.keyframes | micc-sift | cmp - files.features
  micc-keyframes a.mp4 b.mp4 | micc-sift | cmp - files.features
  printf '%s\0' a.keyframes b.keyframes | micc-sift -0 --files-from - | cmp - files.features
}

@test "any number of threads gives the same bytes" {
  for detector in hessian hessian-affine vlfeat; do
    micc-sift --detector "$detector" -j 1 a.keyframes b.keyframes >one
    micc-sift --detector "$detector" -j 5 a.keyframes b.keyframes | cmp - one
  done
}

@test "the detector and the descriptor change the features" {
  for options in "" --detector={hessian-affine,vlfeat} --descriptor=sift; do
    # Leaves out the header and the trailer, which differ anyway.
    micc-sift ${options:+"$options"} a.keyframes >out.features
    head -c 20000 out.features | tail -c 5000 | cksum
  done >sums
  [[ $(sort -u sums | wc -l) == 4 ]]
}

@test "--max-features sets how many a keyframe has" {
  ff -i a.mp4 -frames:v 1 still.png
  micc-keyframes still.png | micc-sift --max-features 10 >few
  micc-keyframes still.png | micc-sift --max-features 30 >many
  # A feature takes 152 bytes.
  [[ $(($(size many) - $(size few))) == $((20 * 152)) ]]
}

@test "memory does not grow with the input" {
  for _ in {1..300}; do cat a.keyframes; done | command time -f %M -o kilobytes micc-sift -j 2 >long
  (($(size long) > 35000000 && $(<kilobytes) < 30000))
}

@test "a truncated, corrupt, missing or wrong input fails and leaves no file" {
  head -c -1 a.keyframes >short.keyframes
  cp a.keyframes bad.keyframes
  printf damage | dd of=bad.keyframes bs=1 seek=70000 conv=notrunc status=none
  micc-sift a.keyframes >a.features
  fails_with 1 "short.keyframes: truncated" micc-sift -o out b.keyframes short.keyframes
  fails_with 1 "bad.keyframes: corrupt" micc-sift -o out bad.keyframes
  fails_with 1 "standard input: " micc-sift -o out </dev/null
  for input in a.features a.mp4 absent; do
    fails_with 1 "$input: " micc-sift -o out "$input"
  done
  [[ ! -e out ]]
}

@test "keyframes made with different settings are not mixed" {
  micc-keyframes --interval 2 b.mp4 >slow.keyframes
  fails_with 1 "slow.keyframes: made with another interval" micc-sift -o out a.keyframes slow.keyframes
  [[ ! -e out ]]
}

@test "wrong options are wrong usage" {
  fails_with 2 --detector micc-sift --detector orb a.keyframes
  fails_with 2 --max-features micc-sift --max-features 0 a.keyframes
}

@test "it does not load FFmpeg" {
  micc-sift --version
  run -0 ldd "$(command -v micc-sift)"
  [[ $output != *libav* ]]
}
