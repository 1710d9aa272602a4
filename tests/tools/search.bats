#!/usr/bin/env bats
# What micc-query finds, and what it leaves alone, on generated footage.

load helpers

export MICC_LIBRARY=$BATS_FILE_TMPDIR/lib
V=$BATS_FILE_TMPDIR/videos
BRANDING="drawbox=0:ih*0.84:iw:ih*0.16:navy:fill,drawtext=text='CHANNEL 9 all the news all day':fontcolor=white"
BRANDING+=":fontsize=w/20:x=w/30:y=h*0.88,drawtext=text='C9 LIVE':fontsize=w/12:box=1:boxborderw=5:x=w*0.6:y=h*0.06"

# Usage: edit OUT FILTER INPUT...
edit() {
  local inputs=() input
  for input in "${@:3}"; do inputs+=(-i "$input"); done
  ff "${inputs[@]}" -filter_complex "$2,scale=trunc(iw/2)*2:trunc(ih/2)*2,setsar=1,format=yuv420p" \
    -preset veryfast -crf 28 "$1"
}

# Usage: slides OUT WORD...; a new slide on one template every three seconds.
slides() {
  local graph="color=0xf0f0e0:s=480x270:r=5:d=9,drawbox=0:0:iw:48:teal:fill,drawbox=0:250:iw:20:teal:fill"
  graph+=",drawtext=text='Institute of Examples':fontcolor=white:fontsize=26:x=20:y=12"
  local words=("${@:2}") slide line text
  for slide in 0 1 2; do
    for line in 0 1 2 3; do
      text="${words[(slide + line) % 7]} ${words[(2 * slide + 3 * line + 1) % 7]} ${words[(3 * slide + line + 4) % 7]}"
      graph+=",drawtext=text='$text':fontsize=22:x=40:y=$((70 + 42 * line)):enable='eq(floor(t/3),$slide)'"
    done
  done
  edit "$1" "$graph"
}

setup_file() {
  mkdir "$V"
  cd "$BATS_FILE_TMPDIR" || return
  local footage=$ROOT/scripts/make-footage
  "$footage" 1 8 "$V/a.mp4"
  "$footage" 2 8 "$V/b.mp4"
  "$footage" -f 30 3 8 "$V/fixed.mp4"
  "$footage" 4 8 stranger.mp4
  "$footage" 5 6 unbranded.mp4
  edit "$V/branded.mp4" "$BRANDING" unbranded.mp4
  slides "$V/lecture.mp4" entropy of coding a channel bandwidth noise
  "$footage" 7 3 after-bars.mp4
  edit "$V/bars-first.mp4" 'smptebars=s=480x270:d=3[bars];[bars][0]concat' after-bars.mp4
  micc-index "$V"
}

# Usage: rows QUERY [OPTION...]; prints reference, kind, the four times, speed and edits, in order of time.
rows() {
  micc-query --format jsonl "$@" | jq -rs 'sort_by(.query_start, .reference_start)[] | [(.reference | split("/")[-1]),
    .kind, .query_start, .query_end, .reference_start, .reference_end, .speed, .edits] | join(" ")'
}

# Usage: expect_rows QUERY ROW...; times may be out by $SLACK seconds, speed by 2%, and "-" is anything.
expect_rows() {
  rows "$1" >found
  printf '%s\n' "${@:2}" | sed '/^$/d' | paste -d ' ' - found | awk -v slack="${SLACK:-0.35}" '
    NF != 16 { wrong = 1 }
    { for (i = 1; i <= 8; ++i) {
        if ($i == "-") continue
        if (i <= 2 || i == 8 ? $i != $(i + 8) : ($i - $(i + 8)) ^ 2 > (i == 7 ? 0.02 * $i : slack) ^ 2) wrong = 1
    } }
    END { exit wrong }' || {
    cat found
    return 1
  }
}

# Usage: expect_edit_found FILTER EDITS
expect_edit_found() {
  edit q.mp4 "trim=0.44,setpts=PTS-STARTPTS,$1" "$V/a.mp4"
  expect_rows q.mp4 "a.mp4 duplicate 0 7.56 0.44 8 1 $2"
}

