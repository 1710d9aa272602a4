---
- name: Make the driver's key
  ansible.builtin.shell: |
    set -eu
    folder={{ hostvars[groups.driver[0]].micc_folder | default(micc_folder) | quote }}
    case $folder in "~"/*) folder=$HOME${folder#"~"} ;; esac
    mkdir -p "$folder" && cd "$folder"
    test -f key || ssh-keygen -t ed25519 -N '' -C "micc:$(id -un)@$(uname -n)" -f key >&2
    cat key.pub
    pwd
  delegate_to: "{{ groups.driver[0] }}"
  become: false
  run_once: true  # noqa: run-once[task] (the strategy is linear)
  register: worker_driver
  changed_when: "'Generating' in worker_driver.stderr"
  check_mode: false

- name: Add the worker user
  ansible.builtin.user:
    name: "{{ micc_user }}"
    shell: /bin/bash
    password: "*"
    update_password: on_create

# As the worker user, since root must not follow links that the user can make.
- name: Make the worker's key, and let the driver log in, in place of any earlier key of its own
  ansible.builtin.command:
    argv: [runuser, --user, "{{ micc_user }}", --, sh, -eus, "{{ worker_driver.stdout_lines[0] }}"]
    stdin: |
      umask 077
      mkdir -p ~/.ssh ~/.config/micc && cd ~/.config/micc
      test -f peer_key || { ssh-keygen -q -t ed25519 -N '' -f peer_key && echo added; }
      cut -d ' ' -f 1,2 peer_key.pub
      cd ~/.ssh
      touch authorized_keys
      grep -qxF "restrict,pty $1" authorized_keys && exit
      { awk -v driver="${1##* }" '$NF != driver' authorized_keys && echo "restrict,pty $1"; } >authorized_keys.new
      mv authorized_keys.new authorized_keys
      echo added
  register: worker_login
  changed_when: "'added' in worker_login.stdout_lines"

# The key comes over Ansible's own connection, which has been checked, and not from ssh-keyscan.
# NVIDIA's device numbers have risen with each generation, and Turing's begin at 1E00.
- name: Read the host key, the number of cores, and those of NVIDIA GPUs since Turing and before
  ansible.builtin.shell:
    executable: /bin/bash
    cmd: |
      set -euo pipefail
      cut -d ' ' -f 1,2 /etc/ssh/ssh_host_ed25519_key.pub
      nproc
      { grep -sh '^pci:v000010DE.*bc03' /sys/bus/pci/devices/*/modalias || true; } |
        awk '{ if ($0 >= "pci:v000010DEd00001E") new++; else old++ } END { print new + 0; print old + 0 }'
  register: worker_probe
  changed_when: false
  check_mode: false

- name: Describe the node
  ansible.builtin.set_fact:
    micc_node:
      address: "{{ micc_address | default(ansible_host) | default(inventory_hostname) }}"
      port: "{{ ansible_port | default(22) }}"
      user: "{{ micc_user }}"
      host_key: "{{ worker_probe.stdout_lines[0] | regex_search('ssh-ed25519 [A-Za-z0-9+/=]+') }}"
      slots: "{{ micc_slots | default(worker_probe.stdout_lines[1]) }}"
      has_gpu: "{{ micc_gpu | default(worker_probe.stdout_lines[2] != '0') | bool }}"
      has_old_gpu: "{{ worker_probe.stdout_lines[3] != '0' }}"
      # A worker must not be able to put more than a key into the files of the others.
      peer_key: "{{ worker_login.stdout | regex_search('ssh-ed25519 [A-Za-z0-9+/=]+') }}"
      driver_folder: "{{ worker_driver.stdout_lines[1] }}"
