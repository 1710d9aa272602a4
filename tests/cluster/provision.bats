#!/usr/bin/env bats
# The playbook, on test hosts. The tests build on each other, in order.
# NVIDIA's and NFS's packages are stand-ins, since the hosts have no GPU and may lack NFS in the kernel.
# shellcheck disable=SC2016  # The hosts' shells expand what is in single quotes.

load ../tools/helpers
load hosts

machine_state() { cat /etc/passwd /var/lib/dpkg/status && ls -R /etc/ssh /etc/cron.d; }

setup_file() {
  ((EUID == 0)) || skip 'test hosts need root'
  machine_state >"$BATS_FILE_TMPDIR/before"
  hosts_start "$BATS_FILE_TMPDIR/hosts" 3
  hosts_provision -e micc_slots=3
}

teardown_file() { hosts_stop; }

# Takes Ansible's output.
changed_nothing() { [[ $1 == *changed=0* && ! $1 =~ changed=[1-9] ]]; }

# Usage: stand_in HOST PACKAGE [FILE TEXT]; puts a package into a repository on the host's disk.
stand_in() {
  local repository
  repository=$(host_disk "$1")/srv/packages
  install -d "$2/DEBIAN" "$repository"
  printf '%s\n' "Package: $2" 'Version: 9:9' 'Architecture: all' 'Maintainer: none' 'Description: stand-in' \
    >"$2/DEBIAN/control"
  (($# == 2)) || install -D /dev/stdin "$2$3" <<<"$4"
  dpkg-deb --build "$2" "$repository/$2.deb"
  cat "$2/DEBIAN/control" >>"$repository/Packages"
  printf '%s\n' "Filename: ./$2.deb" "Size: $(stat -c %s "$repository/$2.deb")" \
    "SHA256: $(sha256sum <"$repository/$2.deb" | cut -c -64)" '' >>"$repository/Packages"
}
STAND_IN_SOURCE='deb [trusted=yes] file:/srv/packages ./'

@test "GNU Parallel reaches MICC on every node of the nodes file, as the worker user" {
  [[ $(cut -d / -f 1 "$HOSTS_NODES" | xargs) == '3 3 3' ]]
  run -0 parallel --plain --sshloginfile "$HOSTS_NODES" --nonall 'echo $(uname -n) $(id -un) $(micc-index --version)'
  diff <(sort <<<"$output") <(printf "node%s micc $(micc-index --version)\n" 1 2 3)
}

@test "a second run changes nothing" {
  run -0 hosts_provision -e micc_slots=3
  changed_nothing "$output"
}

@test "a node sees only the folders that are shared with it" {
  mkdir -m 755 folder
  install -m 644 /dev/null folder/file
  run -1 host_exec node1 test -e "$PWD/folder/file"
  run -1 host_exec node1 test -e "$ROOT/Makefile"
  host_share node1 folder
  host_ssh node1 test -r "$PWD/folder/file"
  run -1 host_exec node2 test -e "$PWD/folder/file"
}

@test "the package indexes and queries on a node, in cron's environment" {
  ff -f lavfi -i 'nullsrc=s=80x60:r=1:d=6,geq=random(1)*255:128:128,scale=320:240' "$(host_disk node1)/srv/a.mkv"
  ff -i "$(host_disk node1)/srv/a.mkv" "$(host_disk node1)/srv/b.mp4"
  chmod 644 "$(host_disk node1)"/srv/[ab].*
  run -0 host_ssh node1 'env -i HOME=$HOME PATH=/usr/bin:/bin sh -c "micc-index /srv/a.mkv && micc-query /srv/b.mp4"'
  [[ $output == *$'/srv/b.mp4\t/srv/a.mkv\t'* ]]
}

@test "a node that shows another host key is refused" {
  awk '$1 == "node2" { print "node1", $2, $3 }' "$HOSTS_DIR/driver/known_hosts" >known_hosts
  fails_with 255 'Host key verification failed' host_ssh -o UserKnownHostsFile=known_hosts node1 true
  fails_with 255 'Host key verification failed' host_ssh -o UserKnownHostsFile=/dev/null node1 true
}

@test "a worker's key for the others runs nothing but micc-task" {
  run -0 host_ssh node1 'ssh -F .config/micc/peers node2 touch made </dev/null'
  [[ $output == *"$(micc-task --version | cut -d ' ' -f 2)" ]]
  run -1 host_ssh node2 test -e made
}

@test "the running sshd has the higher limits" {
  host_exec node1 pgrep -f 'listener.* of 512'
  host_exec node1 sshd -T | grep -x 'maxsessions 512'
}

@test "a host's bytes are counted" {
  [[ $HOSTS_NETWORK == veth ]] || skip 'counting bytes needs network namespaces'
  read -r received_before sent_before < <(host_bytes node1)
  head -c 1000000 /dev/urandom | host_ssh node1 'cat >/dev/null'
  read -r received sent < <(host_bytes node1)
  ((received - received_before > 1000000 && received - received_before < 1200000 && sent - sent_before < 100000))
}

@test "hosts that were killed or cut off come back with their disks" {
  host_ssh node1 touch kept
  host_kill node1
  host_cut node2
  fails_with 255 'refused' host_ssh node1 true
  fails_with 255 'timed out' host_ssh -o ConnectTimeout=1 node2 true
  hosts_restore
  host_ssh node1 test -e kept
  host_ssh node2 true
}

@test "a local build is redeployed, and the playbook puts the package back" {
  install -D /dev/stdin build/bin/micc-sift <<<$'#!/bin/sh\necho redeployed'
  HOSTS_BUILD=$PWD/build hosts_playbook redeploy.yml
  [[ $(host_ssh node3 micc-sift --version) == redeployed ]]
  HOSTS_BUILD=$PWD/build run -0 hosts_playbook redeploy.yml
  changed_nothing "$output"

  hosts_provision --limit node3
  [[ $(host_ssh node3 micc-sift --version) == "$(micc-sift --version)" ]]
  [[ $(wc -l <"$HOSTS_NODES") == 3 ]]
}

# Usage: plug_cards HOST DEVICE...; NVIDIA's, by their PCI numbers.
plug_cards() {
  host_exec "$1" sh -c 'mount -t tmpfs cards /sys/bus && for card; do mkdir -p /sys/bus/pci/devices/$card &&
    echo pci:v000010DEd0000${card}sv00000000sd00000000bc03sc00i00 >/sys/bus/pci/devices/$card/modalias; done' - "${@:2}"
}

# Usage: nvidia_smi DRIVER CUDA CHIP; prints a stand-in.
nvidia_smi() { printf '#!/bin/sh\ncase $1 in *driver*) echo %s;; *cap) echo %s;; *) echo "CUDA Version: %s";; esac' "$1" "$3" "$2"; }

@test "GPU hosts get a new enough driver, unless it would disable a card, and are admitted once --device cuda works" {
  local name headers
  headers=linux-headers-$(uname -r | sed -E 's/^([0-9][^-]*-)+//')
  # Whatever the package was built with, the hosts take it for CUDA 12.8.
  for name in $HOSTS; do
    host_exec "$name" sed -i '/^Cuda-/d; /^Package: micc$/a Cuda-Version: 12.8\nCuda-Targets: 75 80 90' /var/lib/dpkg/status
  done
  # A Pascal alone; a Pascal and an Ampere; and a Blackwell, whose driver is of CUDA 12 but cannot read its PTX.
  plug_cards node1 1B80
  plug_cards node2 1B80 2204
  plug_cards node3 2B85
  nvidia_smi 470.1 11.4 $'"6.1\n8.6"' | install /dev/stdin "$(host_disk node2)/usr/bin/nvidia-smi"
  nvidia_smi 550.1 12.4 12.0 | install /dev/stdin "$(host_disk node3)/usr/bin/nvidia-smi"
  stand_in node3 cuda-keyring /etc/apt/sources.list.d/cuda.list "$STAND_IN_SOURCE"
  stand_in node3 nvidia-driver-cuda /usr/bin/nvidia-smi "$(nvidia_smi 999.1 99.0 12.0)"
  for name in nvidia-kernel-open-dkms libnvcuvid1 "linux-headers-$(uname -r)" "$headers"; do stand_in node3 "$name"; done
  sed 's,^micc_gpu=false,nvidia_keyring=/srv/packages/cuda-keyring.deb,' "$HOSTS_DIR/inventory" >inventory

  HOSTS_INVENTORY=inventory run -2 hosts_provision -e micc_install=false
  [[ $(awk '{ print $NF }' "$HOSTS_NODES" | xargs) == node1 ]]
  [[ $(cut -d / -f 1 "$HOSTS_NODES") == "$(host_ssh node1 nproc)" ]]
  [[ $output == *'[node2]'*'older than Turing'* && $output == *'[node3]'*'--device cuda: '* ]]
  host_exec node3 dpkg --status libnvcuvid1 "$headers" nvidia-driver-cuda >/dev/null

  # The CPU stands in for a working GPU.
  install -D /dev/stdin "$(host_disk node3)/usr/local/bin/micc-ifi" <<<$'#!/bin/sh\nexec /usr/bin/micc-ifi --device cpu'
  HOSTS_INVENTORY=inventory run -0 hosts_provision --limit node3 -e micc_install=false
  changed_nothing "$output"
  [[ $output == *$'Admit the node'*'ok: [node3]'* ]]
}

@test "a driver on another machine mounts the share, and cron indexes it on the nodes" {
  stand_in node2 nfs-kernel-server /usr/sbin/exportfs '#!/bin/sh'
  stand_in node1 nfs-common /usr/sbin/mount.nfs $'#!/bin/sh\nexec mount --bind /srv/export "$2"'
  for name in node1 node2; do
    echo "$STAND_IN_SOURCE" >"$(host_disk "$name")/etc/apt/sources.list.d/test.list"
    host_exec "$name" apt-get update -qq
  done
  install -D -m 644 -t "$(host_disk node1)/srv/export" "$(host_disk node1)/srv/a.mkv"
  {
    grep '^node[12] ' "$HOSTS_DIR/inventory"
    printf '%s\n' '[driver]' node1 '[workers]' node1 '[nfs_server]' node2 '[all:vars]' ansible_user=root micc_gpu=false
  } >inventory
  folder="/srv/100% it's \$HOME"
  jq -n --arg folder "$folder" '{nfs_folder: $folder, nightly_folders: [$folder], nightly_time: "@reboot"}' >vars.json

  HOSTS_INVENTORY=inventory hosts_provision -e @vars.json
  HOSTS_INVENTORY=inventory run -0 hosts_provision -e @vars.json
  changed_nothing "$output"
  [[ $(host_exec node2 cat /etc/exports.d/micc.exports) == "\"$folder\" "*'(ro,no_subtree_check)' ]]

  host_exec node1 sh -c 'find /etc/cron.d /etc/crontab /var/spool/cron -type f ! -name micc -delete && cron' 3>&-
  indexed() { [[ $(host_exec node1 micc-library list --status indexed 2>&1) == *"$folder/a.mkv"* ]]; }
  _hosts_await indexed
  # The first driver's key still works.
  host_ssh node1 true
}

@test "a driver that the inventory calls localhost is exported to by its address, and a real server admits it" {
  [[ $HOSTS_NETWORK == veth ]] || skip 'on loopback its address is localhost'
  # NFS clients know no link-local addresses. These too lead only to the hosts' bridge.
  local net
  net=fd00:$(printf %x $(($$ % 65536)))::
  ip address add "${net}1/64" dev "$(_hosts_link)" nodad
  for name in 2 3; do host_exec node$name ip address add "$net$name/64" dev "$(_hosts_link)" nodad; done
  {
    sed 's/^localhost .*/& nfs_mount=false ansible_become=false/; /^node[13] /d' "$HOSTS_DIR/inventory"
    printf '%s\n' '[nfs_server]' "node2 micc_address=${net}2"
  } >inventory
  HOSTS_INVENTORY=inventory hosts_provision --tags nfs -e nfs_folder=/tmp/videos
  run -0 host_exec node2 cat /etc/exports.d/micc.exports
  [[ $output == "\"/tmp/videos\" ${net}1(ro,no_subtree_check)" ]]

  # The kernel here may have no NFS, so NFS-Ganesha serves that line, and libnfs is the client.
  [[ ${MICC_NFS_TOOLS-} ]] || return 0
  local tools=(env "LD_LIBRARY_PATH=/opt/usr/lib/ganesha:/opt/usr/lib/$(arch)-linux-gnu")
  for name in node2 node3; do cp -a "$MICC_NFS_TOOLS/." "$(host_disk "$name")/opt"; done
  install -D -m 644 /dev/stdin "$(host_disk node2)/tmp/videos/a" <<<shared
  sed -E 's|^(".*") (.*)\(ro,.*|EXPORT { Export_Id = 1; Path = \1; Pseudo = \1; FSAL { Name = VFS; } CLIENT { Clients = \2; Access_Type = RO; } }|' \
    <<<"$output"$'\n'"NFS_CORE_PARAM { Protocols = 4; Enable_RQUOTA = false; Enable_UDP = false; Plugins_Dir = /opt/usr/lib/$(arch)-linux-gnu/ganesha; }
    NFSV4 { Graceless = true; UseGetpwnam = true; RecoveryRoot = /tmp; }" >"$(host_disk node2)/tmp/ganesha.conf"
  host_exec node2 "${tools[@]}" /opt/usr/bin/ganesha.nfsd -f /tmp/ganesha.conf -L /tmp/ganesha.log -p /tmp/ganesha.pid 3>&-
  local url="nfs://${net}2/tmp/videos/a?version=4"
  is_shared() { [[ $(LD_LIBRARY_PATH=$MICC_NFS_TOOLS/usr/lib/$(arch)-linux-gnu "$MICC_NFS_TOOLS/usr/bin/nfs-cat" "$url" 2>&1) == shared ]]; }
  _hosts_await is_shared || { cat "$(host_disk node2)/tmp/ganesha.log" && false; }
  fails_with 10 'NFS4ERR' host_exec node3 "${tools[@]}" /opt/usr/bin/nfs-cat "$url"
}

@test "hosts end with the shell that started them, even if it is killed" {
  run -137 bash -c 'source "$1" && hosts_start other 1 && cat other/node1/{holder,sshd}.pid other/switch*.pid && kill -KILL $$' \
    - "$HOSTS_SOURCE"
  ((${#lines[@]} >= 2))
  for pid in "${lines[@]}"; do _hosts_await _hosts_ended "$pid"; done
  run ! ip link show "micc${lines[-1]}"
}

@test "none of this has changed the machine that runs the tests" {
  machine_state | cmp "$BATS_FILE_TMPDIR/before"
}