@test "a recode" { expect_edit_found scale=192:-2,fps=12 none; }
@test "other colours" { expect_edit_found eq=brightness=0.1:contrast=0.6:gamma=1.4:saturation=0 none; }
@test "captions" { expect_edit_found "$BRANDING" none; }
@test "a border" { expect_edit_found pad=iw*1.3:ih*1.5:-1:-1:white inset; }
@test "black bars are no edit" { expect_edit_found pad=iw:ih*1.4:-1:-1 none; }
@test "a crop" { expect_edit_found crop=iw*0.55:ih*0.65:iw*0.3:ih*0.1 cropped; }
@test "a mirror" { expect_edit_found hflip mirrored; }
@test "a quarter turn" { expect_edit_found transpose=1 rotated; }
@test "a tilt" { expect_edit_found rotate=0.3 -; }
@test "a stretch" { expect_edit_found scale=iw*0.56:ih none; }
@test "edits on top of each other" { expect_edit_found hflip,crop=iw*0.7:ih*0.8,eq=gamma=0.7 mirrored,cropped; }
@test "a dark copy" { expect_edit_found lutyuv=y=16+val/10 none; }

@test "a negative" { expect_edit_found negate negative; }

@test "reversed playback" {
  edit q.mp4 trim=1:7,reverse,setpts=N/25/TB "$V/a.mp4"
  expect_rows q.mp4 "a.mp4 excerpt 0 6 1 7 -1 reversed"
}

@test "a zoom that tightens" {
  edit q.mp4 "scale=960:540,zoompan=z=1+in/200:d=1:fps=25:s=480x270:x=(iw-iw/zoom)*0.4:y=(ih-ih/zoom)*0.5" "$V/a.mp4"
  SLACK=1 expect_rows q.mp4 "a.mp4 duplicate 0 8 0 8 1 -"
}

@test "a screen filmed by hand" {
  expect_edit_found "pad=iw*1.2:ih*1.2:-1:-1:0x303030,perspective=W*0.08:H*0.05:W:0:0:H:W*0.92:H*0.95,\
crop=iw*0.94:ih*0.94:iw*0.03*(1+sin(3*t)):ih*0.03*(1+cos(2*t)),gblur=sigma=1,vignette,noise=alls=10:allf=t" -
}

@test "another speed" {
  edit fast.mp4 setpts=PTS/1.5,fps=25 "$V/a.mp4"
  expect_rows fast.mp4 "a.mp4 duplicate 0 5.33 0 8 1.5 none"
  edit slow.mp4 trim=0:5,setpts=PTS*2,fps=25 "$V/a.mp4"
  expect_rows slow.mp4 "a.mp4 excerpt 0 10 0 5 0.5 none"
  edit fastest.mp4 setpts=PTS/4,fps=25 "$V/a.mp4"
  SLACK=0.5 expect_rows fastest.mp4 "a.mp4 duplicate 0 2 0 8 - none"
  edit slowest.mp4 trim=1:5,setpts=4*PTS-4*STARTPTS,fps=25 "$V/a.mp4"
  SLACK=0.5 expect_rows slowest.mp4 "a.mp4 excerpt 0 16 1 5 0.25 none"
}

@test "an inset" {
  edit q.mp4 '[1]scale=216:122[small];[0][small]overlay=240:30' "$BATS_FILE_TMPDIR/stranger.mp4" "$V/a.mp4"
  expect_rows q.mp4 "a.mp4 duplicate 0 8 0 8 1 inset"
}

@test "a compilation gives a row for each source and each repeat" {
  edit q.mp4 '[0]trim=0:2.4[x];[1]split[a][b];[a]trim=2.2:6,setpts=PTS-STARTPTS[a1];[b]trim=2.2:6,setpts=PTS-STARTPTS[a2];
    [x][a1][2][a2]concat=n=4' "$BATS_FILE_TMPDIR/stranger.mp4" "$V/a.mp4" "$V/b.mp4"
  expect_rows q.mp4 "a.mp4 overlap 2.4 6.2 2.2 6 1 none" "b.mp4 contains 6.2 14.2 0 8 1 none" \
    "a.mp4 overlap 14.2 18 2.2 6 1 none"
}

