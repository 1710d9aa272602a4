---
nvidia_found: "{{ nvidia_probe.stdout | from_yaml }}"
nvidia_cuda: "{{ nvidia_found.toolkit.split('.')[0] }}"
nvidia_too_old: >-
  {{ nvidia_found.driver.split('.')[0] | int < nvidia_least_drivers[nvidia_cuda]
     or (nvidia_found.needs_ptx and (nvidia_found.driver_cuda or '0') is version(nvidia_found.toolkit, '<')) }}
# "6.1.0-18-cloud-amd64" gives linux-headers-cloud-amd64, which brings the headers of every later kernel.
nvidia_headers:
  - linux-headers-{{ nvidia_found.kernel }}
  - linux-headers-{{ nvidia_found.kernel | regex_replace('^([0-9][^-]*-)+', '') }}
