---
format: 1
about: 'Names in dependency files that need translation. They are normalised, as on PyPI.'
sources:
  s1: {cite: 'model-labelled, from the dependency files of public research projects', checked: 2026-12-31}
  s2: {cite: 'model-labelled; each name was compared with the lists of conda-forge and PyPI', checked: 2026-12-31}
project_names:
  - {role: selects-cuda, names: pytorch-cuda cudatoolkit cuda-version cuda cuda-toolkit cuda-runtime cudatoolkit-dev, source: s1}
  - role: part-of-cuda
    source: s1
    names: >-
      cpuonly cuda-cccl* cuda-cudart* cuda-cupti cuda-libraries* cuda-nvcc* cuda-nvrtc* cuda-nvtx cuda-opencl*
      cuda-profiler-api cudnn libcublas* libcufft* libcufile* libcurand* libcusolver* libcusparse* libnpp* libnvjitlink*
      libnvjpeg* magma-cuda* nccl nvidia-cublas* nvidia-cuda-cupti* nvidia-cuda-nvrtc* nvidia-cuda-runtime*
      nvidia-cudnn-cu* nvidia-cufft* nvidia-cufile* nvidia-curand* nvidia-cusolver* nvidia-cusparse* nvidia-nccl*
      nvidia-nvjitlink* nvidia-nvshmem* nvidia-nvtx* pytorch-mutex torchtriton
  - {role: leftover, names: conda mkl-fft mkl-random mkl-service numpy-base pip pkg-resources python-abi tensorflow-base, source: s1}
  - {role: windows-only, names: pywin32 pywinpty win-inet-pton wincertstore, source: s1}
  - {role: usual-channel, names: anaconda conda-forge defaults main nodefaults nvidia* pytorch, source: s1}
pypi_names:
  - {pypi: torch, conda: pytorch pytorch-gpu pytorch-cpu, source: s2}
  - {pypi: opencv-python, conda: opencv py-opencv, source: s2}
  - {pypi: matplotlib, conda: matplotlib-base, source: s2}
  - {pypi: seaborn, conda: seaborn-base, source: s2}
  - {pypi: msgpack, conda: msgpack-python, source: s2}
  - {pypi: brotli, conda: brotli-python, source: s2}
  - {pypi: tables, conda: pytables, source: s2}
  - {pypi: tzdata, conda: python-tzdata, source: s2}
  - {pypi: xxhash, conda: python-xxhash, source: s2}
  - {pypi: graphviz, conda: python-graphviz, source: s2}
  - {pypi: lmdb, conda: python-lmdb, source: s2}
  - {pypi: torch-geometric, conda: pyg pytorch-geometric, source: s1 s2, note: pyg is from the channel pyg.}
  - {pypi: torch-scatter, conda: pytorch-scatter, source: s2}
  - {pypi: torch-sparse, conda: pytorch-sparse, source: s2}
  - {pypi: torch-cluster, conda: pytorch-cluster, source: s2}
  - {pypi: torch-spline-conv, conda: pytorch-spline-conv, source: s2}
