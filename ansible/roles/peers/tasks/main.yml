---
# As the worker user, since root must not follow links that the user can make.
- name: Let the workers call micc-task on each other
  ansible.builtin.command:
    argv: [runuser, --user, "{{ micc_node.user }}", --, sh, -eus]
    stdin: "{{ lookup('ansible.builtin.template', 'install.sh.j2') }}"
  register: peers_installation
  changed_when: peers_installation.stdout != ''
