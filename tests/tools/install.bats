#!/usr/bin/env bats
# MICC as it is installed: by `make install` in a clone, and from the Debian package.

load helpers

setup_file() {
  # An ordinary user cannot enter the folders that Bats makes for root.
  umask 022
  WORK=$(mktemp -d)
  export WORK BUILT=${MICC_BUILD:-$ROOT/build}
  chmod 755 "$WORK"
  cd "$WORK" || return
  ff -f lavfi -i 'nullsrc=s=80x60:r=1:d=6,geq=random(1)*255:128:128,scale=320:240' a.mkv
  ff -i a.mkv b.mp4
  if git clone --quiet --depth 1 "file://$ROOT" clone; then
    # The tools that are built already stand in for compiling the clone.
    make -s -C clone --old-file all install BUILD="$BUILT" PREFIX="$WORK/local prefix"
    rm -rf clone
  fi
}

teardown_file() { rm -rf "$WORK"; }

need_installation() { [[ -d "$WORK/local prefix" ]] || skip 'this is not a git checkout'; }

need_package() {
  command -v dpkg-shlibdeps >/dev/null || skip 'dpkg-dev is absent'
  make -s -C "$ROOT" BUILD="$BUILT" deb
}

# Indexes and queries with the tools under a prefix: as an ordinary user, in cron's environment.
main_job_runs() {
  local home as_user=()
  home=$(mktemp -d -p "$WORK")
  if ((EUID == 0)); then
    chown nobody "$home"
    as_user=(setpriv --reuid nobody --regid nogroup --clear-groups)
  fi
  # shellcheck disable=SC2016
  run -0 --separate-stderr "${as_user[@]}" env -i -C "$home" HOME="$home" PATH=/usr/bin:/bin sh -ec '
    "$1/micc-index" ../a.mkv
    "$1/micc-keyframes" ../a.mkv | "$1/micc-sift" >a.features
    "$1/micc-kmeans" -k 20 -o a.vocab a.features >kmeans.log 2>&1
    "$1/micc-query" ../b.mp4' - "$1/bin"
  [[ $output == *$'b.mp4\t'*$'/a.mkv\t'* && -z $stderr && -f $home/.local/share/micc/library/catalogue ]]
}

# Prints what Bash would offer for the last of the words.
offers() {
  ln -sf "$ROOT/scripts/completion.bash" "$1"
  # shellcheck source=/dev/null
  source "./$1"
  [[ $(complete -p "$1") == *'-o default -F _micc'* ]] || return
  COMP_WORDS=("$@") COMP_CWORD=$(($# - 1))
  _micc "$1" "${COMP_WORDS[-1]}" "${COMP_WORDS[-2]}"
  echo "${COMPREPLY[*]}"
}

@test "after make install, the tools run for an ordinary user in cron's environment" {
  need_installation
  main_job_runs "$WORK/local prefix"
}

@test "so do those of the package" {
  need_package
  dpkg-deb --extract "$BUILT/micc.deb" "$WORK/package"
  main_job_runs "$WORK/package/usr"
}

@test "the package has a man page and completion for every tool" {
  need_package
  dpkg-deb --extract "$BUILT/micc.deb" package
  diff <(ls package/usr/bin) <(basename -a -s .cc "$ROOT"/tools/micc-*.cc | sort)
  cd package/usr/share
  for tool in ../bin/*; do
    ls -L "man/man1/${tool##*/}.1.gz" "bash-completion/completions/${tool##*/}" >/dev/null
  done
}

@test "the package has the examples, ready to run, and the documentation" {
  need_package
  dpkg-deb --extract "$BUILT/micc.deb" package
  diff -r -x __pycache__ "$ROOT/scripts/examples" package/usr/share/micc/examples
  diff -r "$ROOT/docs" package/usr/share/doc/micc/docs
  [[ -x package/usr/share/micc/examples/experiment-tables && -f package/usr/share/doc/micc/README.md ]]
}

@test "the package depends on what its tools load and run" {
  need_package
  depends=$(dpkg-deb --field "$BUILT/micc.deb" Depends)
  for package in libavcodec libvlfeat libsqlite3 libprotobuf-lite parallel openssh-client; do
    [[ " $depends" == *" $package"* ]]
  done
  [[ $depends != *cuda* && $depends != *-dev* ]]
}

@test "completion offers options, choices and subcommands, and otherwise leaves it to file names" {
  [[ $(offers micc-index --li) == --library ]]
  [[ $(offers micc-index --device '') == 'auto cpu cuda' ]]
  [[ $(offers micc-index --device = cu) == cuda ]]
  [[ $(offers micc-index --device =) == 'auto cpu cuda' ]]
  [[ $(offers micc-library c) == 'compact check' ]]
  [[ $(offers micc-library -l lib check --rep) == --repair ]]
  [[ $(offers micc-library -l c) == '' ]]
  [[ $(offers micc-index c) == '' ]]
}
