#!/usr/bin/env bats
# The command lines of micc-ifi, micc-ifi-merge and micc-query. search.bats tests what is found.
# shellcheck disable=SC2154  # Bats sets stderr.

load helpers

setup_file() {
  cd "$BATS_FILE_TMPDIR" || return
  local seed
  for seed in 1 2 3; do
    "$ROOT/scripts/make-footage" $seed 3 $seed.mp4
    micc-keyframes $seed.mp4 | micc-sift >$seed.features
    micc-ifi $seed.features >$seed.ifi
  done
  micc-ifi-merge {1,2,3}.ifi >all.ifi
  ff -i 2.mp4 -vf scale=320:180 -preset veryfast copy.mp4
  micc-kmeans --he -k 200 --iterations 2 {1,2,3}.features -o own.vocab 2>/dev/null
  micc-index -l lib {1,2,3}.mp4
}

setup() {
  cp -al "$BATS_FILE_TMPDIR"/*.{mp4,features,ifi,vocab} "$BATS_TEST_TMPDIR"
  cd "$BATS_TEST_TMPDIR" || return
  export MICC_LIBRARY=$BATS_FILE_TMPDIR/lib
}

pairs() { micc-query "$@" | tail -n +2 | cut -f 1,2,4 | sed "s|$BATS_FILE_TMPDIR/||"; }
COPY=$'copy.mp4\t2.mp4\tduplicate'

@test "an index has the same bytes however it is put together" {
  micc-ifi -j 1 {1,2,3}.features | cmp - all.ifi
  cat {1,2,3}.features | MICC_ISA=portable micc-ifi -j 3 | cmp - all.ifi
  cat {1,2,3}.ifi | micc-ifi-merge | cmp - all.ifi
  micc-ifi --memory 64 {1,2,3}.features | cmp - all.ifi
  micc-ifi-merge 1.ifi <(micc-ifi-merge 2.ifi 3.ifi) | cmp - all.ifi
}

@test "more indexes than the usual limit on open files are merged and searched" {
  for number in {1..40}; do ln 1.ifi "shard$number.ifi"; done
  ulimit -S -n 30
  cat shard*.ifi | micc-ifi-merge | cmp - <(micc-ifi-merge shard*.ifi)
  [ "$(pairs --index shard*.ifi 2.ifi -- copy.mp4)" = "$COPY" ]
}

@test "a library, one index and several give the same answer" {
  micc-query --top 3 copy.mp4 | sed "s|$BATS_FILE_TMPDIR/||" >library.tsv
  [[ $(head -n 1 library.tsv | cut -f 1-8 | xargs) == "query reference score kind query_start query_end reference_start reference_end" ]]
  micc-query --top 3 copy.mp4 --index all.ifi | cmp - library.tsv
  micc-query --top 3 -j 1 --index {1,2,3}.ifi copy.mp4 | cmp - library.tsv
}

@test "queries come from pipes, features files, folders and lists" {
  [[ $(micc-keyframes copy.mp4 | micc-sift | tee copy.features | pairs --index all.ifi) == "$COPY" ]]
  [[ $(pairs copy.features) == "$COPY" ]]
  [[ $(printf 'copy.mp4\r\n\r\n' | pairs --files-from -) == "$COPY" ]]
  mkdir folder
  ff -ss 1 -i 3.mp4 -frames:v 1 folder/shot.PNG
  echo text >folder/notes.txt
  [[ $(pairs folder) == $'folder/shot.PNG\t3.mp4\texcerpt' ]]
}

@test "a file is not matched with its own entry, but its links and its byte-identical copy are" {
  ln -s 1.mp4 soft.mp4
  ln 1.mp4 hard.mp4
  cp 1.mp4 twin.mp4
  for name in soft.mp4 hard.mp4 twin.mp4; do
    [[ $(pairs "$name") == "$name"$'\t1.mp4\tduplicate' ]]
    [[ $(pairs --index all.ifi "$name") == "$name"$'\t1.mp4\tduplicate' ]]
  done
  [[ $(pairs "$BATS_FILE_TMPDIR/1.mp4" hard.mp4 soft.mp4 | cut -f 1 | xargs) == 'hard.mp4 soft.mp4' ]]
  [[ $(pairs "$BATS_FILE_TMPDIR/1.mp4" copy.mp4) == "$COPY" && $(pairs --index all.ifi ./1.mp4 copy.mp4) == "$COPY" ]]
}

@test "a library given as a query is named as such" {
  micc-index -l named 1.mp4
  fails_with 2 'named is a library, not a query' micc-query -l absent named copy.mp4
}

@test "a file is not matched with itself from another folder, nor twice through one index" {
  mkdir elsewhere
  [[ $(pairs --index all.ifi all.ifi copy.mp4) == "$COPY" ]]
  cd elsewhere
  quietly pairs --index ../all.ifi ../1.mp4
  fails_with 0 ".: the folder is empty" micc-query . ../copy.mp4
}

@test "--top ranks that many references, best first" {
  micc-query --top 2 --format jsonl copy.mp4 |
    jq -es 'length == 2 and .[0].kind == "duplicate" and .[0].score >= 0.5 and .[1].score < 0.5 and .[0].score <= 1'
}

@test "each of the paper's variants ranks the original first, with a score of its own" {
  micc-ifi -c own.vocab --keep-still {1,2,3}.features >own.ifi
  for method in baseline he wgc he+wgc; do
    micc-query -c own.vocab --index own.ifi --method $method --top 1 copy.mp4 | tail -n +2 | cut -f 2,3
  done >best
  [[ $(cut -f 1 best | uniq) == 2.mp4 && $(sort -u best | wc -l) == 4 ]]
}

@test "a mirror is found from the stage that looks for it, with any vocabulary" {
  ff -i 2.mp4 -vf hflip -preset veryfast mirror.mp4
  micc-ifi -c own.vocab {1,2,3}.features >own.ifi
  [[ $(micc-query -c own.vocab --index own.ifi mirror.mp4 | tail -n +2 | cut -f 2,12) == $'2.mp4\tmirrored' ]]
  [[ $(pairs --stop-after mirror mirror.mp4) == *2.mp4* ]]
  quietly pairs --stop-after assignment mirror.mp4
}

@test "an unreadable query is reported, and the others are answered" {
  : >empty.mp4
  fails_with 3 "empty.mp4: " micc-query empty.mp4 copy.mp4
  [[ $output == *duplicate* ]]
  fails_with 1 "missing.mp4: " micc-query missing.mp4 -o out.tsv
  [[ ! -e out.tsv ]]
}

@test "mismatched, wrong and damaged files are refused, and nothing is written" {
  micc-ifi -c own.vocab 1.features >own.ifi
  micc-keyframes 1.mp4 | micc-sift --descriptor sift >plain.features
  head -c -1 1.features >cut.features
  head -c 5000 all.ifi >cut.ifi
  cp all.ifi flipped.ifi
  printf 'damage' | dd of=flipped.ifi bs=1 seek=20000 conv=notrunc status=none

  fails_with 1 "own.ifi: made with another vocabulary" micc-ifi-merge 2.ifi own.ifi -o out
  fails_with 1 "own.ifi: made with another vocabulary" micc-query --index own.ifi copy.mp4 -o out
  fails_with 1 "plain.features: made with descriptor sift" micc-ifi plain.features -o out
  fails_with 1 "plain.features: made with descriptor sift" micc-query plain.features -o out
  fails_with 1 "1.ifi: wrong kind of file: expected features, found index" micc-ifi 1.ifi -o out
  fails_with 1 "1.features: wrong kind of file" micc-ifi-merge 1.features -o out
  fails_with 1 "cut.features: truncated" micc-ifi cut.features -o out
  fails_with 1 "cut.features: truncated" micc-query cut.features -o out
  fails_with 1 "cut.ifi: truncated" micc-ifi-merge cut.ifi -o out
  fails_with 1 "flipped.ifi: corrupt" micc-ifi-merge flipped.ifi -o out
  fails_with 1 "flipped.ifi: corrupt" micc-query --index flipped.ifi copy.mp4 -o out
  fails_with 1 "standard input: empty" micc-query -o out </dev/null
  [[ ! -e out ]]
}

@test "wrong usage gives status 2, and -o never replaces a video" {
  fails_with 2 "--method" micc-query --method best copy.mp4
  fails_with 2 "--top" micc-query --top 0 copy.mp4
  fails_with 2 "not both" micc-query -l lib --index all.ifi copy.mp4
  fails_with 2 "1.mp4: will not replace" micc-query -o 1.mp4 copy.mp4
  fails_with 2 "all.ifi: will not replace" micc-query --index all.ifi -o all.ifi copy.mp4
  fails_with 2 "a library goes with -l" micc-query --index "$MICC_LIBRARY" copy.mp4
  cmp 1.mp4 "$BATS_FILE_TMPDIR/1.mp4"
}

@test "a full disk is an error, and a closed pipe is quiet" {
  fails_with 1 "No space left" micc-query copy.mp4 -o /dev/full
  micc-ifi {1,2,3}.features {1,2,3}.features 2>messages | true || (($? == 128 + $(kill -l PIPE)))
  [[ ! -s messages ]]
}

@test "any file name can be a query" {
  for name in '[a,b] c [720p]' '-x.mp4' $'new\nline\t\xe9.mp4'; do
    cp copy.mp4 "./$name"
    [[ $(micc-query -- "$name" | wc -l) == 2 ]]
  done
}

@test "every tool has --help with an example, --version and a man page" {
  for tool in "${MICC_BUILD:-$ROOT/build}"/bin/micc-*; do
    [[ $("$tool" --help) == *Example:* ]]
    [[ $("$tool" --version) == "${tool##*/} "[0-9]* ]]
    [[ -f $ROOT/man/${tool##*/}.1.scd ]]
    grep -q "${tool##*/}" "$ROOT/man/micc.7.scd"
  done
}
