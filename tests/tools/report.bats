#!/usr/bin/env bats
# micc-report, and its page in headless Chromium.

load helpers
load library

ODD_NAME=$'<img src=x onerror=alert(1)><!--<script>\t"caf\xe9&amp;.mp4'

setup_file() {
  cd "$BATS_FILE_TMPDIR" || return
  mkdir v
  "$ROOT/scripts/make-footage" 1 4 v/a.mp4
  ff -i v/a.mp4 -ss 1 -t 2 -vf scale=320:180 -preset veryfast -crf 28 v/part.mkv
  mkdir v/'<'
  ff -i v/a.mp4 -vf hflip -preset ultrafast -crf 35 -s 320x180 "v/</script>$ODD_NAME"
  export MICC_LIBRARY=$PWD/lib
  micc-dups --excerpts v >groups.tsv
}

setup() {
  cd "$BATS_TEST_TMPDIR" || return
  export MICC_LIBRARY=$BATS_FILE_TMPDIR/lib
  GROUPS_TSV=$BATS_FILE_TMPDIR/groups.tsv
}

# The JSON in the page on stdin.
sheet() { sed -n '/id="sheet">/,/]}<\/script>/{s/.*id="sheet">//;s/<\/script>//;p}'; }

# Usage: picture NUMBER <PAGE
picture() { grep -a "id=\"picture$1\"" | cut -d, -f2 | cut -d'"' -f1 | base64 -d; }

# Usage: picture_size NUMBER <PAGE
picture_size() { picture "$1" | ffprobe -v error -show_entries stream=width,height -of csv=p=0 -; }

# Usage: drawn PAGE; writes what the browser draws to the file dom. Its console must stay empty.
drawn() {
  "$ROOT/scripts/open-page" "$1" --dump-dom 2>console | sed '/id="sheet"/,$d' >dom
  same_text "$(<console)" ''
}

@test "groups are drawn with frames, time lines and names as text" {
  quietly micc-report "$GROUPS_TSV" -o page.html
  grep -q "default-src 'none'" page.html
  [[ $(picture_size 0 <page.html) == 384,216 ]]
  drawn page.html
  grep -q '1 group · 1 file to move · ' dom
  [[ $(grep -o '<img[^>]*>' dom | grep -c 'src="data:image/jpeg') == 4 && $(grep -o '<img' dom | wc -l) == 4 ]]
  [[ $(grep -o '<rect class="stretch"' dom | wc -l) == 4 ]]
  grep -qF 'script&gt;&lt;img src=x onerror=alert(1)&gt;&lt;!--&lt;script&gt;\t"caf�&amp;amp;.mp4</b>' dom
  sed 's/<[^>]*>//g' dom | grep '480×270 · 0:04.0 · 25 fps · h264 · no sound'
  grep -q 'It is mirrored' dom
}

@test "the two frames of a match show one moment, with or without a library" {
  micc-query "$BATS_FILE_TMPDIR/v/part.mkv" >matches.tsv
  for library in "$MICC_LIBRARY" none; do
    grep -av script matches.tsv | MICC_LIBRARY=$library micc-report >page.html
    sheet <page.html >sheet.json
    jq -e '(.pictures[1].time - .pictures[0].time - 1 | fabs) < 0.1 and (.files | map(.width)) == [320, 480]' sheet.json
    for number in 0 1; do picture $number <page.html >$number.jpg; done
    ff -i 0.jpg -i 1.jpg -lavfi '[1]scale=320:180[b];[0][b]ssim=f=ssim' -f null -
    awk -F'All:' '{ exit !($2 + 0 > 0.7) }' ssim
  done
}

@test "every format gives the same page" {
  micc-report "$GROUPS_TSV" >wanted.html
  micc-dups --excerpts --format csv | micc-report | cmp wanted.html -
  { printf '\xef\xbb\xbfMy duplicates\r\n\r\n' && sed 's/$/\r/' "$GROUPS_TSV"; } | micc-report | cmp wanted.html -
  cd "$BATS_FILE_TMPDIR/v"
  micc-dups a.mp4 part.mkv | micc-report | cmp - <(micc-dups --format jsonl a.mp4 part.mkv | micc-report)
}

@test "offline files and rows past --frames get stored thumbnails" {
  micc-report --frames 1 --several 0 "$GROUPS_TSV" >page.html
  [[ $(picture_size 0 <page.html) == 384,216 && $(picture_size 3 <page.html) == ??,?? ]]
  mkdir v
  cp "$BATS_FILE_TMPDIR"/v/{a.mp4,part.mkv} v
  micc-dups -l own v >groups.tsv
  rm -r v
  quietly micc-report -l own groups.tsv -o page.html
  [[ $(picture_size 1 <page.html) == ??,?? ]]
  sheet <page.html | jq -e '.files | all(.present == false and .codec == "h264")'
  fails_with 0 '2 of 2 pictures are missing' micc-report --several 0 groups.tsv -o page.html
}

