#!/usr/bin/env bats
# micc-tidy.

load helpers
load library
load guide

setup_file() {
  make_clips
  ff -i "$CLIPS/a.mp4" -vf hflip -crf 30 "$CLIPS/mirror.mp4"
  ff -i "$CLIPS/a.mp4" -c copy "$CLIPS/remux.mkv"
  touch -d 2020-01-01 "$CLIPS/a.mp4"
}

setup() {
  cd "$BATS_TEST_TMPDIR" || return
  mkdir -p v/copy
  cp -p "$CLIPS/a.mp4" v
  cp v/a.mp4 v/copy
  MOVED=spare$PWD
}

teardown() { ! mountpoint -q disk || umount disk; }

# All about the files in v that an undo must bring back.
state() {
  find v ! -type d -printf '%p %m %U %G %T@ %n %l\n' | LC_ALL=C sort
  find v -type f -print0 | LC_ALL=C sort -z | xargs -0 sh -c 'md5sum "$@" && getfattr -d "$@"' -
}

# Usage: holds FOLDER FILE...; all the files below it.
holds() { same_text "$(find "$1" ! -type d -printf '%P\n' | LC_ALL=C sort)" "${@:2}"; }

# Usage: edit NAME COLUMN VALUE; in the row of the file `table` whose path ends with NAME.
edit() {
  awk -F'\t' -v OFS='\t' -v name="$1\$" -v column="$2" -v value="$3" \
    'NR == 1 { for (i = 1; i <= NF; i++) at[$i] = i } $3 ~ name { $at[column] = value } 1' table >edited
  mv edited table
}

# Usage: refuses CAUSE; the file `table` must move nothing.
refuses() {
  local before
  before=$(state)
  fails_with 3 "$1" micc-tidy --to spare table
  same_text "$(state)" "$before"
}

# Usage: mount_disk MOUNT_ARGUMENT...; on the folder `disk`.
mount_disk() {
  mkdir disk
  mount "$@" disk || skip 'mounting is not permitted here'
}

@test "spare files move with their sidecars, the library knows, and an undo brings all back" {
  cp "$CLIPS/remux.mkv" v/a.mkv
  cp v/a.mp4 v/copy/$'=caf\xe9\n\t\\.mp4'
  echo Hello | tee v/a.en.srt >v/copy/a.en.srt
  micc-dups v >table
  before=$(state)
  same_text "$(micc-tidy <table | cut -f 1,2 | LC_ALL=C sort | sed "s|\t$PWD/| |")" $'action\tpath' 'move v/a.mkv' \
    $'move v/copy/=caf\xe9''\n\t\\.mp4' 'move v/copy/a.en.srt' 'move v/copy/a.mp4'
  micc-tidy -n --to spare table >/dev/null
  [[ ! -e spare && $(state) == "$before" ]]

  quietly micc-tidy --to v/spare table
  quietly micc-tidy --to v/spare table
  [[ $(find "v/$MOVED" -type f -printf x) == xxxx && -f v/$MOVED/v/copy/a.en.srt ]]
  [[ -f v/a.en.srt && -f v/$MOVED/v/a.mkv && -z $(ls v/copy) && $(stat -c %a v/spare) == 700 ]]
  micc-index v
  listed 'v/a.mp4 indexed'
  # Even when the folder is named, a file in it never stands in for another.
  quietly micc-dups -l other --redundant --prefer v/spare v/spare v/a.mp4

  mv v/spare renamed
  quietly micc-tidy --undo renamed/micc-tidy.journal
  quietly micc-tidy --undo renamed
  same_text "$(state)" "$before"
  holds renamed micc-tidy.journal
  [[ $(micc-library list | grep -ac indexed) == 3 ]]
  micc-dups v | cmp - table
}

@test "a dropped file takes what describes it, but no photo, document or shared sidecar" {
  cp "$CLIPS/mirror.mp4" v/copy/b.mp4
  mkdir v/copy/Subs
  for name in b.{nfo,jpg,cr2,mp4.json} b-budget.{xlsx,xml} Subs/b.srt; do echo "$name" >"v/copy/$name"; done
  micc-dups v/a.mp4 v/copy/b.mp4 >table
  edit b.mp4 keep no
  fails_with 0 '1 file that MICC would keep went' micc-tidy --to spare table
  holds "$MOVED/v/copy" b.mp4 b.mp4.json
  micc-tidy --undo spare
  rm v/copy/b.{jpg,cr2}
  micc-dups v/a.mp4 v/copy/b.mp4 >/dev/null
  micc-tidy --to spare table
  holds "$MOVED/v/copy" Subs/b.srt b.mp4 b.mp4.json b.nfo
}