@test "other footage in the middle parts two stretches" {
  edit q.mp4 "[0][1]overlay=enable='between(t,2.9,5.5)'" "$V/a.mp4" "$BATS_FILE_TMPDIR/stranger.mp4"
  expect_rows q.mp4 "a.mp4 overlap 0 2.9 0 2.9 1 none" "a.mp4 overlap 5.5 8 5.5 8 1 none"
}

@test "a recut gives each stretch, from a fixed camera too" {
  for name in a fixed; do
    edit q.mp4 'split[a][b];[a]trim=4,setpts=PTS-STARTPTS[late];[b]trim=0:4[early];[late][early]concat' "$V/$name.mp4"
    SLACK=1 expect_rows q.mp4 "$name.mp4 duplicate 0 4 4 8 1 none" "$name.mp4 duplicate 4 8 0 4 1 none"
  done
}

@test "footage that a reference repeats back to back gives a row each time" {
  edit q.mp4 trim=0:3 "$V/fixed.mp4"
  ff -stream_loop 2 -i q.mp4 -c copy loop.mp4
  micc-index -l own loop.mp4
  MICC_LIBRARY=own SLACK=1 expect_rows q.mp4 "loop.mp4 - 0 3 0 3 1 none" "loop.mp4 - 0 3 3 6 1 none" \
    "loop.mp4 - 0 3 6 9 1 none"
}

@test "a frame that is held is no copy of the video that it came from" {
  ff -i "$V/a.mp4" -frames:v 1 first.png
  ff -framerate 1/8 -i first.png -pix_fmt yuv420p poster.mp4
  expect_rows poster.mp4
  micc-index -l own poster.mp4
  MICC_LIBRARY=own expect_rows "$V/a.mp4"
}

@test "a pause in a reference parts two stretches" {
  ff -i "$V/b.mp4" -vf 'setpts=PTS+gte(T\,4)*30/TB' -fps_mode vfr -preset veryfast paused.mp4
  micc-index -l own paused.mp4
  MICC_LIBRARY=own SLACK=1 expect_rows "$V/b.mp4" "paused.mp4 excerpt 0 4 0 4 - none" "paused.mp4 excerpt 4 8 34 38 - none"
}

@test "a conversion from 25 to 23.976 frames a second stays one stretch" {
  edit long.mp4 '[0][1][2][3]concat=n=4,scale=320:180' "$V"/{a,fixed,b}.mp4 "$BATS_FILE_TMPDIR/stranger.mp4"
  edit q.mp4 setpts=PTS*25/23.976,fps=24000/1001 long.mp4
  micc-index -l own long.mp4
  MICC_LIBRARY=own expect_rows q.mp4 "long.mp4 duplicate 0 33.37 0 32 0.959 none"
}

@test "a screenshot finds its video and time" {
  for name in b fixed; do
    ff -ss 5.04 -i "$V/$name.mp4" -frames:v 1 shot.jpg
    SLACK=0.6 expect_rows shot.jpg "$name.mp4 excerpt 0 0 5.04 5.04 1 none"
  done
}

@test "under a second finds its video and time" {
  for start in 2.32 4.6 5.12; do
    edit q.mp4 "trim=$start:duration=0.4,setpts=PTS-STARTPTS" "$V/b.mp4"
    SLACK=0.5 expect_rows q.mp4 "b.mp4 excerpt 0 0.4 $start - 1 none"
  done
}

@test "a contact sheet finds its video" {
  ff -i "$V/b.mp4" -vf fps=2,scale=320:-2,tile=4x4:padding=4:color=white -frames:v 1 -q:v 3 sheet.jpg
  [[ $(rows sheet.jpg | cut -d ' ' -f 1,2,8 | sort -u) == "b.mp4 excerpt inset" ]]
}

