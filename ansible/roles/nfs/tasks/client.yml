---
- name: Install the NFS client
  ansible.builtin.apt:
    name: nfs-common
    cache_valid_time: 86400

- name: Name the share in fstab
  ansible.builtin.lineinfile:
    path: /etc/fstab
    line: "{{ server | regex_replace('^(.*:.*)$', '[\\1]') }}:{{ folder }} {{ folder }} nfs ro,nofail,_netdev,x-micc 0 0"
    search_string: ",x-micc "
  vars:
    known: "{{ hostvars[nfs_host] }}"
    server: "{{ known.nfs_address | default(known.micc_address) | default(known.ansible_host) | default(nfs_host) }}"
    folder: "{{ nfs_folder | replace(' ', '\\040') }}"

- name: Mount it
  ansible.builtin.shell: |
    mountpoint --quiet {{ nfs_folder | quote }} || { mount --mkdir {{ nfs_folder | quote }} && echo mounted; }
  register: nfs_mounting
  changed_when: "'mounted' in nfs_mounting.stdout"
