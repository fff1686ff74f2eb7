---
# Errors of Docker, Podman and NVIDIA's container toolkit. ../README.md describes the fields.
format: 1
signatures:
  - match: ['unsatisfied condition: (?:cuda|driver|brand)', 'unsupported cuda version: driver', 'container was built for nvidia driver release', 'nvidia-container-cli: requirement error', 'please update your driver to a newer version, or use an earlier cuda container']
    causes: [driver-before-image]
    source: https://github.com/NVIDIA/nvidia-docker/issues/1442
  - match: ['could not select device driver', 'unknown (?:or invalid )?runtime (?:name|specified):? .?nvidia', 'unresolvable cdi devices', 'stat nvidia\.com/gpu', 'nvidia-container-(?:runtime|toolkit|cli)\S{0,8} (?:executable file not found|no such file)', 'failed to discover gpu vendor from cdi', 'no runtime for .nvidia. is configured', 'unknown flag: --gpus', 'nvidia-docker: command not found', 'nvidia driver was not detected', 'nvidia-smi.{0,2}: executable file not found', 'oci runtime .nvidia. not found', 'runtimeclass .nvidia. not found', 'fork/exec \S{0,80}nvidia\S{0,30} no such file', 'did you configure the nvidia container toolkit', 'unable to locate package nvidia-(?:docker|container)', 'nvidia-container-runtime-hook\S{0,3} (?:executable file not found|no such file)', 'no known gpu vendor found', 'amd cdi spec not found', 'error looking up volume plugin nvidia-docker', 'nvidia-ctk: (?:command )?not found', 'use the nvidia container toolkit to start this container']
    causes: [container-runtime-missing]
    source: https://github.com/YanWenKun/ComfyUI-Docker/issues/5
  - match: ['file creation failed: \S{1,300}(?:libnvidia|libcuda|nvidia-smi)\S{0,40} file exists']
    causes: [wsl-linux-driver]
    source: https://github.com/NVIDIA/nvidia-docker/issues/1551
  - match: ['load library failed: libnvidia-ml\.so']
    causes: [driver-not-loaded, container-runtime-missing]
    source: https://github.com/docker/for-win/issues/13835
  - match: ['nvidia-container-cli\S{0,5} (?:mount|ldcache|container|device|detection) error', 'cannot stat \S{1,80}(?:libnvidia|libcuda|_nvidia)', 'error executing hook \S{1,80}nvidia']
    causes: [container-runtime-missing]
    level: symptom
    source: https://github.com/NVIDIA/libnvidia-container/issues/256
  - match: ['nvidia-container-cli: initialization error: (?:driver error|cuda error: unknown|nvml error: unknown|driver rpc error)']
    causes: [driver-not-loaded, container-runtime-missing, driver-library-mismatch]
    level: symptom
    source: https://github.com/Xilinx/Vitis-AI/issues/152
  - match: ['failed to initialize nvml: (?:unknown error|insufficient permissions)']
    causes: [container-lost-gpu, driver-not-loaded]
    level: symptom
    source: https://github.com/NVIDIA/nvidia-container-toolkit/issues/48

causes:
  - id: driver-before-image
    code: driver-too-old
    why: The host's driver is older than the image's CUDA.
    fix: "Use an image whose CUDA is no newer than the one in nvidia-smi's header, or set `gpulab_driver: auto`."
    installs_driver: true
  - id: container-runtime-missing
    why: The container engine has no working NVIDIA runtime, or the container was started without a GPU.
    fix: "Write `gpulab_docker: true`; or install `nvidia-container-toolkit`, run `sudo nvidia-ctk runtime configure --runtime=docker` and restart Docker. Start containers with `--gpus all`."
  - id: container-lost-gpu
    code: container-runtime-missing
    why: The container is denied the GPU's devices, as happens when systemd reloads.
    fix: Restart the container. Passing the devices by name (--device /dev/nvidia0 and the rest) or through CDI prevents it.

details:
  - cause: driver-before-image
    match: 'unsatisfied condition: cuda ?>= ?(\d{1,2}\.\d)'
    why: The image needs a driver for CUDA {0}, and the host's is older.
