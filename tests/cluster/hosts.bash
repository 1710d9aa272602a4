# Test hosts: OpenSSH servers on this machine, each with its own disk, processes and network. Needs root.
#
#   hosts_start "$BATS_FILE_TMPDIR/hosts" 3   # node1, node2 and node3
#   hosts_provision                           # ansible/site.yml with $MICC_BUILD/micc.deb
#   micc-nodes --nodes "$HOSTS_NODES"
#   hosts_stop                                # also happens when the shell that started them ends
#
# A disk is in memory. It starts with this machine's /usr, /etc and /var under an overlay, and nothing else.
# Hosts and driver have link-local addresses on a bridge of their own, so no packet can go anywhere else. Where
# network namespaces cannot be made, or with HOSTS_NETWORK=loopback, hosts listen on loopback ports instead.
# HOSTS_CPUS="0 1" pins the hosts to those cores in turn. HOSTS_BASE names another system to start from.
# shellcheck shell=bash

HOSTS_SOURCE=$(realpath "${BASH_SOURCE[0]}")
HOSTS_CHECKOUT=${HOSTS_SOURCE%/*/*/*}
HOSTS_BUILD=${MICC_BUILD:-$HOSTS_CHECKOUT/build}

# Usage: hosts_start FOLDER COUNT. Exports HOSTS (their names), HOSTS_DIR, HOSTS_NODES (the nodes file) and
# HOSTS_SSH_CONFIG; the two files are there after hosts_provision.
hosts_start() {
  local name cpus number=0
  ((EUID == 0)) || { echo 'Test hosts need root.' >&2 && return 1; }
  mkdir -p "$1" || return
  HOSTS_DIR=$(realpath "$1")
  HOSTS=$(seq -s ' ' -f 'node%g' "$2")
  HOSTS_NODES=$HOSTS_DIR/driver/nodes
  HOSTS_SSH_CONFIG=$HOSTS_DIR/driver/ssh_config
  HOSTS_NETWORK=${HOSTS_NETWORK:-$(unshare --net ip link add type veth 2>/dev/null && echo veth || echo loopback)}
  export HOSTS HOSTS_DIR HOSTS_NODES HOSTS_SSH_CONFIG HOSTS_NETWORK
  read -ra cpus <<<"${HOSTS_CPUS:-$(sed -n 's/^Cpus_allowed_list:\s*//p' /proc/self/status)}"

  _hosts_detach "$HOSTS_DIR/watch" bash "$HOSTS_SOURCE" _hosts_watch "${HOSTS_OWNER:-$$}"
  ssh-keygen -q -t ed25519 -N '' -f "$HOSTS_DIR/admin" || return
  [[ $HOSTS_NETWORK != veth ]] || _hosts_make_switch || return
  for name in $HOSTS; do
    mkdir -p "$HOSTS_DIR/$name/root" &&
      echo "${cpus[number++ % ${#cpus[@]}]}" >"$HOSTS_DIR/$name/cpus" &&
      _host_make "$name" && host_boot "$name" || return
  done
  _hosts_inventory >"$HOSTS_DIR/inventory"
}

# Usage: hosts_playbook PLAYBOOK [ANSIBLE_OPTION...]. HOSTS_INVENTORY replaces the inventory.
hosts_playbook() {
  local options="-F /dev/null -o UserKnownHostsFile=$HOSTS_DIR/known_hosts -o ControlMaster=auto"
  ANSIBLE_CONFIG=$HOSTS_CHECKOUT/ansible/ansible.cfg ANSIBLE_HOME=$HOSTS_DIR/ansible \
    ANSIBLE_SSH_ARGS="$options -o ControlPersist=60" \
    ANSIBLE_SSH_CONTROL_PATH_DIR=$HOSTS_DIR ANSIBLE_NOCOLOR=1 LC_ALL=C.UTF-8 \
    ansible-playbook --inventory "${HOSTS_INVENTORY:-$HOSTS_DIR/inventory}" --private-key "$HOSTS_DIR/admin" \
    --extra-vars "micc_build='$HOSTS_BUILD'" "$HOSTS_CHECKOUT/ansible/$1" "${@:2}" </dev/null 2>&1 3>&- 4>&- | cat
  return "${PIPESTATUS[0]}"
}