@test "5,000 groups open, and can be filtered, sorted and paged" {
  seq 5000 | awk -v OFS='\t' 'BEGIN { print "group", "keep", "path", "freed" }
    { print $1, "yes", "film" $1 ".mp4", 0; print $1, $1 % 2 ? "no" : "yes", "copy" $1 ".mp4", $1 % 2 * $1 }' |
    micc-report -o page.html 2>/dev/null
  # The policy has to go, or it would stop this script.
  sed -i /Content-Security-Policy/d page.html
  cat >>page.html <<'END'
<script>
const note = () => (document.title += `|${byId("summary").textContent},${byId("cards").children.length},` +
  document.querySelector(".label").textContent.split(" ")[1]);
const set = (id, value) => ((byId(id).value = value), byId(id).dispatchEvent(new Event("input")), note());
note();
set("words", "");
byId("more").click(), note();
set("kind", "Only redundant");
set("order", "Most space first");
</script>
END
  drawn 'page.html#COPY432'
  same_text "$(sed -n 's/<title>\(.*\)<\/title>/\1/p' dom | tr '|' '\n')" 'Duplicates - MICC' \
    '11 of 5,000 groups · 2,500 files to move · 6.3 MB to free,11,432' \
    '5,000 groups · 2,500 files to move · 6.3 MB to free,25,1' \
    '5,000 groups · 2,500 files to move · 6.3 MB to free,50,1' \
    '2,500 of 5,000 groups · 2,500 files to move · 6.3 MB to free,25,1' \
    '2,500 of 5,000 groups · 2,500 files to move · 6.3 MB to free,25,4999'
}

@test "a file that crashes the decoder is named, and the status says so" {
  fails_with 3 'part.mkv: the decoder crashed' with_fault signal:11 part.mkv micc-report "$GROUPS_TSV" -o page.html
  [[ $(picture_size 0 <page.html) == 384,216 ]]
}

@test "from groups through clicks, keys and saved decisions to micc-tidy, and back to the same bytes" {
  export MICC_LIBRARY=$PWD/lib
  mkdir -p v/{film,home,home-backup,pair}
  make_clip 1 4 v/film/a.mp4
  ff -i v/film/a.mp4 -ss 2 -crf 30 v/film/cut.mp4
  ff -i v/film/a.mp4 -vf hflip -q:v 12 v/film/mirror.avi
  cp v/film/a.mp4 v/film/$'twin\t"caf\xe9 #?%.mp4'
  for number in 2 3 4; do make_clip $number 1 v/home/$number.mp4; done
  mv v/home/4.mp4 v/pair
  cp v/pair/4.mp4 v/pair/5.mp4
  echo Hello >v/home/2.srt
  cp v/home/* v/home-backup
  state() { find v -type f -printf '%p %m %T@ ' -exec md5sum {} \; | LC_ALL=C sort; }
  before=$(state)
  micc-index v
  printf 'path,label\nv/home-backup/3.mp4,<i>Tape-7\n' >labels.csv
  micc-library label labels.csv
  micc-dups v | micc-report -o page.html
  PYTHONPATH=$ROOT/tests/bench python3 -B "$BATS_TEST_DIRNAME/review.py" 3>&-

  fails_with 0 '1 file that MICC would keep went' micc-tidy --to spare <micc-decisions.tsv
  same_text "$(find "spare$PWD/v" -type f -printf '%P\n' | LC_ALL=C sort)" film/cut.mp4 $'film/twin\t"caf\xe9 #?%.mp4' \
    home-backup/2.mp4 home-backup/2.srt pair/4.mp4
  same_text "$(micc-dups | cut -f 2,4)" $'keep\treason' $'yes\tthe others look like copies by their paths' $'yes\tyou chose to keep it'
  quietly micc-tidy --undo spare/micc-tidy.journal
  same_text "$(state)" "$before"
}

@test "a bad table is named with its cause, and gives no page" {
  : >empty.tsv
  fails_with 1 'empty.tsv: empty' micc-report empty.tsv -o page.html
  head -c -60 "$GROUPS_TSV" >cut.tsv
  fails_with 1 'cut.tsv: line 4: the header has' micc-report cut.tsv -o page.html
  fails_with 1 'a.mp4: not UTF-8 text' micc-report "$BATS_FILE_TMPDIR/v/a.mp4" -o page.html
  fails_with 1 'typo: no library here' micc-report -l typo "$GROUPS_TSV" -o page.html
  [[ ! -e page.html ]]
}

@test "the saved decisions name the files of every group, so none that the page keeps leaves as a sidecar" {
  printf 'group\tkeep\tpath\n1\tyes\t/v/a.jpg\n1\tyes\t/v/copy/a.jpg\n' | micc-report -o page.html
  PYTHONPATH=$ROOT/tests/bench python3 -B - >saved 3>&- <<'END'
from browser import Browser
with Browser() as page:
    page.open("page.html")
    print(page.value("decisionsFile().text()"), end="")
END
  same_text "$(cut -f 2,3 saved)" $'keep\tpath' $'yes\t/v/a.jpg' $'yes\t/v/copy/a.jpg'
}
