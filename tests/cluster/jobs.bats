#!/usr/bin/env bats
# Jobs on three test hosts with disks of their own, beside the same jobs on this machine.
# shellcheck disable=SC2154,SC2016  # Bats sets stderr. The hosts' shells expand what is in single quotes.

load ../tools/helpers
load ../tools/library
load ../tools/nodes
load hosts

# Six videos and their copies, under the names that trip shells, FFmpeg and GNU Parallel, and two bad files.
make_videos() {
  local name seed=0
  mkdir videos queries
  for name in -x '=1+1<b>' a:b $'caf\xe9 tab\t' "it's \$x {} %d" $'me@home new\nline'; do
    ff -f lavfi -i "life=size=40x30:rate=1:ratio=0.4:seed=$((++seed)),scale=240:180,fps=5" -t 5 \
      -pix_fmt yuv420p -preset ultrafast "file:videos/$name.mp4"
    ff -i "file:videos/$name.mp4" -ss 1 -vf scale=200:150 -preset ultrafast "file:queries/$name.mkv"
  done
  ln videos/a:b.mp4 videos/hard-link.mp4
  cp videos/a:b.mp4 videos/copy.mp4
  head -c 200000 /dev/zero | tee videos/zeros.mp4 >queries/zeros.mp4
}

pipeline() {
  make -s -f "$ROOT/scripts/examples/pipeline.mk" VIDEOS="$PWD/videos" QUERIES=queries WORDS=300 ROUNDS=2 "$@"
}

setup_file() {
  ((EUID == 0)) || skip 'test hosts need root'
  cd "$BATS_FILE_TMPDIR" || return
  export XDG_CACHE_HOME=$PWD/cache TMPDIR=$PWD/tmp
  mkdir tmp
  hosts_start "$PWD/hosts" 3
  hosts_provision -e micc_slots=1 &
  make_videos
  pipeline OUT=local
  micc-index -l library videos || (($? == 3))
  micc-query -l library -o matches queries || (($? == 3))
  (($(cut -f 1 matches | uniq | wc -l) == 7 && $(cut -f 1 local/matches.tsv | uniq | wc -l) == 7))
  wait $!
}

teardown_file() { hosts_stop; }

setup() {
  cd "$BATS_FILE_TMPDIR" || return
  NODES=(--nodes "$HOSTS_NODES" --node-timeout 3)
  OUT=$BATS_TEST_TMPDIR
}

teardown() {
  local name
  hosts_restore
  for name in $HOSTS; do
    host_exec "$name" sh -c 'rm -rf /tmp/trap; for real in /usr/bin/micc-*.real; do mv $real ${real%.real}; done' \
      2>/dev/null || true
  done
}

# Usage: set_trap HOST TOOL N; the host's Nth task with that tool never ends.
set_trap() {
  host_exec "$1" sh -c "mkdir -m 777 /tmp/trap && mv /usr/bin/$2 /usr/bin/$2.real && install /dev/stdin /usr/bin/$2" <<END
#!/bin/sh
[ "\$1" != serve -a "\$1" != peer ] || exec \$0.real "\$@"
echo >>/tmp/trap/calls
[ \$(wc -l </tmp/trap/calls) = $3 ] || exec \$0.real "\$@"
touch /tmp/trap/sprung
exec sleep 600
END
}

is_trapped() { [[ -e $(host_disk "$1")/tmp/trap/sprung ]]; }
# GNU Parallel and the logins all name files of the driver by its process number.
has_no_children() { ! pgrep --full "/proc/$1/fd" >/dev/null; }
is_idle() { ! host_exec "$1" pgrep --uid micc 'micc|sleep|bash' >/dev/null; }

# Usage: with_fault host_kill|host_cut HOST COMMAND...; the fault strikes when the host's trap is sprung.
with_fault() {
  (eventually is_trapped "$2" && "$1" "$2") 3>&- &
  run --separate-stderr "${@:3}"
  wait $!
  [[ $stderr == *"$2: "*"going on without it"* ]]
}

# Prints the bytes that all the hosts have received, and those that they have sent.
traffic() {
  local name
  for name in $HOSTS; do host_bytes "$name"; done | awk '{ received += $1; sent += $2 } END { print received, sent }'
}

# Without the numbers of the contents, which follow the order in which tasks end.
listing() { micc-library list -l "$1" | cut -f 1,2,4-; }

same_library() {
  listing "$1" | diff - <(listing library)
  micc-library check -l "$1"
  { micc-query -l "$1" queries || (($? == 3)); } | diff - matches
}

