---
# The oldest driver for each major version of CUDA, from NVIDIA's "CUDA Compatibility" guide.
nvidia_least_drivers:
  "12": 525
  "13": 580
# Debian 12's own driver is 535, so NVIDIA's repository is used.
nvidia_keyring: "https://developer.download.nvidia.com/compute/cuda/repos/{{ nvidia_platform }}/cuda-keyring_1.1-1_all.deb"
nvidia_platform: "debian{{ ansible_distribution_major_version }}/{{ ansible_architecture | replace('aarch64', 'sbsa') }}"
# The driver without its desktop parts, and NVDEC's library. The open modules serve Turing and later chips, as MICC does.
nvidia_packages:
  - nvidia-driver-cuda
  - nvidia-kernel-open-dkms
  - libnvcuvid1
nvidia_may_reboot: false
