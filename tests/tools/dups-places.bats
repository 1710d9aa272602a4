#!/usr/bin/env bats
# micc-dups on real file systems, where one file can have several names and two files one inode number.

load helpers
load library

setup_file() { make_clips; }

setup() {
  cd "$BATS_TEST_TMPDIR" || return
  mkdir v
  mounts=() loops=()
}

teardown() {
  local i
  for ((i = ${#mounts[@]} - 1; i >= 0; i--)); do umount "${mounts[i]}" || umount --lazy "${mounts[i]}"; done
  for i in "${loops[@]}"; do losetup --detach "$i"; done
}

# Usage: mount_with COMMAND ARGUMENT... FOLDER
mount_with() {
  [[ $EUID == 0 && -w /dev/fuse ]] || skip 'mounting needs root and /dev/fuse'
  command -v "$1" >/dev/null || skip "$1 is not installed"
  mkdir -p "${!#}" probe
  mount -t tmpfs none probe || skip 'mounting is not permitted here'
  umount probe
  "$@" 3>&-
  mounts+=("$PWD/${!#}")
}

# Usage: share FOLDER MOUNT_POINT [OPTION...]; through a pipe, without a network.
share() {
  printf '#!/bin/sh\nexec /usr/lib/openssh/sftp-server\n' >pipe
  chmod +x pipe
  mount_with sshfs -o ssh_command="$PWD/pipe" "${@:3}" "none:$PWD/$1" "$2"
}

# Usage: exfat_drive MOUNT_POINT
exfat_drive() {
  local image=drive${#loops[@]}.img device
  command -v mkfs.exfat >/dev/null || skip 'mkfs.exfat is not installed'
  truncate -s 8M "$image"
  mkfs.exfat "$image" >/dev/null
  device=$(losetup --find --show "$image") || skip 'no loop device can be had'
  loops+=("$device")
  mount_with mount.exfat-fuse "$device" "$1"
}

# Usage: redundant 'PATH...' NAME...; all that is redundant among the paths, in order of name.
redundant() {
  local found
  # shellcheck disable=SC2086
  found=$(micc-dups --redundant $1)
  same_text "$(LC_ALL=C sort <<<"${found//"$PWD/"/}")" "${@:2}"
}

@test "of identical copies, the one that goes is in a wastebasket, looks like a copy, or has nothing beside it" {
  add_clips v/.Trash-1000/files a
  add_clips v/Backup b
  add_clips v/stray c
  add_clips v/My.photoslibrary d
  touch -d 2020-01-01 v/.Trash-1000/files/a.mp4 v/Backup/b.mp4 v/stray/c.mp4
  add_clips v/z a b c d
  touch -d 2021-01-01 v/z/d.mp4
  echo Hello >v/z/c.en.srt
  redundant v v/.Trash-1000/files/a.mp4 v/Backup/b.mp4 v/stray/c.mp4 v/z/d.mp4
}

@test "one whole Live Photo stays, and its head says why it leads its twin" {
  ff -i "$CLIPS/a.mp4" -frames 1 a.jpg
  add_clips v/one a
  add_clips v/two a
  cp a.jpg v/one
  cp a.jpg v/two
  touch -d 2020-01-01 v/one/a.mp4 v/two/a.jpg
  redundant 'v v/one/a.jpg v/two/a.jpg' v/two/a.mp4
  run -0 micc-dups --format tsv v v/one/a.jpg v/two/a.jpg
  [[ $output == *'oldest of equal copies'* && $output != *'contains the others'* ]]
}

@test "equal frames go only for those with the same colour description, and recoded sound with its languages" {
  ff -i "$CLIPS/a.mp4" -t 2 -an -c:v ffv1 -colorspace bt709 v/tagged.mkv
  ff -i v/tagged.mkv -c copy v/untagged.avi
  touch -d 2020-01-01 v/untagged.avi
  redundant v v/untagged.avi
  mkdir w
  ff -i "$CLIPS/b.mp4" -f lavfi -i anoisesrc=c=pink:seed=1:r=8000 -f lavfi -i anoisesrc=c=pink:seed=2:r=8000 -t 2 \
    -map 0:v -map 1 -map 2 -c:v copy -c:a flac -sample_fmt s16 \
    -metadata:s:a:0 language=ger -metadata:s:a:1 language=fre w/both.mkv
  ff -i w/both.mkv -map 0:v -map 0:a:1 -c:v copy -c:a pcm_s16le w/french.mkv
  ff -i w/french.mkv -c copy -metadata:s:a language=ger w/relabelled.mkv
  redundant w w/french.mkv
}

@test "a file that is open for writing stays, whoever owns it" {
  ((EUID == 0)) || skip 'changing owners needs root'
  add_clips v a
  cp v/a.mp4 v/recording.mp4
  exec 7>>v/recording.mp4
  redundant v
  chown nobody v/recording.mp4
  run -0 setpriv --bounding-set -lease micc-dups --redundant v
  [[ -z $output ]]
  exec 7>&-
  redundant v v/recording.mp4
}

@test "a file seen directly and through sshfs is one file, even while sshfs remembers an older time" {
  add_clips v/local a
  touch -d '2020-01-01 10:00:07' v/local/a.mp4
  share v/local v/share
  share v/local v/again
  redundant v
  touch v/local/a.mp4
  redundant v
  redundant v
}

@test "a link that sshfs follows is no copy, a real copy is, and loops of links end" {
  add_clips served/films a b
  ln -s films/a.mp4 served/link.mp4
  cp served/films/b.mp4 served/later.mp4
  touch -d 2020-01-01 served/films/b.mp4
  share served v/share -o follow_symlinks
  redundant v v/share/later.mp4

  mkdir loop
  add_clips loop c
  ln -s . loop/here
  ln -s . loop/there
  share loop looped -o follow_symlinks
  redundant looped
  [[ $(micc-library list | grep -c /looped/) == 3 ]]
}

@test "a file that is written directly is not redundant through sshfs" {
  add_clips v a
  add_clips served a
  touch -d 2020-01-01 v/a.mp4
  share served v/share
  exec 7>>served/a.mp4
  redundant v
  exec 7>&-
  redundant v v/share/a.mp4
}

@test "on exFAT two spellings are one file, and copies with the same time are two" {
  exfat_drive v/drive
  add_clips v/drive/Films a
  redundant 'v/drive/Films/a.mp4 v/drive/Films/A.MP4 v/drive/films/a.mp4'
  mv v/drive/Films/a.mp4 v/drive/Films/A.mp4
  redundant v
  redundant ''

  exfat_drive v/second
  add_clips v b
  touch -d 2020-01-01 v/b.mp4
  cp --preserve=timestamps v/b.mp4 v/drive/b.mp4
  cp --preserve=timestamps v/b.mp4 v/drive/twin.mp4
  cp --preserve=timestamps v/b.mp4 v/second/b.mp4
  redundant v v/drive/b.mp4 v/drive/twin.mp4 v/second/b.mp4
  rm v/b.mp4
  redundant v v/drive/twin.mp4 v/second/b.mp4
}

@test "a pool whose inode numbers collide loses no folder and joins no files, and is no copy of its branches" {
  mount_with mount -t tmpfs none one
  mount_with mount -t tmpfs none two
  add_clips one/x a b
  add_clips two/y c b
  touch -d 2020-01-01 one/x/*
  sleep 0.02 # for the kernel's clock to tick
  touch -d 2020-01-01 two/y/*
  mount_with mergerfs -o use_ino,inodecalc=passthrough "$PWD/one:$PWD/two" v/pool
  [[ $(stat -c %i v/pool/x v/pool/x/*) == $(stat -c %i v/pool/y v/pool/y/{c,b}.mp4) ]] ||
    skip 'this kernel numbers the inodes of all tmpfs mounts together'
  redundant v v/pool/y/b.mp4
  listed v/pool/{x/a,x/b,y/b,y/c}'.mp4 indexed'

  rm two/y/b.mp4
  add_clips two/x a
  redundant 'v two'
}

@test "a file of an overlay is no copy of the one in its layer, but two in an overlay are copies" {
  mount_with mount -t tmpfs none v/layers
  mkdir v/layers/{upper,work}
  add_clips v/layers/lower a
  mount_with mount -t overlay -o lowerdir=v/layers/lower,upperdir=v/layers/upper,workdir=v/layers/work none v/merged
  redundant v
  cp -p v/merged/a.mp4 v/merged/twin.mp4
  redundant v/merged v/merged/twin.mp4
}

@test "a wastebasket is one wherever it is mounted, and a folder mounted twice holds no copies" {
  add_clips .Trash a
  add_clips v/live a
  touch -d 2020-01-01 .Trash/a.mp4
  mount_with mount --bind .Trash v/basket
  mount_with mount --bind v v/live/loop
  redundant v v/basket/a.mp4
}