@test "each tile of a wall finds its video, although the others' logo matches more" {
  local tile=trim=0:3,scale=212:120 graph
  graph="[0]${tile}[a];[1]${tile}[b];[2]$BRANDING,$tile,split=7[c][d][e][f][g][h][i]"
  edit q.mp4 "$graph;[c][d][a][e][f][g][h][b][i]xstack=9:grid=3x3" "$V/a.mp4" "$V/b.mp4" "$BATS_FILE_TMPDIR/stranger.mp4"
  [[ $(rows q.mp4 | cut -d ' ' -f 1,8 | sort -u | paste -sd ' ') == "a.mp4 inset b.mp4 inset" ]]
}

@test "a shared logo and banner are no match, in a video or a screenshot" {
  edit q.mp4 "$BRANDING" "$BATS_FILE_TMPDIR/stranger.mp4"
  expect_rows q.mp4
  ff -ss 2 -i q.mp4 -frames:v 1 shot.png
  expect_rows shot.png
}

@test "another moment from a fixed camera is only similar" {
  "$ROOT/scripts/make-footage" -f 30 6 8 q.mp4
  expect_rows q.mp4
  [[ $(rows q.mp4 --similar) == "fixed.mp4 similar "* ]]
  [[ $(micc-keyframes q.mp4 | micc-sift | micc-query | wc -l) == 1 ]]
}

@test "another lecture on the same slides is only similar, but a recode is a copy" {
  slides other.mp4 proteins in folding an membrane catalysis cells
  expect_rows other.mp4
  [[ $(rows other.mp4 --similar) == "lecture.mp4 similar "* ]]
  edit copy.mp4 scale=320:180 "$V/lecture.mp4"
  SLACK=1 expect_rows copy.mp4 "lecture.mp4 duplicate 0 9 0 9 - none"
}

@test "footage with few features matches its recodes" {
  edit fog.mp4 gblur=sigma=9,lutyuv=y=150+val/7:u=128:v=128 "$BATS_FILE_TMPDIR/stranger.mp4"
  edit flat.mp4 'color=skyblue:s=480x270:d=8,drawbox=0:200:iw:70:green:fill[land];color=red:s=70x50[car];
    [land][car]overlay=40+45*t:120+50*sin(1.3*t):shortest=1'
  micc-index -l own fog.mp4 flat.mp4
  for name in fog flat; do
    edit q.mp4 scale=256:144,fps=15 $name.mp4
    MICC_LIBRARY=own expect_rows q.mp4 "$name.mp4 duplicate 0 8 0 8 1 none"
  done
}

@test "black and colour bars are no evidence" {
  edit q.mp4 'smptebars=s=480x270:d=3[bars];color=black:s=480x270:d=2[black];[bars][black][0]concat=n=3' \
    "$BATS_FILE_TMPDIR/stranger.mp4"
  rows q.mp4 --similar >found
  [[ ! -s found ]]
}

@test "a video with no usable picture is reported as such" {
  for source in color=black color=gray smptebars smptehdbars pal75bars; do
    edit q.mp4 "$source,scale=480:270,trim=0:2"
    fails_with 0 "q.mp4: no usable picture" micc-query q.mp4
  done
}

@test "a long still scene is one stretch" {
  ff -i "$V/a.mp4" -frames:v 1 -s 240x136 still.png
  ff -framerate 2 -loop 1 -i still.png -t 240 -vf noise=alls=5:allf=t -pix_fmt yuv420p -preset ultrafast long.mp4
  edit q.mp4 scale=192:108 long.mp4
  micc-index -l own long.mp4
  MICC_LIBRARY=own SLACK=10 expect_rows q.mp4 "long.mp4 duplicate 0 240 0 240 1 none"
}

@test "real near-duplicates are grouped as their authors grouped them" {
  need_data copies
  micc-index -l own "$DATA/copies"
  micc-query -l own --format jsonl "$DATA/copies" | jq -r '[.query, .reference | split("/")[-1]] | join(" ")' |
    grep -v v1.m4v | sort -u >found
  awk -F '\t' 'NR > 1 { group[$1] = $2 }
    END { for (a in group) for (b in group) if (a != b && group[a] == group[b]) print a, b }' \
    "$DATA/copies/SOURCES.tsv" | sort | diff - found
}
