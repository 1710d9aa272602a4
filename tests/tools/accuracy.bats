#!/usr/bin/env bats
# Recall and precision on a generated collection whose non-copies share a camera, a logo or a template. A copy is
# named ORIGINAL~EDIT.

load helpers

export MICC_LIBRARY=$BATS_FILE_TMPDIR/lib
V=$BATS_FILE_TMPDIR/videos
LOGO="drawbox=0:ih*0.8:iw:ih*0.2:navy:fill,drawtext=text='CHANNEL 9 all day':fontcolor=white:fontsize=w/12:y=h*0.83"
declare -gA EDITS=(
  [small]="scale=192:-2,fps=15" [cropped]="crop=iw*0.75:ih*0.8" [mirrored]=hflip [reversed]=reverse
  [captioned]="drawtext=text='SEE THIS':fontsize=h/8:fontcolor=white:borderw=2:x=w*0.05:y=h*0.05"
  [faster]="setpts=PTS/1.5" [noisy]="eq=gamma=1.3,noise=alls=12:allf=t" [framed]="pad=iw*1.3:ih*1.4:-1:-1:white"
)
COPIES=24

# Usage: plant NAME FILTER EDIT EDIT INPUT_OPTION...; makes an original and two copies that start a little later.
plant() {
  local late=trim=0.12,setpts=PTS-STARTPTS codec=(-pix_fmt yuv420p -preset ultrafast -crf 26)
  ff "${@:5}" -filter_complex "$2,scale=320:180,split=3[o][a][b];[a]$late,${EDITS[$3]}[x];[b]$late,${EDITS[$4]}[y]" \
    -map '[o]' "${codec[@]}" "$V/$1.mp4" -map '[x]' "${codec[@]}" "$V/$1~$3.mp4" -map '[y]' "${codec[@]}" "$V/$1~$4.mp4"
}

setup_file() {
  mkdir "$V"
  cd "$BATS_FILE_TMPDIR" || return
  local edits=(small cropped captioned mirrored noisy framed faster reversed) words=(harbour harvest hardware) n
  "$ROOT/scripts/make-footage" -f 40 11 24 camera.mp4
  for n in 0 1 2 3 4 5; do
    plant "camera$n" null "${edits[n]}" "${edits[n + 2]}" -ss $((4 * n)) -t 3.5 -i camera.mp4
  done
  for n in 0 1 2; do
    "$ROOT/scripts/make-footage" $((20 + n)) 3 "programme$n.mp4"
    plant "logo$n" "$LOGO" "${edits[n]}" "${edits[n + 5]}" -i "programme$n.mp4"
    plant "card$n" "drawtext=text=${words[n]}:fontsize=64:x=(w-tw)/2:y=90:alpha='min(1,0.3+t/2)',$LOGO" \
      "${edits[n]}" "${edits[n + 3]}" -f lavfi -i color=gold:s=480x270:r=25:d=3
  done
  micc-index "$V"
}

# Reads pairs of paths. No pair may be false, and all copies but one must be paired with their original.
expect_accuracy() {
  sed 's|[^\t]*/||g; s/\.mp4//g' | sort -u | awk -v copies=$COPIES '
    { split($1, a, "~"); split($2, b, "~") }
    a[1] != b[1] { print "false:", $0; wrong = 1 }
    a[1] == b[1] && a[2] != "" && b[2] == "" { found++ }
    END { print found, "of", copies; exit wrong || found < copies - 1 }'
}

@test "micc-query finds the copies among shared scenes, and nothing else" {
  micc-query "$V" | tail -n +2 | cut -f1,2 | expect_accuracy
}

@test "micc-dups groups the copies among shared scenes, and nothing else" {
  micc-dups --format jsonl | jq -rs 'group_by(.group)[] | map(.path) | .[] as $a | .[] | [$a, .] | @tsv' | expect_accuracy
}

@test "micc-dups gives the times of a short excerpt exactly" {
  ff -ss 1.32 -t 1.6 -i "$V/logo0.mp4" -preset ultrafast cut.mp4
  micc-dups -l lib --format jsonl "$V/logo0.mp4" cut.mp4 | jq -es '.[1] | (.reference_start - 1.32 | fabs) < 0.1'
}