# Takes Ansible's options, such as `-e micc_slots=1`.
hosts_provision() { hosts_playbook site.yml "$@"; }

# Usage: host_ssh NAME COMMAND...; as the worker user, the way that MICC logs in.
host_ssh() { ssh -F "$HOSTS_SSH_CONFIG" "$@"; }

# Usage: host_exec NAME COMMAND...; as root and not over the network, so also while the host is cut off.
host_exec() {
  nsenter --target "$(_host_init "$1")" --all --root --wd env -i PATH=/usr/sbin:/usr/bin HOME=/root "${@:2}"
}

# Prints the path by which a test can reach the host's disk, even when the host is down.
host_disk() { echo "/proc/$(<"$HOSTS_DIR/$1/holder.pid")/root$HOSTS_DIR/$1/root"; }

# Usage: host_share NAME FOLDER. Shows the folder at the same path. The worker user has the rights of "others".
host_share() {
  local folder
  folder=$(realpath "$2") && (umask 022 && mkdir -p "$(host_disk "$1")$folder") &&
    _host_inside "$1" mount --bind "$folder" "$HOSTS_DIR/$1/root$folder"
}

host_unshare() { _host_inside "$1" umount --lazy "$HOSTS_DIR/$1/root$(realpath "$2")"; }

# Prints the bytes that the host has received and those that it has sent. Fails on loopback.
host_bytes() {
  [[ $HOSTS_NETWORK == veth ]] || { echo 'Counting bytes needs network namespaces.' >&2 && return 1; }
  awk '/^ *micc/ { sub(/.*:/, ""); print $1, $9 }' "/proc/$(<"$HOSTS_DIR/$1/holder.pid")/net/dev"
}

# The same for the driver's link to all the hosts.
driver_bytes() { awk -v link="$(_hosts_link):" '$1 == link { print $2, $10 }' <(sed 's/:/: /' /proc/self/net/dev); }

# Prints the processor time that the host has used since it was booted, in clock ticks.
host_ticks() {
  # shellcheck disable=SC2016
  host_exec "$1" sh -c 'cat /proc/[0-9]*/stat 2>/dev/null' | awk '{ sub(/.*\) /, ""); sum += $12 + $13 + $14 + $15 } END { print sum }'
}

# Ends every process of the host at once. Its connections are reset, and its disk stays.
host_kill() {
  local init
  # The kernel ends the other processes of a namespace before its first.
  init=$(_host_init "$1" 2>/dev/null) && kill -KILL "$init" && _hosts_await _hosts_ended "$init"
  _hosts_end "$HOSTS_DIR/$1/sshd"
}

# Starts a host that was killed.
host_boot() {
  _hosts_detach "$HOSTS_DIR/$1/sshd" taskset --cpu-list "$(<"$HOSTS_DIR/$1/cpus")" \
    nsenter --target "$(<"$HOSTS_DIR/$1/holder.pid")" --mount --net --uts \
    unshare --pid --fork --kill-child --mount-proc --propagation slave --root "$HOSTS_DIR/$1/root" \
    env -i /bin/bash -c 'rm -f /run/sshd.pid; /usr/sbin/sshd -D -e & wait'
  _hosts_await _host_listens "$1" || { cat "$HOSTS_DIR/$1/sshd.log" >&2 && return 1; }
}

# Drops all TCP to and from the host while its processes run on. On loopback, it freezes them instead.
host_cut() {
  [[ $HOSTS_NETWORK == veth ]] || { _host_signal "$1" STOP; return; }
  _host_inside "$1" nft 'table inet cut {
    chain in { type filter hook input priority 0; meta l4proto tcp drop; }
    chain out { type filter hook output priority 0; meta l4proto tcp drop; }
  }'
}

