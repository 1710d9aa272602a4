#!/usr/bin/env bats
# Videos in pipes and in archives.
# shellcheck disable=SC2154  # Bats sets stderr.

load helpers
load library
load guide

setup_file() {
  make_clips
  cd "$CLIPS" || return
  # Larger than a pipe or a buffer holds, and with its index last.
  ff -i a.mp4 -vf noise=alls=4:allf=t,fps=12 -qp 8 -preset ultrafast late.mp4
}

setup() {
  cd "$BATS_TEST_TMPDIR" || return
  cp "$CLIPS"/*.mp4 .
}

pairs() { micc-query "$@" | tail -n +2 | cut -f 1,2 | sed "s|$PWD/||" | tr '\t' ' '; }

@test "a piped MP4 with its index last is read as the file is" {
  micc-index a.mp4 b.mp4
  micc-query late.mp4 >file.tsv
  grep -q a.mp4 file.tsv
  micc-query --name late.mp4 < <(cat late.mp4) | cmp - file.tsv
  micc-keyframes - --name late.mp4 < <(cat late.mp4) | cmp - <(micc-keyframes late.mp4)
  micc-compare a.mp4 - --name late.mp4 < <(cat late.mp4) | cmp - <(micc-compare a.mp4 late.mp4)
  mkfifo fifo
  cat late.mp4 >fifo &
  same_text "$(pairs fifo - <b.mp4)" 'fifo a.mp4' '- b.mp4'
  micc-compare --format html - <(cat a.mp4) <late.mp4 >page.html
  grep -q 'image/jpeg;base64,/9j' page.html
  run -1 grep /proc/ page.html
}

@test "a piped video is never taken for the indexed file of its name" {
  micc-index a.mp4
  same_text "$(pairs --name a.mp4 - < <(cat a.mp4))" 'a.mp4 a.mp4'
}

@test "faults of a pipe are told under its name" {
  micc-index a.mp4
  printf 'ffconcat version 1.0\nfile a.mp4\n' >playlist
  fails_with 1 'upload: not a video: it is a playlist' micc-query --name upload <playlist
  fails_with 1 '-: its index is missing' micc-keyframes - -o out < <(head -c 9000 late.mp4)
  fails_with 1 'x: the file is empty' micc-compare --name x a.mp4 - </dev/null
  fails_with 3 "-: not a video: it is one of MICC's own files" micc-index - < <(micc-keyframes a.mp4)
  fails_with 2 '--name needs exactly one' micc-index --name x a.mp4
  fails_with 2 'stdin cannot be both' micc-index --files-from - - <a.mp4
}

@test "a library keeps piped videos under their names, and loses none to the next pipe" {
  micc-index --name https://example.org/v/1 - <a.mp4
  micc-index - <b.mp4
  micc-index - <c.mp4
  micc-index - <c.mp4
  [[ $(micc-library list | cut -f 1,2 | xargs) =~ ^path\ status\ https://example.org/v/1\ offline(\ pipe:[0-9a-f]{16}\ offline){2}$ ]]
  fails_with 3 'https://example.org/v/1: ' micc-index --name https://example.org/v/1 - < <(echo 404)
  finds late.mp4 https://example.org/v/1
  micc-query late.mp4 | micc-report 2>/dev/null | grep -c '/9j/'
  micc-index a.mp4
  quietly micc-dups --redundant
  micc-library forget https://example.org/v/1
  finds late.mp4 a.mp4
}

@test "members of each kind of archive give what their files give" {
  mkdir sub
  mv b.mp4 sub/é.mp4
  mv late.mp4 sub/bare
  ln a.mp4 linked.mp4
  echo '{}' >a.json
  local names=(a.mp4 linked.mp4 sub/é.mp4 sub/bare) archive name
  for name in "${names[@]}"; do micc-keyframes --name "x/$name" - <"$name"; done | micc-dump >wanted
  for archive in x.tar x.tar.gz x.tar.xz; do tar -caf $archive a.json "${names[@]/#/./}"; done
  zip -q -0 stored.zip a.json "${names[@]}"
  zip -q - a.json "${names[@]}" | cat >streamed.ZIP
  for archive in x.tar x.tar.gz x.tar.xz stored.zip streamed.ZIP; do
    LC_ALL=C micc-keyframes $archive | micc-dump | sed "s|$archive/|x/|" | grep -v '"kind"' | cmp - <(grep -v '"kind"' wanted)
  done
  micc-keyframes --name x - <x.tar.gz | micc-dump | grep -v '"kind"' | cmp - <(grep -v '"kind"' wanted)
}

@test "a folder's archives are taken only with --archives, and a member can be named" {
  mkdir v sub
  mv b.mp4 c.mp4 sub
  tar -cf v/x.tar a.mp4 sub
  fails_with 0 'v: holds no video; --archives reads its archives' micc-index v
  quietly micc-index --archives v --exclude 'c.*'
  listed 'v/x.tar/a.mp4 indexed' 'v/x.tar/sub/b.mp4 indexed'
  finds late.mp4 v/x.tar/a.mp4
  quietly pairs v/x.tar v/x.tar/a.mp4 v/x.tar/sub
  micc-index sub/b.mp4
  same_text "$(pairs v/x.tar/sub)" 'v/x.tar/sub/b.mp4 sub/b.mp4'
  fails_with 1 'v/x.tar/d.mp4: cannot open: the archive has no such member' micc-query v/x.tar/d.mp4
}

@test "an unchanged archive is not opened again, and a changed one is brought up to date" {
  opened() { FAULT_LOG=$PWD/calls with_fault '' x.tgz "$@" >/dev/null && grep -q 'open .*x.tgz' calls; }
  tar -czf x.tgz a.mp4 b.mp4
  opened micc-index x.tgz
  : >calls
  run -1 opened micc-index x.tgz
  run -1 opened micc-query late.mp4
  micc-library forget x.tgz/a.mp4
  micc-index x.tgz
  listed 'x.tgz/a.mp4 indexed' 'x.tgz/b.mp4 indexed'
  cp d.mp4 b.mp4
  tar -czf x.tgz b.mp4 c.mp4
  micc-index x.tgz
  mv x.tgz y.tgz
  micc-index y.tgz
  listed 'y.tgz/b.mp4 indexed' 'y.tgz/c.mp4 indexed'
  finds d.mp4 y.tgz/b.mp4
}

@test "members are grouped and drawn, but neither go nor stand in for a file" {
  mkdir v
  cp a.mp4 twin.mp4
  tar -cf blob a.mp4 twin.mp4
  ln -s ../blob v/x.tar
  zip -q v/y.zip late.mp4
  cp a.mp4 v/loose.mp4
  micc-dups --archives v >groups.tsv
  [[ $(grep -c 'inside an archive' groups.tsv) == 3 && $(cut -f 1 groups.tsv | uniq | wc -l) == 2 ]]
  grep -q v/x.tar/twin.mp4 groups.tsv
  quietly micc-dups --redundant --prefer v/y.zip
  quietly micc-report -o page.html <groups.tsv
}

@test "a faulty archive is named, and gives what can be read" {
  tar -cf whole.tar a.mp4 late.mp4
  head -c -20000 whole.tar >cut.tar
  fails_with 3 'cut.tar: the archive is damaged or cut short' micc-index cut.tar
  listed 'cut.tar/a.mp4 indexed' 'cut.tar/late.mp4 failed'
  fails_with 3 'cut.tar: the archive is damaged or cut short' micc-index cut.tar
  zip -q nested.zip whole.tar b.mp4
  fails_with 3 'nested.zip: an archive inside an archive is not read, such as whole.tar' micc-index nested.zip
  zip -q -P secret locked.zip c.mp4
  fails_with 3 'locked.zip/c.mp4: cannot be unpacked' micc-index locked.zip
  cp d.mp4 video.zip
  fails_with 3 'video.zip: not a tar or zip archive' micc-index video.zip
  truncate -s 1T huge.mp4
  tar -cSf bomb.tar huge.mp4
  fails_with 3 'bomb.tar: unpacks to too much' timeout 20 micc-index bomb.tar
}

@test "no member's name leads out of its archive" {
  micc-index a.mp4
  tar -cPf x.tar --transform 's|b.mp4|../a.mp4|' b.mp4
  micc-index x.tar
  listed 'a.mp4 indexed' 'x.tar/a.mp4 indexed'
  finds late.mp4 a.mp4
}

@test "the guide's examples of pipes and shards" {
  mkdir web shards
  cp a.mp4 web/1234.mp4
  cp late.mp4 web/upload.mp4
  run_guide 'Read a video from a pipe' >rows.tsv
  [[ $(tail -n +2 rows.tsv | cut -f 1,2) == $'upload\tfilm-1234' ]]
  tar -cf shards/train-000000.tar a.mp4 b.mp4
  tar -cf shards/train-000001.tar c.mp4 late.mp4
  tar -cf test.tar b.mp4 d.mp4
  run_guide 'Deduplicate a data set in shards'
  [[ $(wc -l <unique.txt) == 3 && $(tail -n +2 leaks.tsv | cut -f 1) == test.tar/b.mp4 ]]
}
