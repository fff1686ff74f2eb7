---
# The possible causes of an error, each with its fix. The signatures name these by id; `code` defaults to the id.
# `{pin}` in a fix is the good requirement of the facts' pin whose `error` is the cause's `pin`.
# `installs_driver` marks a fix that brings a public driver. A vGPU gets other advice.
# Where the text shows enough versions, the rules' own finding takes the place of these words.
format: 1
causes:
  - id: gpu-too-new
    why: The build has no code for this GPU, which is newer than those it was made for.
    fix: "Install a build for a newer CUDA: gpulab solve {framework} --gpu {gpu}"
  - id: gpu-too-old
    why: The build has no code for this GPU, which is older than those it was made for.
    fix: "Install a build for an older CUDA: gpulab solve {framework} --gpu {gpu}"
  - id: toolkit-before-gpu
    code: gpu-too-new
    why: The CUDA compiler in use is older than this GPU architecture.
    fix: "Use a newer toolkit, and see that its nvcc comes first on PATH. To try one: gpulab check --gpu {gpu} --cuda VERSION"
  - id: toolkit-dropped-gpu
    code: gpu-too-old
    why: The CUDA compiler in use has dropped this GPU architecture.
    fix: If no GPU of yours has it, take it out of the build's list (-gencode, TORCH_CUDA_ARCH_LIST). Otherwise use an older toolkit.
  - id: driver-too-old
    why: The driver is older than the CUDA that the program was built with.
    fix: "Install a build for an older CUDA (gpulab solve {framework} --driver {driver}), or set `gpulab_driver: auto`."
    installs_driver: true
  - id: driver-before-image
    code: driver-too-old
    why: The host's driver is older than the image's CUDA.
    fix: "Use an image whose CUDA is no newer than the one in nvidia-smi's header, or set `gpulab_driver: auto`."
    installs_driver: true
  - id: driver-before-gpu
    code: driver-too-old
    why: The driver is older than this GPU, and does not know it.
    fix: "Install a newer branch: set `gpulab_driver: auto` and run `gpulab apply`."
    installs_driver: true
  - id: driver-dropped-gpu
    why: This driver branch no longer supports the GPU.
    fix: "Install the GPU's legacy branch: set `gpulab_driver: auto` and run `gpulab apply`."
    installs_driver: true
  - id: needs-proprietary
    code: driver-flavor
    why: The open kernel modules cannot drive this GPU.
    fix: "Install the driver without `-open` in its name: set `gpulab_driver: auto` and run `gpulab apply`."
    installs_driver: true
  - id: needs-open
    code: driver-flavor
    why: The GPU needs the open kernel modules, and the proprietary ones are installed.
    fix: "Install the driver with `-open` in its name: set `gpulab_driver: auto` and run `gpulab apply`."
    installs_driver: true
  - id: cuda-mismatch
    why: The build needs another CUDA version than the one that it finds.
    fix: "Install the CUDA that it was built for, or a build that brings its own. To see which: gpulab solve {framework}"
  - id: extension-cuda
    code: cuda-mismatch
    why: An extension has to be compiled with the CUDA version that PyTorch was built with, and nvcc is of another.
    fix: Install the toolkit that `torch.version.cuda` names (`gpulab_cuda`), and point CUDA_HOME at it.
  - id: no-toolkit
    code: library-not-on-path
    why: The CUDA toolkit is not installed, or not where the program looks for it.
    fix: "If it is installed: export CUDA_HOME=/usr/local/cuda PATH=/usr/local/cuda/bin:$PATH. If not, name it in `gpulab_cuda`."
  - id: no-libdevice
    code: library-not-on-path
    why: XLA cannot find the toolkit's ptxas or libdevice.
    fix: export XLA_FLAGS=--xla_gpu_cuda_data_dir=/usr/local/cuda (or wherever nvvm/libdevice lies), and put its bin on PATH.
  - id: cudnn-mismatch
    why: The build needs another cuDNN version than the one that it finds.
    fix: "Install the cuDNN that it was built for. To see which: gpulab solve {framework}"
  - id: python-mismatch
    why: The package has no build for this Python, which may be too new, too old or 32-bit.
    fix: "Make an environment with a Python that it supports. To see which: gpulab solve {framework}"
  - id: no-wheel-for-system
    code: os-unsupported
    why: The package has no build for this operating system, processor or glibc.
    fix: "See what fits (gpulab solve {framework} --os {os}), or use a container (`container: true`)."
  - id: glibc
    code: os-unsupported
    why: The build needs a newer glibc than this system has.
    fix: "Take an older build (gpulab solve {framework} --os {os}) or a container (`container: true`). Never replace glibc by hand."
  - id: old-libstdcxx
    code: os-unsupported
    why: The system's C++ library is older than the build needs.
    fix: "Give the environment its own: conda install -c conda-forge libstdcxx-ng"
  - id: shadowed-libstdcxx
    code: library-shadowed
    why: An older libstdc++ was loaded in place of a newer one.
    fix: "conda install -c conda-forge libstdcxx-ng; if the system's is still taken: LD_PRELOAD=$CONDA_PREFIX/lib/libstdc++.so.6 python"
  - id: executable-stack
    code: os-unsupported
    why: The library asks for an executable stack, which this glibc or kernel no longer grants.
    fix: Install a newer build, or run `patchelf --clear-execstack` on the library.
  - id: no-avx
    code: os-unsupported
    why: The processor, or the virtual machine's, lacks instructions such as AVX that the build uses.
    fix: Check with `grep -c avx /proc/cpuinfo`. Give a virtual machine the host's CPU type, or build from source (`build`).
  - id: cpu-only-build
    why: The installed build has no GPU support.
    fix: "Uninstall it and install the GPU build. To see its name: gpulab solve {framework}"
  - id: tensorflow-windows
    code: cpu-only-build
    why: Recent TensorFlow releases have no GPU support on Windows itself.
    fix: "Use WSL2, or the last release that has it: gpulab solve tensorflow --os windows"
  - id: package-conflict
    why: Two installed packages are of versions that do not go together.
    fix: Run `pip check`. For an old release, let gpulab build the environment; it takes dependencies from the time of that release.
  - id: unsolvable
    code: package-conflict
    why: The requested packages need different versions of something.
    fix: Loosen the pins that the message names, or install them into separate, fresh environments.
  - id: placeholder-package
    code: package-conflict
    why: This name on PyPI is only a placeholder.
    fix: "Install the real package. To see its name: gpulab solve {framework}"
  - id: numpy-abi
    code: package-conflict
    why: A package was compiled for another NumPy than the installed one.
    fix: pip install "{pin}" if the package is the older of the two; otherwise pip install --upgrade numpy
    pin: _ARRAY_API not found
  - id: numpy-alias
    code: package-conflict
    why: The installed NumPy has removed a name that an older package uses.
    fix: Upgrade the package in the traceback's last frames, or install a NumPy from the time of that package.
  - id: protobuf
    code: package-conflict
    why: The installed protobuf does not suit the code that the framework was generated with.
    fix: Uninstall protobuf, then install the framework again so that pip takes one within its range.
    pin: Descriptors cannot not be created directly
  - id: torch-companion
    code: package-conflict
    why: A package such as torchvision or flash-attn was compiled for another PyTorch release or CUDA than the installed one.
    fix: Uninstall both, and install them again in one pip command from one index. Rebuild what was compiled locally.
  - id: jax-parts
    code: package-conflict
    why: jax, jaxlib and the CUDA plugin are not of one release.
    fix: "Uninstall all three, and install what this names: gpulab solve jax"
  - id: compiler-mismatch
    why: This nvcc does not work with this host compiler or its headers.
    fix: "Give nvcc another compiler (nvcc -ccbin g++-N), or use a newer toolkit. To try one: gpulab check --cuda {cuda} --compiler gcc-N"
  - id: visual-studio
    code: compiler-mismatch
    why: This CUDA does not find a Visual Studio toolset that it supports.
    fix: "Install one, and build in its Developer Command Prompt. To try one: gpulab check --cuda {cuda} --compiler msvc-2022"
  - id: kernel-compiler
    code: compiler-mismatch
    why: The module is being built with an older gcc than the kernel was.
    fix: Install the gcc that /proc/version names, make it the default, and run `sudo dkms autoinstall`.
  - id: no-gpu
    why: "No GPU is visible: there is none, CUDA_VISIBLE_DEVICES hides it, or the container or job was not given one."
    fix: Check `lspci -d 10de:` and `echo $CUDA_VISIBLE_DEVICES`. Start a container with `--gpus all`.
  - id: gpu-lost
    code: no-gpu
    why: The GPU has dropped off the PCI bus or failed to start, which points to power, heat, seating or firmware settings.
    fix: Power the machine off and on. If it happens again, check cables, risers and cooling, and turn on Above 4G Decoding.
  - id: wsl-no-gpu
    code: no-gpu
    why: Windows does not pass a GPU to this WSL distribution.
    fix: Install NVIDIA's driver in Windows, check that `wsl -l -v` shows version 2, and run `wsl --update`.
  - id: driver-not-loaded
    why: The NVIDIA driver is not installed, or its kernel module is not loaded.
    fix: "`gpulab audit` tells why. To install one, set `gpulab_driver: auto` and run `gpulab apply`."
    installs_driver: true
  - id: uvm-stuck
    code: driver-not-loaded
    why: The driver's nvidia_uvm module is not loaded, or is stuck, as happens after a suspend.
    fix: sudo modprobe -r nvidia_uvm; sudo modprobe nvidia_uvm (or reboot)
  - id: driver-library-mismatch
    why: The driver's libraries and its loaded kernel module are of different versions, as after an update.
    fix: Reboot. If it stays, two drivers are installed; `gpulab audit` names them.
  - id: mixed-drivers
    code: driver-library-mismatch
    why: Packages of different drivers are installed together.
    fix: "Use only one branch: set `gpulab_driver: auto` and run `gpulab apply`."
    installs_driver: true
  - id: secure-boot-blocks-module
    why: Secure Boot refuses a module that no enrolled key has signed.
    fix: "Install signed modules (`gpulab_driver: auto`), or enrol DKMS's key with `sudo mokutil --import` and confirm it at boot."
    installs_driver: true
  - id: nouveau-loaded
    why: Another driver, usually nouveau or nova, holds the GPU.
    fix: "Blacklist it and reboot: set `gpulab_driver: auto` and run `gpulab apply`."
    installs_driver: true
  - id: dkms-not-built
    why: The driver's module has not been built for this kernel.
    fix: sudo apt-get install linux-headers-$(uname -r) && sudo dkms autoinstall
  - id: module-build-failed
    code: dkms-not-built
    why: The driver's module failed to build, most often because the kernel is newer than the driver.
    fix: "Read make.log under /var/lib/dkms. Install a newer driver (`gpulab_driver: auto`), or boot the previous kernel."
    installs_driver: true
  - id: runfile-driver
    why: A driver from NVIDIA's runfile and a packaged one conflict with each other.
    fix: "Use only packages: sudo nvidia-uninstall, then set `gpulab_driver: auto` and run `gpulab apply`."
    installs_driver: true
  - id: wsl-linux-driver
    why: A Linux driver, in WSL2 or in the image, hides the one that Windows supplies.
    fix: Remove the nvidia-driver, nvidia-utils and libnvidia-compute packages from the distribution or image.
  - id: fabric-manager-mismatch
    why: On a machine with NVSwitches, Fabric Manager must run, and be of exactly the driver's version.
    fix: "Set `gpulab_driver: auto` and run `gpulab apply`; then check `systemctl status nvidia-fabricmanager`."
    installs_driver: true
  - id: library-shadowed
    why: Another copy of a CUDA library was loaded in place of the one that came with the framework.
    fix: Try `env -u LD_LIBRARY_PATH python ...`. If that works, take CUDA's folders out of LD_LIBRARY_PATH.
  - id: shadowed-dll
    code: library-shadowed
    why: Another version of a DLL comes earlier on PATH.
    fix: Find its copies with `where NAME.dll`, and take the stray folder off PATH.
  - id: stub-libcuda
    code: library-shadowed
    why: A toolkit's stub of libcuda is loaded in place of the driver's library.
    fix: Take the `stubs` folder out of LD_LIBRARY_PATH and /etc/ld.so.conf.d, and run `sudo ldconfig`.
  - id: compat-libcuda
    code: library-shadowed
    why: A libcuda from a `compat` folder is loaded in place of the driver's.
    fix: Remove the cuda-compat package, or take its folder out of LD_LIBRARY_PATH and /etc/ld.so.conf.d.
  - id: library-link-broken
    why: A library's link was turned into a plain, empty or unreadable file, as copying by hand does.
    fix: In its folder, link the short name to the full one (sudo ln -sf libNAME.so.X.Y.Z libNAME.so.X); then `sudo ldconfig`.
  - id: wsl-link
    code: library-link-broken
    severity: warning
    why: Windows supplies this library as a plain file. CUDA works all the same.
    fix: Nothing is needed.
  - id: library-not-on-path
    why: The library is installed, but not in a folder that the loader searches.
    fix: "Find it (find /usr/local /opt -name {library}), add its folder to a file in /etc/ld.so.conf.d, and run `sudo ldconfig`."
  - id: driver-library-not-on-path
    code: library-not-on-path
    why: The driver is installed, but the loader does not find one of its libraries.
    fix: Run `sudo ldconfig`, and look for libcuda.so.1 in `ldconfig -p`. Under WSL2 it lies in /usr/lib/wsl/lib.
  - id: missing-openmp
    code: package-conflict
    why: This PyTorch release needs an OpenMP DLL that it does not bring.
    fix: "Take another release: gpulab solve torch --os windows"
  - id: dll-not-on-path
    code: library-not-on-path
    why: A DLL is not in any folder on PATH.
    fix: Put the bin folder of the right CUDA version on PATH, with cuDNN's DLLs in it, and open a new terminal.
  - id: zlib-dll
    code: library-not-on-path
    why: This cuDNN needs zlibwapi.dll, which does not come with it.
    fix: Put the 64-bit zlibwapi.dll in a folder on PATH, such as CUDA's bin.
  - id: vc-runtime
    code: library-not-on-path
    why: A DLL that the build needs is missing or outdated, often the Visual C++ runtime's.
    fix: Install the current Microsoft Visual C++ Redistributable (x64), and check that CUDA's bin folder is on PATH.
  - id: container-runtime-missing
    why: The container engine has no working NVIDIA runtime, or the container was started without a GPU.
    fix: "Write `gpulab_docker: true`; or install `nvidia-container-toolkit`, run `sudo nvidia-ctk runtime configure --runtime=docker` and restart Docker. Start containers with `--gpus all`."
  - id: container-lost-gpu
    code: container-runtime-missing
    why: The container is denied the GPU's devices, as happens when systemd reloads.
    fix: Restart the container. Passing the devices by name (--device /dev/nvidia0 and the rest) or through CDI prevents it.
  - id: reboot-pending
    why: The driver was changed, and the machine has not restarted since.
    fix: Reboot.
  - id: gpu-busy
    why: Other processes hold the GPU.
    fix: See whose with `nvidia-smi` or `sudo fuser -v /dev/nvidia*`, and try again when they have ended.
  - id: memory-taken
    code: gpu-busy
    why: Too little GPU memory is left for the library to start.
    fix: Look for other users with `nvidia-smi`. Set TF_FORCE_GPU_ALLOW_GROWTH=true or XLA_PYTHON_CLIENT_PREALLOCATE=false.
  - id: out-of-memory
    code: gpu-busy
    severity: warning
    why: The GPU's memory is full, with other processes' work or with this one's. The installation is not at fault.
    fix: Look for other users with `nvidia-smi`; otherwise use a smaller batch or model.
  - id: disk-full
    why: A disk, or your quota on it, is full. pip unpacks in /tmp, which may be small.
    fix: Check `df -h`. Free space with `pip cache purge` and `conda clean --all`, or point TMPDIR at a larger disk.
  - id: unmet-packages
    code: package-conflict
    why: NVIDIA packages of different branches or repositories collide.
    fix: "Take the driver from one source (`gpulab_driver: auto`), and install cuda-toolkit-X-Y rather than `cuda`."
    installs_driver: true
  - id: missing-wheels
    code: library-not-on-path
    why: The nvidia-* wheels that bring the framework's CUDA libraries were not installed with it, as happens with Poetry.
    fix: Install the framework again with pip or uv, and without --no-deps.
  - id: mkl
    code: package-conflict
    why: This conda build of PyTorch needs an older MKL.
    fix: "Install an MKL from the time of that build, or take the wheel, which brings its own: gpulab solve torch"
  - id: pkg-resources
    code: package-conflict
    why: A package needs pkg_resources, and setuptools is missing or has removed it.
    fix: pip install setuptools. If it is there already, upgrade the package in the last frames, or take an older setuptools.
  - id: broken-extra
    code: package-conflict
    why: This release's `and-cuda` extra pins a TensorRT that cannot be installed.
    fix: "Take another release: gpulab solve tensorflow"
  - id: vendor-index
    code: package-conflict
    why: A version with `+cu` in it is only in the vendor's own index, not on PyPI.
    fix: Name that index with --index-url, or let gpulab build the environment.
  - id: missing-library
    code: package-conflict
    why: The framework was built against another version of this library than the environment has, or it has none.
    fix: Install the version that the file's name asks for (conda-forge has most), or build the environment again.
  - id: python-syntax
    code: python-mismatch
    why: A package was written for another Python than this one.
    fix: "Make an environment with a Python from the time of that release. To see which: gpulab solve {framework}"