host_reconnect() {
  [[ $HOSTS_NETWORK == veth ]] || { _host_signal "$1" CONT; return; }
  _host_inside "$1" nft flush ruleset
}

# Brings back every host that was killed or cut off.
hosts_restore() {
  local name
  for name in $HOSTS; do
    [[ -e $HOSTS_DIR/$name/sshd.pid ]] || host_boot "$name" || return
    host_reconnect "$name" || return
  done
}

# Ends the hosts. Their disks and links go with their last process.
hosts_stop() {
  local name
  [[ -d ${HOSTS_DIR-} ]] || return 0
  for name in $HOSTS; do
    host_kill "$name"
    _hosts_end "$HOSTS_DIR/$name/holder"
  done
  [[ -e $HOSTS_DIR/switch.pid ]] && ip link delete "$(_hosts_link)"
  _hosts_end "$HOSTS_DIR/switch"
  _hosts_end "$HOSTS_DIR/watch"
}

# Usage: _hosts_detach STEM COMMAND...; leaves STEM.pid and STEM.log. Bats would wait for an inherited descriptor.
_hosts_detach() {
  (
    for descriptor in {3..20}; do exec {descriptor}>&-; done
    setsid "${@:2}" </dev/null >>"$1.log" 2>&1 &
    echo $! >"$1.pid"
  )
}

_hosts_end() {
  local pid
  [[ -e $1.pid ]] || return 0
  pid=$(<"$1.pid")
  rm "$1.pid"
  kill -KILL -- "-$pid" 2>/dev/null || true
}

_hosts_ended() { ! grep -qs '^State:\s*[^Z[:space:]]' "/proc/$1/status"; }

_hosts_watch() {
  until _hosts_ended "$1"; do sleep 1; done
  hosts_stop
}

# Repeats a command until it succeeds, for 30 s at most.
_hosts_await() {
  local deadline=$((SECONDS + 30))
  while ((SECONDS < deadline)); do
    "$@" && return
    sleep 0.05
  done
  echo "Gave up waiting for: $*" >&2
  return 1
}

_host_init() { pgrep --parent "$(cat "$HOSTS_DIR/$1/sshd.pid")"; }
_hosts_link() { echo "micc$(<"$HOSTS_DIR/switch.pid")"; }
_hosts_switch() { nsenter --target "$(<"$HOSTS_DIR/switch.pid")" --net "$@"; }
_host_listens() { [[ $(_host_init "$1") ]] && _host_inside "$1" ss -Hltn "sport = $(_host_port "$1")" | grep . >/dev/null; }
_host_port() { cut -d ' ' -f 2 "$HOSTS_DIR/$1/address"; }
_host_inside() { nsenter --target "$(<"$HOSTS_DIR/$1/holder.pid")" --mount --net --uts "${@:2}"; }
_host_signal() { pkill "-$2" --ns "$(_host_init "$1")" --nslist pid; }
_hosts_held() { [[ $(cat "/proc/$(<"$1.pid")/comm") == sleep ]]; }

# An idle process holds the host's disk and network, so that they outlast host_kill.
_host_make() {
  local namespaces=(--mount --uts)
  [[ $HOSTS_NETWORK == veth ]] && namespaces+=(--net)
  _hosts_detach "$HOSTS_DIR/$1/holder" unshare "${namespaces[@]}" sleep infinity
  _hosts_await _hosts_held "$HOSTS_DIR/$1/holder" && "_host_address_$HOSTS_NETWORK" "$1" >"$HOSTS_DIR/$1/address" &&
    _host_inside "$1" bash -e "$HOSTS_SOURCE" _host_make_disk "$1" &&
    echo "$1 $(<"$(host_disk "$1")/etc/ssh/ssh_host_ed25519_key.pub")" >>"$HOSTS_DIR/known_hosts"
}

_hosts_make_switch() {
  _hosts_detach "$HOSTS_DIR/switch" unshare --net sleep infinity
  _hosts_await _hosts_held "$HOSTS_DIR/switch" &&
    _hosts_switch ip link add name switch up type bridge mcast_snooping 0 && _hosts_plug driver $$ fe80::1
}