@test "a video follows its companion photo, which was dropped earlier in the run" {
  ff -f lavfi -i testsrc2=s=320x240 -frames:v 1 v/a.jpg
  cp v/a.jpg v/copy
  micc-dups --media video,image v >table
  edit copy/a.jpg keep no
  micc-tidy --to spare table
  holds "$MOVED/v/copy" a.jpg a.mp4
}

@test "a sidecar stays if the kept file's is a link to it, and members of archives neither move nor stand in" {
  echo Hello >v/copy/a.srt
  ln -s copy/a.srt v/a.srt
  tar -C v -cf v/shard.tar a.mp4
  micc-dups --archives v >all
  micc-tidy --to spare all
  holds v a.mp4 a.srt copy/a.srt shard.tar
  grep -v copy/ all >table
  edit v/a.mp4 keep no
  refuses 'the other copy is inside an archive'
  grep -v copy/ all >table
  edit tar/a.mp4 keep no
  refuses 'it is inside an archive'
}

@test "a table that is out of date moves nothing" {
  micc-dups v >table
  echo Hello >v/copy/a.srt
  refuses 'it has a sidecar, a.srt'
  rm v/copy/a.srt
  refuses 'it is open for writing' 5>>v/copy/a.mp4
  mv v/a.mp4 .
  refuses 'a.mp4: it is not there now'
  ln -s copy/a.mp4 v/a.mp4
  refuses 'not moved'
  mv a.mp4 v
  flip_byte v/a.mp4 900
  touch -d 2020-01-01 v/a.mp4
  refuses 'its bytes are not those that were indexed'
  cp "$CLIPS/b.mp4" v/a.mp4
  micc-index v
  refuses 'it has changed since the table was made'
  cut -f 1-3 table >old && mv old table
  refuses 'it has not been proved redundant'
}

@test "an edited table never costs the last copy" {
  cp "$CLIPS/b.mp4" v
  cp "$CLIPS/b.mp4" v/copy
  micc-dups v >all
  grep -v b.mp4 all >table
  edit v/a.mp4 keep no
  refuses 'the table keeps no other file of its group'
  grep -v copy/ all >table
  edit v/a.mp4 keep no
  edit v/b.mp4 group 1
  refuses 'micc-dups has not grouped it with'
  cp all table
  edit v/copy/a.mp4 keep yes
  fails_with 1 'an earlier row says the opposite' micc-tidy --to spare < <(cat all table)
  edit v/copy/a.mp4 hash 1.2E+31
  fails_with 1 "line 3: hash is '1.2E+31'" micc-tidy --to spare table
  holds spare micc-tidy.journal

  # Two runs with opposite wishes.
  grep -v b.mp4 all >table
  edit v/a.mp4 keep no
  edit v/copy/a.mp4 keep yes
  micc-tidy --to spare table
  grep -v b.mp4 all >table
  refuses 'not moved'
  holds v b.mp4 copy/a.mp4 copy/b.mp4
}

@test "a table from a spreadsheet works, and its choices last" {
  cp "$CLIPS/mirror.mp4" v
  cp v/a.mp4 'v/=1;2.mp4'
  micc-dups v --format csv | sed '1s/$/,Choice/; 2,$s/$/,/; /mirror/s/$/Not a duplicate/; /copy\/a/s/,no,/,YES,/' >table
  { printf '\xef\xbb\xbfTo do\r\n' && head -n 1 table && tail -n +2 table | sort -r; } | sed 's/$/\r/' | micc-tidy --to spare
  holds v a.mp4 copy/a.mp4 mirror.mp4
  same_text "$(micc-dups v | tail -n +3 | cut -f 2-4)" $'yes\t'"$PWD"$'/v/copy/a.mp4\tyou chose to keep it'
}

@test "nothing is overwritten, in either direction" {
  micc-dups v >table
  mkdir spare && touch spare/mine
  fails_with 1 'spare: not empty' micc-tidy --to spare table
  mv spare/mine spare/micc-tidy.journal
  mkdir -p "$MOVED"
  ln -s "$PWD/v" "$MOVED/v"
  refuses 'there is a file at'
  ln -sfn "$PWD/spare" "$MOVED/v"
  refuses 'is a symbolic link'
  rm "$MOVED/v"
  micc-tidy --to spare table
  cp -p "$MOVED/v/copy/a.mp4" v/copy
  fails_with 3 'another file has taken its name' micc-tidy --undo spare
  [[ -f $MOVED/v/copy/a.mp4 ]]
  rm -r v/copy
  micc-tidy --undo spare
  cmp v/a.mp4 v/copy/a.mp4
  fails_with 1 'a.mp4: not a journal' micc-tidy --link --journal v/a.mp4 table
  fails_with 1 'hides its folder' micc-tidy --link --journal v/micc-tidy.journal table
  sed -i 2s/copy/cope/ spare/micc-tidy.journal
  fails_with 1 'line 2 is damaged' micc-tidy --undo spare
  cmp v/a.mp4 "$CLIPS/a.mp4"
}

