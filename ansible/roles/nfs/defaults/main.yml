---
# The folder has the same path on every machine. MICC only reads it.
nfs_folder: /srv/videos
# With false, a client may mount the folder, but the playbook leaves that to you.
nfs_mount: true
