---
# A worker that has failed this run is left out, as it is of the nodes file.
peers_ready: >-
  {{ groups.workers | map('extract', hostvars) | map(attribute='micc_ready', default='') | select | list
     if micc_peers | bool else [] }}
