---
nvidia_found: "{{ nvidia_probe.stdout | from_yaml }}"
nvidia_cuda: "{{ nvidia_found.toolkit.split('.')[0] }}"
# Machine code runs on later chips of its own generation. Others compile the PTX, which only a driver as new
# as the toolkit can read.
nvidia_needs_ptx: >-
  {% set needs = [] %}{% for chip in nvidia_found.chips.split() | map('replace', '.', '') | map('int') | select('ge', 75) %}
  {%- set fitting = nvidia_found.targets.split() | map('int') | select('le', chip) | select('ge', chip // 10 * 10) | list %}
  {%- if not fitting %}{{ needs.append(chip) or '' }}{% endif %}{% endfor %}{{ needs | length > 0 }}
nvidia_too_old: >-
  {{ nvidia_found.driver.split('.')[0] | int < nvidia_least_drivers[nvidia_cuda]
     or (nvidia_needs_ptx | trim | bool and (nvidia_found.driver_cuda or '0') is version(nvidia_found.toolkit, '<')) }}
# "6.1.0-18-cloud-amd64" gives linux-headers-cloud-amd64, which brings the headers of every later kernel.
nvidia_headers:
  - linux-headers-{{ nvidia_found.kernel }}
  - linux-headers-{{ nvidia_found.kernel | regex_replace('^([0-9][^-]*-)+', '') }}
