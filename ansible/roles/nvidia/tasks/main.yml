---
# Machine code runs on later chips of its own generation. Others compile the PTX, which only a driver as new as
# the toolkit can read.
- name: Read what MICC was built for, and what the running driver is
  ansible.builtin.shell:
    executable: /bin/bash
    cmd: |
      set -o pipefail
      ask() { nvidia-smi --query-gpu="$1" --format=csv,noheader | grep -x '[0-9.]*' | xargs; }
      dpkg-query --show --showformat='toolkit: "${Cuda-Version}"\n' micc
      echo "driver: \"$(ask driver_version)\""
      needs_ptx=false
      for chip in $(ask compute_cap | tr -d .); do
        served=$((chip < 75))
        for target in $(dpkg-query --show --showformat='${Cuda-Targets}' micc); do
          served=$((served || (target <= chip && target / 10 == chip / 10)))
        done
        ((served)) || needs_ptx=true
      done
      echo "needs_ptx: $needs_ptx"
      echo "driver_cuda: \"$(nvidia-smi | sed -n 's/.*CUDA Version: *\([0-9.]*\).*/\1/p')\""
      echo "kernel: \"$(uname -r)\""
      installed() { dpkg-query --show --showformat='${db:Status-Status} ${Version}\n' "$1" | sed -n '/^installed /{s///p;q}'; }
      echo "dkms: \"$(installed 'nvidia-kernel*dkms')\""
      echo "library: \"$(installed libcuda1)\""
  register: nvidia_probe
  changed_when: false
  check_mode: false

- name: Require a package that can use the GPU
  ansible.builtin.assert:
    that: nvidia_cuda in nvidia_least_drivers
    fail_msg: >-
      This host has a GPU, but MICC was built
      {{ 'with CUDA ' + nvidia_cuda + ', which nvidia_least_drivers lacks' if nvidia_cuda else 'without CUDA' }}.
      To use its CPU alone, set micc_gpu to false.
    quiet: true

- name: Install a driver that is new enough
  ansible.builtin.include_tasks: driver.yml
  when: nvidia_too_old | bool

- name: Give a packaged driver that stays the headers of later kernels, and NVDEC's library
  ansible.builtin.apt:
    name: >-
      {{ (nvidia_headers[1:] if nvidia_found.dkms else [])
         + (['libnvcuvid1=' + nvidia_found.library] if nvidia_found.library else []) }}
    install_recommends: false
  when: not nvidia_too_old | bool and (nvidia_found.dkms or nvidia_found.library)

- name: Check that the worker user can run --device cuda
  ansible.builtin.command:
    argv: [runuser, --user, "{{ micc_user }}", --, bash, -euo, pipefail]
    chdir: /
    stdin: |
      picture=$(mktemp --suffix .y4m)
      trap 'rm "$picture"' EXIT
      { echo 'YUV4MPEG2 W256 H256 F1:1 Cmono' && echo FRAME && head --bytes 65536 /dev/urandom; } >"$picture"
      micc-keyframes "$picture" | micc-sift | micc-ifi --device cuda >/dev/null
  changed_when: false