@test "micc-nodes shows every node, and which are dead or of another version" {
  run -0 micc-nodes "${NODES[@]}"
  [[ $(cut -f 1,2,4,5,9 <<<"$output" | xargs) == 'node state cores gpus tasks node1 ok 1 none 0 node2 ok 1 none 0 node3 ok 1 none 0' ]]
  host_kill node2
  host_exec node3 sh -c 'mv /usr/bin/micc-worker /usr/bin/micc-worker.real && install /dev/stdin /usr/bin/micc-worker' \
    <<<$'#!/bin/sh\necho micc-worker 0.0.1'
  run -1 micc-nodes "${NODES[@]}"
  [[ ${lines[2]} == node2$'\t'unreachable*refused* && ${lines[3]} == node3$'\t'refused$'\t'0.0.1* ]]
}

@test "the example Makefile gives the local vocabulary and matches" {
  pipeline OUT="$OUT" NODES="$HOSTS_NODES"
  cmp "$OUT/final.vocab" local/final.vocab
  diff "$OUT/matches.tsv" local/matches.tsv
  (($(wc -l <"$OUT/shards.list") > 3))
}

@test "so it does when one node is killed and another cut off" {
  set_trap node1 micc-sift 1
  set_trap node2 micc-kmeans-map 2
  (eventually is_trapped node1 && host_kill node1) 3>&- &
  local killer=$!
  with_fault host_cut node2 pipeline OUT="$OUT" NODES="$HOSTS_NODES" OPTIONS='--node-timeout 2'
  wait $killer
  ((status == 0))
  cmp "$OUT/final.vocab" local/final.vocab
  diff "$OUT/matches.tsv" local/matches.tsv
}

