#!/usr/bin/env bats
# shellcheck disable=SC2154,SC2016  # Bats sets stderr. Commands are for micc-map to expand.

load helpers
load nodes

setup() {
  cd "$BATS_TEST_TMPDIR" || return
  make_nodes a b
  mkdir in
  for number in 1 2 3 4 5 6; do seq "$number" 500 >"in/$number"; done
  cat in/* >expected
  export HERE=$PWD
}

staged() { micc-map --nodes nodes --storage staged "$@"; }

@test "the cluster's tools have help, a version and no need of FFmpeg" {
  for tool in micc-{map,nodes,worker}; do
    [[ $($tool --help) == *"Example:"*"$tool "* ]]
    [[ $($tool --version) == "$tool "[0-9]* ]]
    [[ $(ldd "$(command -v "$tool")") != *@(libav|libvl)* ]]
  done
}

@test "outputs are joined in order, or reduced, and nothing is left behind" {
  run -0 --separate-stderr micc-map -j 3 -o out cat in/*
  [[ -z $stderr ]]
  cmp out expected
  [[ $(micc-map -j 2 --splits 2 --reduce 'cat "$@" | xargs' 'echo $MICC_JOBS $# # "$@"' in/*) == "1 3 1 3" ]]
  is_empty tmp
}

@test "an empty TMPDIR means /tmp, and a missing one is named" {
  TMPDIR='' micc-map cat in/1 | cmp - in/1
  TMPDIR=$PWD/absent fails_with 1 "$PWD/absent/" micc-map cat in/1
}

@test "any name reaches the command as it is, with or without copies" {
  local odd=$'{} a@b \'"$(touch oops)\n\xff'
  mkdir "$odd"
  cd "$odd"
  local names=("$odd" ::: "clip@2x.mp4" "../$odd/x" ../in/1)
  for name in "${names[@]:0:4}"; do echo "$name" >"$name"; done
  local command='for name in "$@"; do printf "%s\0" "$name"; cat "$name"; done'
  bash -c "$command" - "${names[@]}" >../wanted
  TMPDIR=$PWD micc-map --splits 1 "$command" "${names[@]}" | cmp - ../wanted
  micc-map --nodes ../nodes --storage staged --splits 2 "$command" "${names[@]}" | cmp - ../wanted
  echo dash >./-n
  micc-map --nodes ../nodes --storage staged --splits 1 cat -- -n "$HERE/in/2" "../../../../../../../../..$HERE/in/3" |
    cmp - <(cat ./-n ../in/[23])
  [[ -z $(find .. -name oops) ]]
}

@test "shared files are read in place, and others get their replicas once" {
  micc-map --nodes nodes --splits 2 cat in/* | cmp - expected
  is_empty hosts/*/store/files
  printf '#!/bin/sh\ncat "$@"\n' >script
  chmod +x script
  staged --replicas 1 --splits 2 --static script ./script in/* | cmp - expected
  [[ $(find hosts/a/store/files -type f | wc -l) == 4 && $(find hosts/b/store/files -type f | wc -l) == 4 ]]
  run -0 --separate-stderr staged --replicas 1 --splits 2 --static script --summary 'sh "$MICC_STATIC_1"' in/*
  [[ ${stderr_lines[0]} == "micc-map: a: 1 tasks in "* && ${stderr_lines[1]} == "micc-map: b: 1 tasks in "* ]]
  [[ $(find hosts/*/store/files -type f | wc -l) == 8 ]]
  echo changed >in/1
  [[ $(staged --replicas 1 cat in/1) == changed ]]
  micc-nodes --nodes nodes --prune 0
  is_empty hosts/*/store/{files,sessions}
}

@test "dead nodes and other versions are named and passed over" {
  make_nodes a b c
  touch hosts/b/down
  printf '#!/bin/sh\necho micc-worker 0.0.9\n' >hosts/c/bin/micc-worker
  chmod +x hosts/c/bin/micc-worker
  run -0 --separate-stderr staged --splits 1 -o out cat in/*
  cmp out expected
  [[ $stderr == *"b: no route to b; going on"*"c: refused: it has MICC 0.0.9"* ]]
  run -1 micc-nodes --nodes nodes
  [[ $(cut -f 1-4 <<<"$output" | xargs) == "node state version cores a ok "*" 1 b unreachable c refused 0.0.9" ]]
  touch hosts/a/down
  fails_with 1 "no node is left" staged -o none cat in/*
  [[ ! -e none ]]
}

@test "a task that hangs, or whose node dies or fails it, is run elsewhere" {
  for fault in 'sleep 30:hung' 'kill -KILL $PPID:cut short' 'echo part; echo disk full >&2; exit 1:disk full'; do
    run -0 --separate-stderr staged --task-timeout 1 --splits 2 -o out \
      "if [[ \$NODE == b ]]; then ${fault%:*}; fi; cat" in/*
    cmp out expected
    [[ $stderr == "micc-map: b: "*"${fault#*:}"*"going on without it" ]]
  done
}

@test "a task's own fault is reported, and not tried for ever" {
  make_nodes a b c
  fails_with 1 "the task for in/4 failed with exit status 7: no good" \
    staged --splits 6 -o out 'if [[ $1 == in/4 ]]; then echo $NODE >>$HERE/tries; echo no good >&2; exit 7; fi; cat' in/*
  [[ $(sort -u tries | wc -l) == 2 && $(wc -l <tries) == 2 && ${stderr_lines[-1]} == "micc-map: $(tail -1 tries): "* ]]
  fails_with 1 "this machine: the task for in/1 failed with exit status 1" micc-map -o out 'false "$@" | cat' in/1
  fails_with 1 "reduce command failed" micc-map -o out --reduce false cat in/1
  [[ ! -e out ]]
  is_empty tmp
  fails_with 3 "in/1: unreadable" micc-map -o out 'cat "$@"; echo "$1: unreadable" >&2; exit 3' in/1
  cmp out in/1
}

@test "bad input is refused before any task" {
  fails_with 2 "name some files" micc-map cat
  fails_with 1 "absent: cannot open" micc-map cat in/1 absent
  fails_with 1 "in: not a regular file" micc-map cat in
  fails_with 1 "absent: cannot open" micc-map --nodes absent cat in/1
  echo -oProxyCommand=x >bad
  fails_with 1 "bad: '-oProxyCommand=x' is not" micc-nodes --nodes bad
}

@test "an interrupted job leaves nothing running, and goes on from its whole outputs" {
  local command='echo $1 >>$HERE/ran; if [[ $1 == in/3 && ! -e $HERE/go ]]; then sleep 30 & echo $! >$HERE/task; wait; fi; cat'
  make_nodes a
  env --default-signal=INT micc-map --nodes nodes --splits 6 -o out "$command" in/* 3>&- &
  eventually test -s task
  [[ $(micc-nodes --nodes nodes | cut -f 9 | xargs) == "tasks 1" ]]
  kill -INT $!
  eventually has_ended "$(<task)"
  eventually is_empty hosts/a/store/sessions
  [[ ! -e out && $(ls tmp) == micc-resume-* ]]
  truncate -s -1 tmp/micc-resume-*/1-2
  touch go
  rm ran
  micc-map --nodes nodes --splits 6 -o out "$command" in/*
  cmp out expected
  [[ $(sort ran | xargs) == "in/2 in/3 in/4 in/5 in/6" ]]
  is_empty tmp
}
