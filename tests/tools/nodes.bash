# Nodes without a network: a stand-in for ssh runs the command here, with a store for each host under ./hosts.
# tests/cluster has the real thing.
# shellcheck shell=bash

# Usage: make_nodes NAME...; writes ./nodes with a core for each. A host is down while hosts/NAME/down exists,
# and programs in hosts/NAME/bin come first on its PATH.
make_nodes() {
  local name
  export XDG_CACHE_HOME=$PWD/cache TMPDIR=$PWD/tmp
  mkdir -p hosts tmp
  cat >hosts/login <<'END'
host=${0%/*}/$1
[ ! -e "$host/down" ] || { echo "no route to $1" >&2; exit 255; }
export NODE=$1 MICC_STORE=$host/store PATH=$host/bin:$PATH
cd "$host" && exec sh -c "$2"
END
  for name; do
    mkdir -p "hosts/$name/bin"
    echo "1/sh $PWD/hosts/login $name"
  done >nodes
}

has_ended() { ! grep -qs '^State:.[^Z]' "/proc/$1/status"; }
is_empty() { [[ -z $(find "$@" -mindepth 1 2>/dev/null) ]]; }
