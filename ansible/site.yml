---
- name: Install MICC
  hosts: driver:workers
  become: true
  roles:
    - role: packages
      when: micc_install | default(true) | bool
    - role: micc
      when: micc_install | default(true) | bool

- name: Prepare the workers
  hosts: workers
  become: true
  roles:
    - sshd
    - worker
    - role: nvidia
      when: micc_node.has_gpu
  post_tasks:
    - name: Admit the node to the nodes file
      ansible.builtin.set_fact:
        micc_ready: "{{ inventory_hostname }}"

- name: Introduce the workers to each other
  hosts: workers
  become: true
  roles:
    # A run on some hosts knows too little of the others.
    - role: peers
      when: ansible_limit is not defined

- name: Share the videos
  hosts: "{{ 'nfs_server:driver:workers' if groups.nfs_server | default([]) else '!all' }}"
  become: true
  tags: nfs
  roles:
    - nfs

- name: Prepare the driver
  hosts: driver
  roles:
    - role: nodes
      when: ansible_limit is not defined
    - role: nightly
      when: ansible_limit is not defined and nightly_folders is defined
