---
nfs_host: "{{ groups.nfs_server[0] }}"
nfs_clients: "{{ (groups.driver + groups.workers) | unique | reject('eq', nfs_host) | list }}"
# What the inventory calls the machine that runs Ansible means another machine to everyone else.
nfs_own_names: '^(localhost(\..*)?|127\..*|::1)$'
