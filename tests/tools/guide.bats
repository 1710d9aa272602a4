#!/usr/bin/env bats
# The worked examples of docs/guide.md. The test of a feature makes the files that its example names, calls run_guide
# from guide.bash, and checks what comes out.

load helpers
load guide

@test "every example of the guide that is fenced as sh is run by a test" {
  local heading
  while read -r heading; do
    grep -qF "run_guide '$heading'" "$BATS_TEST_DIRNAME"/*.bats || {
      echo "no test runs '$heading'"
      return 1
    }
  done < <(guide_lines | cut -f 1 | uniq)
}

@test "the guide's check of one collection against another names the leak" {
  mkdir train test
  "$ROOT/scripts/make-footage" 1 2 train/a.mp4
  ff -i train/a.mp4 -vf scale=320:180 -preset ultrafast test/b.mp4
  run_guide 'Check one collection against another'
  [[ $(tail -n +2 leaks.tsv | cut -f 1,2) == "test/b.mp4"$'\t'"$PWD/train/a.mp4" ]]
}
