#!/usr/bin/env bats
# --decoder, with stand_in_gpu.cc in the place of NVIDIA's libraries. FFmpeg's own hardware path runs on that.
# shellcheck disable=SC2154  # Bats sets stderr.

load helpers

V=$BATS_FILE_TMPDIR

setup_file() {
  cd "$V" || return
  # Noise makes the bytes of each picture its own.
  local x264=(-pix_fmt yuv420p -preset veryfast -g 20)
  ff -f lavfi -i 'testsrc2=s=322x182:r=10:d=4,noise=alls=20:allf=t' "${x264[@]}" a.mp4 -vf hflip "${x264[@]}" b.mp4 \
    -vf vflip "${x264[@]}" c.mp4 -vf negate "${x264[@]}" -x264-params open-gop=1 open.mp4 \
   -c:v mpeg4 old.avi -t 2 -pix_fmt yuv420p10le -c:v libx265 -preset ultrafast \
    -x265-params log-level=0:keyint=10 deep.mp4
  ff -i a.mp4 -c copy -metadata:s:v rotate=90 turned.mp4 -c copy a.ts
  cp deep.mp4 deep.mov
}

setup() {
  cd "$BATS_TEST_TMPDIR" || return
  run micc-keyframes --decoder nvdec -o /dev/null "$V/old.avi"
  [[ $output != *'without CUDA'* ]] || skip "$output"
}

with_gpu() {
  GPU_LOG=$PWD/log GPU_VIDEOS=$V/a.mp4:$V/b.mp4:$V/c.mp4:$V/open.mp4:$V/deep.mp4 \
    LD_LIBRARY_PATH=${MICC_BUILD:-$ROOT/build}/tests/gpu "$@"
}

# Usage: same_keyframes ARGUMENT...; by either decoder.
same_keyframes() {
  micc-keyframes --decoder cpu -j1 -o cpu.keyframes "$@"
  with_gpu micc-keyframes --decoder nvdec -j1 -o gpu.keyframes "$@"
  cmp cpu.keyframes gpu.keyframes
}

logged() { grep -c "^$1" log || true; }

@test "NVDEC gives the CPU's keyframes, and only reduced pictures come back from the GPU" {
  quietly same_keyframes --area 20000 "$V"/{a.mp4,b.mp4,turned.mp4,open.mp4,c.mp4,a.ts,deep.mp4,deep.mov,old.avi}
  (($(logged download) > 30))
  (($(sed -n 's/^download //p' log | sort -n | tail -1) < 21000))
}

@test "a context and a decoder serve one file after another, and frames that nothing needs are skipped" {
  quietly same_keyframes "$V"/{a,b,c}.mp4
  (($(logged context) == 1 && $(logged decoder) == 1))
  (($(logged picture) > 10 && $(logged picture) < 90))
}

@test "auto leaves the GPU alone, and nvdec says why it has none" {
  quietly with_gpu micc-index -l lib "$V/a.mp4"
  [[ ! -e log ]]
  GPU_COUNT=0 fails_with 1 '--decoder nvdec: there is no GPU' with_gpu micc-index --decoder nvdec -l new "$V/a.mp4"
  [[ ! -e new ]]
}

@test "nothing is lost when NVDEC refuses, is full, fails or crashes" {
  local fault
  for fault in refuse full fail crash; do
    rm -f log
    GPU_FAULT=$fault run -0 same_keyframes "$V"/{a,b,c}.mp4
    if [[ $fault == crash ]]; then (($(logged context) > 1)); else [[ $output == *'NVDEC cannot decode it'* ]]; fi
  done
}

@test "a GPU whose pictures are not the CPU's is not trusted" {
  GPU_FAULT=wrong run -0 same_keyframes "$V"/{a,b,c}.mp4
  [[ $output == *'NVDEC and the CPU differ on h264'* ]]
}

@test "workers share several GPUs out, and the library is as good" {
  GPU_COUNT=2 quietly with_gpu micc-index --decoder nvdec -l gpu "$V"/{a,b,c,deep}.mp4
  (($(logged download) > 10 && $(logged 'context 0') > 0 && $(logged 'context 1') > 0))
  micc-index -l cpu "$V"/{a,b,c,deep}.mp4
  micc-query -l cpu "$V/a.ts" >cpu.tsv
  with_gpu micc-query --decoder nvdec -l gpu "$V/a.ts" | diff - cpu.tsv
  grep -q a.mp4 cpu.tsv
}
