---
- name: Require cards that the driver serves
  ansible.builtin.assert:
    that: not micc_node.has_old_gpu
    fail_msg: >-
      This host needs a newer driver, but has a card older than Turing, which the open kernel modules would disable.
      Install a driver that serves all its cards, or set micc_gpu to false.
    quiet: true

- name: Learn the release and the processor
  ansible.builtin.setup:
    gather_subset: ["!all", "!min", distribution, platform]

- name: Add NVIDIA's repository
  ansible.builtin.apt:
    deb: "{{ nvidia_keyring }}"

- name: Install the driver  # noqa: package-latest (the one that is there is too old)
  ansible.builtin.apt:
    name: "{{ nvidia_headers + nvidia_packages }}"
    state: latest
    update_cache: true
    install_recommends: false
  register: nvidia_installation

- name: Reboot to load it  # noqa: no-handler (the check that follows needs it)
  ansible.builtin.reboot:
  when: nvidia_may_reboot | bool and nvidia_installation is changed