@test "a step is undone if the kept file goes, or the spare one is written to, at the last moment" {
  # Usage: attempt FAULT ARGUMENT...; from a fresh start.
  attempt() {
    rm -rf lib spare elsewhere v/copy/a.mp4 calls
    cp -p "$CLIPS/a.mp4" v && cp v/a.mp4 v/copy
    micc-dups v >table
    FAULT_LOG=$PWD/calls with_fault "$1" "$PWD/v/copy/" micc-tidy "${@:2}" table
  }
  for action in --to=spare --to=elsewhere --link; do
    attempt '' $action
    last=$(grep -n rename calls | tail -n 1 | cut -d: -f1)
    for deed in 'mv v/a.mp4 .' 'echo more >>v/copy/a.mp4'; do
      FAULT_COMMAND=$deed fails_with 3 meanwhile attempt "run:$last" $action
      [[ $(ls -A v/copy) == a.mp4 && $(stat -c %h v/copy/a.mp4) == 1 ]]
      [[ $deed == mv* || $(tail -c 5 v/copy/a.mp4) == more ]]
    done
  done
}

@test "--link replaces only identical copies, and an undo gives them their own times and modes" {
  cp "$CLIPS/remux.mkv" v
  cp v/a.mp4 v/third.mp4
  chmod 600 v/third.mp4
  micc-dups v >table
  before=$(state)
  quietly micc-tidy --link table
  quietly micc-tidy --link table
  [[ $(stat -c %h v/remux.mkv) == 1 ]]
  # A file system with reflinks has a test of its own.
  [[ v/a.mp4 -ef v/third.mp4 && v/a.mp4 -ef v/copy/a.mp4 ]] || cp --reflink=always v/a.mp4 clone
  same_text "$(micc-dups --redundant)" "$PWD/v/remux.mkv"
  listed 'v/a.mp4 indexed' 'v/copy/a.mp4 indexed' 'v/remux.mkv indexed' 'v/third.mp4 indexed'
  quietly micc-tidy --undo lib/links.journal
  same_text "$(state)" "$before"
  micc-dups | cmp - table
}

@test "--link makes reflinks where it can" {
  truncate -s 300M image
  mkfs.xfs -q image || skip 'mkfs.xfs is not installed'
  mount_disk -o loop image
  cp -a v disk
  cd disk
  micc-dups v >table
  before=$(state)
  quietly micc-tidy --link table
  same_text "$(state)" "$before"
  xfs_io -c 'fiemap -v' v/copy/a.mp4 | grep 0x2001 # shared, and the last extent
  quietly micc-dups --redundant v
  quietly micc-tidy --undo lib/links.journal
  micc-dups v | cmp - table
  cd "$BATS_TEST_TMPDIR"
}

@test "a disk that is really full loses nothing, and one without attributes costs none" {
  mount_disk -t tmpfs -o size=8k none
  setfattr -n user.stars -v 5 v/a.mp4 v/copy/a.mp4
  micc-dups v >table
  before=$(state)
  fails_with 1 'No space left' micc-tidy --to disk table
  same_text "$(state)" "$before"
  holds disk micc-tidy.journal
  umount disk && mount -t ramfs none disk
  quietly micc-tidy --to disk table
  holds v a.mp4
  quietly micc-tidy --undo disk
  same_text "$(state)" "$before"
}

@test "whichever call fails or is killed, nothing is lost, and a rerun or an undo succeeds" {
  for kind in same elsewhere link; do
    mkdir case$((++number)) && cd case$number
    python3 "$BATS_TEST_DIRNAME/tidy_faults.py" "$FAULTS" "$CLIPS/a.mp4" $kind
    cd ..
  done
}

@test "the guide's ways to free space and to build a dataset" {
  mv v Videos
  cp -a Videos clips
  run_guide 'Free the space that duplicates take'
  holds Videos a.mp4
  run_guide 'Build a dataset without duplicates'
  same_text "$(<dataset.txt)" "$PWD/clips/a.mp4"
}

@test "wrong usage" {
  fails_with 2 'only one of' micc-tidy --link --to spare
  fails_with 2 '--to is empty' micc-tidy --to ''
  fails_with 1 'lib: no library here' micc-tidy --to spare <<<'group,keep,path'
  [[ ! -e spare ]]
}