# Usage: _hosts_plug PORT PID ADDRESS. The link has one name everywhere, so that all can use the same addresses.
_hosts_plug() {
  _hosts_switch ip link add name "$1" up master switch type veth peer name "$(_hosts_link)" netns "$2" &&
    _hosts_link_commands "$(_hosts_link)" "$3" | nsenter --target "$2" --net ip -batch -
}

_host_address_veth() {
  local address=fe80::1:${1#node}
  _hosts_plug "$1" "$(<"$HOSTS_DIR/$1/holder.pid")" "$address" && _host_inside "$1" ip link set lo up &&
    echo "$address%$(_hosts_link) 22"
}

_hosts_link_commands() {
  printf '%s\n' "link set $1 addrgenmode none" "address add $2/64 dev $1 nodad" "link set $1 up"
}

_host_address_loopback() {
  local port
  while port=$((20000 + RANDOM % 10000)) && [[ $(ss -Htan "sport = $port") ]]; do :; done
  echo "127.0.0.1 $port"
}

# Runs in the host's namespaces.
_host_make_disk() {
  local folder address port
  umask 022
  hostname "$1"
  mount -t tmpfs -o mode=755 disk "$HOSTS_DIR/$1/root"
  mount --make-shared "$HOSTS_DIR/$1/root"
  cd "$HOSTS_DIR/$1/root" || return
  mkdir -p dev home opt proc root/.ssh run/sshd run/lock srv sys
  mkdir -m 1777 tmp
  for folder in usr etc var; do
    mkdir -p "$folder" ".layers/$folder"/{upper,work}
    mount -t overlay -o "lowerdir=${HOSTS_BASE-}/$folder" \
      -o "upperdir=.layers/$folder/upper,workdir=.layers/$folder/work" disk "$folder"
  done
  find / -maxdepth 1 -type l -lname 'usr/*' -exec cp --no-dereference --target-directory . {} +
  # Hide this machine's own programs, keys and package sources.
  for folder in usr/local var/tmp var/lib/apt/lists var/cache/apt etc/ssh etc/apt/sources.list.d; do
    mount -t tmpfs -o "mode=$(stat -c %a "$folder")" disk "$folder"
  done
  rm -f etc/apt/sources.list etc/environment etc/hostname var/lib/man-db/auto-update
  echo "$1" >etc/hostname
  mount -t sysfs -o ro sysfs sys
  cp --archive /dev/{null,zero,full,random,urandom,tty,ptmx,fd,stdin,stdout,stderr} dev
  mkdir -m 1777 dev/shm dev/pts
  mount -t devpts devpts dev/pts

  read -r address port <"$HOSTS_DIR/$1/address"
  mkdir etc/ssh/sshd_config.d
  ssh-keygen -q -t ed25519 -N '' -f etc/ssh/ssh_host_ed25519_key
  cp "$HOSTS_DIR/admin.pub" root/.ssh/authorized_keys
  cp /usr/share/openssh/sshd_config etc/ssh
  printf '%s\n' "Port $port" "ListenAddress $address" 'PasswordAuthentication no' \
    'HostKey /etc/ssh/ssh_host_ed25519_key' >etc/ssh/sshd_config.d/test.conf
}

# The driver is this machine, where nothing is installed and only $HOSTS_DIR/driver is written.
_hosts_inventory() {
  local name address port
  echo '[driver]'
  echo "localhost ansible_connection=local micc_install=false micc_folder='$HOSTS_DIR/driver'" \
    "ansible_remote_tmp='$HOSTS_DIR/ansible/remote'"
  echo '[workers]'
  for name in $HOSTS; do
    read -r address port <"$HOSTS_DIR/$name/address"
    echo "$name ansible_host=$address ansible_port=$port ansible_ssh_common_args='-o HostKeyAlias=$name'"
  done
  printf '%s\n' '[workers:vars]' ansible_user=root micc_gpu=false
}

# Run as a program, this file calls one of its functions.
[[ ${BASH_SOURCE[0]} != "$0" ]] || "$@"
