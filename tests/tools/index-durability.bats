#!/usr/bin/env bats
# Whatever stops micc-index, and wherever: the library opens with its earlier commits, and a rerun gives the
# answers of an undisturbed run.

load helpers
load library
export MICC_LIBRARY=work/lib

setup_file() { make_clips; }

# Leaves a library in `start`, and videos for which a run has to do all that it can do: recognise a rename,
# replace a video, add one, add a copy, commit more than once, and merge.
prepare_update() {
  add_clips work/v a b
  cp work/v/b.mp4 work/v/old-name.mp4
  micc-index -l start work/v
  mv work/v/old-name.mp4 work/v/new-name.mp4
  cp "$CLIPS/c.mp4" work/v/changed.mp4
  micc-index -l start work/v/changed.mp4
  cp "$CLIPS/d.mp4" work/v/changed.mp4
  cp "$CLIPS/d.mp4" work/v/copy.mp4
  make_clip 9 2 work/v/new.mp4
  prepare_runs
}

# Makes the undisturbed run, which logs its I/O to `calls`.
prepare_runs() {
  trap - DEBUG # Bats's tracing would take longer than the runs
  declare -gA verified=()
  : >messages
  micc-keyframes "$CLIPS"/*.mp4 | micc-sift >queries
  restore
  FAULT_LOG=$PWD/calls with_fault '' work/ micc-index -j1 work/v
  wanted_files=$(micc-library list work/v | cut -f1,2,4-)
  wanted_matches=$(micc-query <queries)
  [[ $wanted_matches == *v/a.mp4* ]]
}

restore() {
  rm -rf work/lib
  [[ ! -e start ]] || cp -r start work/lib
}

# Without its tracing, Bats cannot tell where a test failed.
wrong() {
  echo "$1, after ${fault:-no fault} had given status ${ended:-} and '$(<messages)'"
  return 1
}

# Usage: survives FAULT JOBS; sets `ended` to the exit status of the run that met the fault.
survives() {
  restore
  fault=$1 ended=0
  { with_fault "$fault" work/ micc-index -j "$2" work/v; } 2>messages || ended=$?
  [[ $ended == 0 || $ended == 137 || ($ended == [13] && $(<messages) == *work*) ]] || wrong 'a bad ending'
  [[ ! -e start && ! -e work/lib/catalogue ]] || micc-library check || wrong damage
  [[ ! -e start || $(micc-library list --status indexed) == *v/a.mp4*v/b.mp4* ]] || wrong 'a lost commit'

  micc-index -j1 work/v || wrong 'a failed rerun'
  [[ $(micc-library list work/v | cut -f1,2,4-) == "$wanted_files" ]] || wrong 'other files'
  local segments=(work/lib/segments/*) state
  [[ ${#segments[@]} == 1 && -z $(find work/lib -name '.*') ]] || wrong leftovers
  # A library with the same bytes as an earlier one need not be searched again.
  state=$(cat work/lib/catalogue "${segments[@]}" | cksum)
  [[ -n ${verified[$state]:-} || $(micc-query <queries) == "$wanted_matches" ]] || wrong 'other matches'
  verified[$state]=1
}

# The numbers of the undisturbed run's calls that match a pattern.
calls_matching() { grep -nE "$1" calls | cut -d: -f1; }

@test "every I/O call of an update fails in turn" {
  prepare_update
  noticed=0
  for n in $(calls_matching .); do
    survives "fail:$n" 1
    ((ended == 0)) || ((++noticed))
  done
  ((n > 50 && noticed > n / 2))
}

@test "every I/O call of a library's creation fails in turn, and the run is killed at each" {
  add_clips work/v a
  prepare_runs
  first_worker_call=$(calls_matching ^child | sed -n 1p)
  for ((n = 1; n < first_worker_call; ++n)); do
    survives "fail:$n" 1
    survives "kill:$n" 1
    ((ended == 137)) || wrong 'no kill'
  done
  ((n > 15))
}

@test "the disk is full from each write on" {
  prepare_update
  for n in $(calls_matching ' (write|link) '); do
    survives "full:$n" 1
    [[ $ended == 1 && $(<messages) == *'No space left on device' ]] || wrong 'no clear error'
  done
  ((n > 50))
}

@test "the run is killed before each change to the library's names" {
  prepare_update
  for n in $(calls_matching ' (rename|unlink) '); do
    survives "kill:$n" 1
    ((ended == 137)) || wrong 'no kill'
  done
  ((n > 50))
}

@test "against a power cut: files are synced before they get their names, and names before they are relied on" {
  prepare_update
  # f: a file is synced; d: its folder is; S, s, C: a segment, the spare, the catalogue is named; u: a removal.
  order=$(sed -nE 's/.* fsync .*\/(lib|segments)$/d/p; s/.* fsync .*/f/p; s/.* rename .*draft.*/S/p
    s/.* rename .*spare$/s/p; s/.* rename .*catalogue$/C/p; s/.* unlink .*/u/p' calls | tr -d '\n')
  [[ $order =~ ^(((fS)+d)?fsfCdu*){3}$ ]] || wrong "$order"
}

@test "a large catalogue: each step of a commit fails in turn, the run is killed at each, and pages are synced first" {
  add_many_names start
  prepare_update
  for n in $(calls_matching ' (write|fsync|rename) .*catalogue' | tail -6); do
    survives "fail:$n" 1
    ((ended == 1)) || wrong 'no error'
    survives "kill:$n" 1
    ((ended == 137)) || wrong 'no kill'
  done
  # w: a page file is written; f: it is synced; s, C: the spare, the catalogue is named.
  order=$(sed -nE 's/.* write .*pages$/w/p; s/.* fsync .*pages$/f/p; s/.* rename .*spare$/s/p
    s/.* rename .*catalogue$/C/p' calls | tr -d '\n')
  [[ $order =~ ^(wwffsC){3}$ ]] || wrong "$order"
}

@test "the run is killed at 200 random moments" {
  prepare_update
  RANDOM=1
  # In microseconds. It shrinks when a run ends first, and grows otherwise, so it follows the run's length.
  range=50000 late=0
  for ((kills = 0; kills < 200; )); do
    survives "timer:$((range * RANDOM / 32768))" 2
    if ((ended == 137)); then ((++kills, range += range / 50)); else ((++late, range -= range / 8)); fi
  done
  ((late > 0)) || wrong 'no kill near the end of a run'
}