@test "after the first round only centroids and sums travel, and a rerun stages nothing" {
  [[ $HOSTS_NETWORK == veth ]] || skip 'counting bytes needs network namespaces'
  local part received=() sent=() rounds
  # Four megabytes or so, far more than the logins take.
  for part in {1..12}; do cat local/[0-9]*.features >"$OUT/$part.features"; done
  local features vocabulary sums
  features=$(cat "$OUT"/*.features | wc -c)
  vocabulary=$(micc-kmeans-init -k 300 "$OUT"/*.features | tee "$OUT/0.vocab" | wc -c)
  sums=$(micc-kmeans-map -c "$OUT/0.vocab" "$OUT"/*.features | wc -c)
  for rounds in 0 1 3; do
    micc-kmeans "${NODES[@]}" -q -k 300 -n $rounds --threshold 0 -o "$OUT/$rounds.vocab" "$OUT"/*.features
    read -r 'received[rounds]' 'sent[rounds]' < <(traffic)
  done
  echo "features $features, vocabulary $vocabulary, sums $sums; received ${received[*]}; sent ${sent[*]}"
  local overhead=25000 # for one node in one round: logins, requests and acknowledgements
  ((received[1] - received[0] > 2 * features && features > 9 * (vocabulary + overhead)))
  ((received[3] - received[1] > 9 * vocabulary && received[3] - received[1] < 9 * (vocabulary + overhead)))
  ((sent[3] - sent[1] < 9 * (sums + overhead)))
  micc-kmeans -q -k 300 -n 3 --threshold 0 "$OUT"/*.features | cmp - "$OUT/3.vocab"
}

@test "indexing and search give the local library, messages and matches" {
  run -3 --separate-stderr micc-index "${NODES[@]}" -l "$OUT/lib" videos
  [[ $stderr == "$(micc-index -l "$OUT/other" videos/zeros.mp4 2>&1)" ]]
  same_library "$OUT/lib"
  run -3 --separate-stderr micc-query "${NODES[@]}" -l "$OUT/lib" -o "$OUT/matches" queries
  [[ $stderr == "$(micc-query -l library queries/zeros.mp4 2>&1)" ]]
  diff "$OUT/matches" matches
  for options in '--top 4' '--method he+wgc --top 2'; do
    read -ra words <<<"$options -c local/final.vocab local/queries.features --index $(xargs <local/shards.list)"
    micc-query "${NODES[@]}" "${words[@]}" | diff - <(micc-query "${words[@]}")
  done
}

@test "indexing outlives a killed node, and search one that is cut off" {
  set_trap node3 micc-task 1
  with_fault host_kill node3 micc-index "${NODES[@]}" -l "$OUT/lib" videos
  same_library "$OUT/lib"
  set_trap node1 micc-task 1
  with_fault host_cut node1 micc-query "${NODES[@]}" -l "$OUT/lib" -o "$OUT/matches" queries
  diff "$OUT/matches" matches
}

@test "a shard with no live replica is an error" {
  cp local/*.ifi "$OUT"
  local query=(micc-query "${NODES[@]}" --replicas 1 -c local/final.vocab local/queries.features --index "$OUT"/*.ifi)
  "${query[@]}" | diff - local/matches.tsv
  host_kill node1
  fails_with 1 '.ifi: this shard has no live replica' "${query[@]}" -o "$OUT/matches"
  [[ ! -e $OUT/matches ]]
}

# Usage: give_videos HOST FILE...; they are then in its /srv/own.
give_videos() { install -D -m 644 -t "$(host_disk "$1")/srv/own" -- "${@:2}"; }

@test "videos and segments on the nodes alone give the local rows and groups, though the driver has no room and a node dies" {
  [[ $HOSTS_NETWORK == veth ]] || skip 'counting bytes needs network namespaces'
  local seed before after segments
  cd "$OUT"
  mkdir own small
  for seed in 1 2; do
    make_clip $seed 150 mute.mp4
    ff -i mute.mp4 -f lavfi -i "$(tune $seed)" -c:v copy own/$seed.mp4
    ff -i own/$seed.mp4 -t 6 -preset ultrafast own/$seed-cut.mp4 -t 6 -c copy own/$seed-remux.mkv
  done
  ff -i own/1.mp4 -ss 3 -t 6 -preset ultrafast query.mkv -ss 3 -t 6 query.mp3
  give_videos node1 own/1.mp4 own/2-*
  give_videos node2 own/2.mp4 own/1-*
  # What is left of a name on either side.
  bare() { sed -E "s,(node.:/srv|$OUT)/own/,,g" | cut -f "$1" | sort; }
  micc-dups -l here own | bare 2- >groups
  micc-query -l here --by any query.* | bare 1- >rows
  segments=$(cat here/segments/* | wc -c)

  # The driver's disk, for the library and for temporary files, is half as large as the segments.
  on_small_disk() {
    unshare --mount sh -c 'mount -t tmpfs -o "size=$0" disk small && cp -a kept/. small && TMPDIR=$PWD/small "$@" &&
      rm -r kept && cp -a small kept' $((segments / 2)) "$@" "${NODES[@]}" -l small/lib
  }
  mkdir kept
  before=$(driver_bytes)
  on_small_disk micc-index --scatter node{1,2}:/srv/own
  after=$(driver_bytes)
  echo "segments $segments; the driver's link from $before to $after"
  ((${after/ /+} - (${before/ /+}) < segments / 5))

  on_small_disk micc-query --by any query.* | bare 1- | diff - rows
  set_trap node3 micc-task 1
  with_fault host_kill node3 on_small_disk micc-dups
  bare 2- <<<"$output" | diff - groups
  host_kill node2
  fails_with 1 'no live replica (node2: ' micc-query "${NODES[@]}" -l kept/lib query.mkv
}

@test "shared storage is read in place, and its absence is noticed" {
  local name
  fails_with 1 'is the shared storage mounted?' micc-map "${NODES[@]}" --storage shared cat matches
  cp -a videos "$OUT"
  chmod -R a+rX "$OUT/videos"
  micc-nodes "${NODES[@]}" --prune 0
  for name in $HOSTS; do host_share "$name" "$OUT/videos"; done
  micc-map "${NODES[@]}" md5sum "$OUT"/videos/* | diff - <(md5sum "$OUT"/videos/*)
  for name in $HOSTS; do
    host_unshare "$name" "$OUT/videos"
    [[ -z $(host_ssh "$name" ls .cache/micc/store/files) ]]
  done
}

@test "Ctrl-C leaves nothing running, and k-means goes on from its last round" {
  local name train=(micc-kmeans "${NODES[@]}" -k 300 -n 2 --he --splits 3 --replicas 3 -o "$OUT/vocab" local/[0-9]*.features)
  set_trap node1 micc-he-map 1
  env --default-signal=INT "${train[@]}" 3>&- &
  eventually is_trapped node1
  kill -INT $!
  for name in $HOSTS; do eventually is_idle "$name"; done
  eventually has_no_children $!
  for name in $HOSTS; do host_exec "$name" mv /usr/bin/micc-kmeans-map{,.real}; done
  "${train[@]}"
  cmp "$OUT/vocab" local/final.vocab
  is_empty tmp
}

@test "the awkward files give the local answers" {
  local odd=${MICC_AWKWARD-}
  [[ $odd ]] || skip 'MICC_AWKWARD does not name the output of make-awkward'
  cd "$OUT"
  run -3 micc-index -l here "$odd"/{library,names,bad}
  run -3 micc-index "${NODES[@]}" -l there "$odd"/{library,names,bad}
  listing here | diff - <(listing there)
  run -3 --separate-stderr micc-query -l here "$odd"/{queries,names,bad}
  local wanted=$output$stderr
  run -3 --separate-stderr micc-query "${NODES[@]}" -l there "$odd"/{queries,names,bad}
  diff <(echo "$wanted") <(echo "$output$stderr")
}