# Where the error itself gives the numbers, these words replace the cause's. {0} is the first group of `match`.
details:
  - cause: cudnn-mismatch
    match: 'loaded runtime cudnn library: ([\d.]{3,9}) but source was compiled with: (\d{1,2})\.(\d{1,2})'
    why: cuDNN {0} was loaded, and the build was compiled with {1}.{2}.
    fix: Install cuDNN {1}.{2} (conda install -c conda-forge cudnn={1}.{2}), and take other copies off the library path.
  - cause: cudnn-mismatch
    match: 'compiled against \((\d{1,2}), (\d{1,2}), \d{1,2}\) but [a-z ]{1,22}\((\d{1,2}), (\d{1,2})'
    why: cuDNN {2}.{3} was loaded in place of the {0}.{1} that came with PyTorch.
    fix: Take the folder with cuDNN {2}.{3} out of LD_LIBRARY_PATH. To try it, run `env -u LD_LIBRARY_PATH python ...`.
  - cause: compiler-mismatch
    match: 'gcc versions later than (\d{1,2}) are not supported'
    why: This nvcc takes no gcc after {0}.
    fix: sudo apt-get install g++-{0} && export NVCC_PREPEND_FLAGS='-ccbin g++-{0}' CUDAHOSTCXX=g++-{0}
  - cause: glibc
    match: 'glibc_(2\.\d{1,2}).? not found'
    why: The build needs glibc {0}, and this system's is older.
  - cause: extension-cuda
    match: 'detected cuda version \(([\d.]{3,5})\) mismatches the version that was used to compile ?pytorch \((\d{1,2}\.\d)\)'
    why: nvcc is of CUDA {0}, and an extension for this PyTorch has to be compiled with {1}.
    fix: Add "{1}" to `gpulab_cuda`, run `gpulab apply`, and point CUDA_HOME at that toolkit.
  - cause: driver-before-image
    match: 'unsatisfied condition: cuda ?>= ?(\d{1,2}\.\d)'
    why: The image needs a driver for CUDA {0}, and the host's is older.
  - cause: fabric-manager-mismatch
    match: 'driver interface version ([\d.]{5,11}) don.t match with driver version (\d[\d.]{3,9}\d)'
    why: Fabric Manager is {0} and the driver {1}; they must be equal.
  - cause: protobuf
    match: 'descriptors cannot (?:not )?be created directly'
    why: The installed protobuf no longer takes the code that an older package was generated with.
    fix: pip install "{{pin}}"
  - cause: numpy-abi
    match: 'compiled using numpy 1\.x cannot be run'
    why: A package was compiled for NumPy 1, and NumPy 2 is installed.
    fix: pip install "{{pin}}"
