---
- name: Note the address in the inventory
  ansible.builtin.set_fact:
    nfs_address: "{{ micc_address | default(ansible_host) | default(inventory_hostname) }}"

# Connecting a datagram socket sends nothing.
- name: Find the address by which the others see this machine
  ansible.builtin.command:
    argv:
      - python3
      - -c
      - |
        import socket, sys
        family, kind, _, _, address = socket.getaddrinfo(sys.argv[1], "nfs", type=socket.SOCK_DGRAM)[0]
        with socket.socket(family, kind) as probe:
            probe.connect(address)
            print(probe.getsockname()[0])
      - "{{ others[0] }}"
  vars:
    others: >-
      {{ ([nfs_host] + nfs_clients) | map('extract', hostvars) | map(attribute='nfs_address', default='')
         | select | reject('match', nfs_own_names) | list }}
  when: nfs_address is match(nfs_own_names) and others | length > 0
  register: nfs_route
  become: false
  changed_when: false
  check_mode: false

- name: Use that address
  ansible.builtin.set_fact:
    nfs_address: "{{ nfs_route.stdout }}"
  when: nfs_route.stdout is defined

- name: Export the folder
  ansible.builtin.import_tasks: server.yml
  when: inventory_hostname == nfs_host

- name: Mount the folder
  ansible.builtin.import_tasks: client.yml
  when: inventory_hostname != nfs_host and nfs_mount | bool
