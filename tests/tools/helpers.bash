# Loaded by every Bats file: puts the built tools first on PATH and gives each test its own folder.
# shellcheck shell=bash disable=SC2154  # Bats sets status, output and stderr.

bats_require_minimum_version 1.5.0
# Otherwise `tool | jq` passes when the tool crashes. The status of `$(tool)` in an argument or in `[[ ]]` is still
# lost, so check for an empty answer with `quietly`. `make test-crashing` finds tests that overlook a crash.
set -o pipefail

ROOT=$(realpath "$BATS_TEST_DIRNAME/../..")
PATH="${MICC_BUILD:-$ROOT/build}/bin:$PATH"
[[ -z ${MICC_STAND_INS-} ]] || PATH="$MICC_STAND_INS:$PATH"
DATA=${MICC_DATA:-$ROOT/../shared/data}
export XDG_DATA_HOME=$BATS_FILE_TMPDIR/data-home
unset MICC_LIBRARY

setup() {
  cd "$BATS_TEST_TMPDIR" || return
}

ff() { ffmpeg -nostdin -v error -y "$@"; }

# Skips the test unless the named folder of real data is there.
need_data() {
  [[ -d $DATA/$1 ]] || skip "$DATA/$1 is absent"
}

# Usage: fails_with STATUS TEXT COMMAND...; TEXT must be part of what the command writes to stderr.
fails_with() {
  run --separate-stderr "${@:3}"
  if ((status != $1)) || [[ $stderr != *"$2"* ]]; then
    echo "wanted status $1 and '$2'; got status $status and '$stderr'"
    return 1
  fi
}

# The command must succeed without a word.
quietly() {
  run "$@"
  [[ $status == 0 && -z $output ]] || {
    echo "status $status and '$output'"
    return 1
  }
}

# Usage: eventually COMMAND...; waits up to 20 s for it to succeed.
eventually() {
  local try
  for ((try = 0; try < 400; try++)); do
    "$@" && return
    sleep 0.05
  done
  echo "never true: $*"
  return 1
}
