---
format: 1
about: 'The file names of CUDA libraries, and the conda-forge packages that provide libraries. {dotted} is 10.1 and {digits} 101.'
sources:
  s1: {cite: 'the binaries of tensorflow-gpu 1.1.0, 1.3.0 and 1.8.0', checked: 2026-12-25}
  s2: {cite: the binaries of mindspore-gpu 1.0.1, checked: 2026-12-25}
  s3: {cite: 'https://github.com/tensorflow/tensorflow/issues/46975', checked: 2026-12-25}
  s4: {cite: 'https://github.com/tensorflow/tensorflow/issues/45848', checked: 2026-12-25}
  s5: {cite: 'https://developer.download.nvidia.com/compute/cuda/redist/redistrib_11.8.0.json', checked: 2026-12-25}
  s6: {cite: the files of NVIDIA's cu12 wheels, checked: 2026-12-25}
  s7: {cite: 'https://developer.download.nvidia.com/compute/cuda/redist/redistrib_13.0.2.json', checked: 2026-12-25}
  s8: {cite: conda-forge's index for linux-64, checked: 2026-12-25}
  s9: {cite: the files of conda-forge's cudatoolkit and of NVIDIA's wheels, checked: 2026-12-31}
  s10: {cite: cuda_config.h in TensorFlow's wheels for Windows, checked: 2026-12-31}
  s11: {cite: 'the binaries of each minor release, and what it asks the loader for under `make sweep`', checked: 2026-12-31}
  s12: {cite: 'tensorflow/tensorflow:tensorflow/compiler/xla/stream_executor/gpu/asm_compiler.cc', checked: 2026-12-31}
  s13: {cite: 'mindspore-ai/mindspore:mindspore/ccsrc/runtime/hardware/device_context_manager.cc', checked: 2026-12-31}
  s14: {cite: 'the binaries of onnxruntime-gpu 1.18.1, 1.20.2 and 1.32.0, and of CuPy 13.6.0 and 14.3.0', checked: 2026-12-31}
sonames:
  - {cuda: <10.1, linux: 'libcudart.so.{dotted} libcublas.so.{dotted} libcufft.so.{dotted} libcurand.so.{dotted} libcusolver.so.{dotted} libcusparse.so.{dotted} libnvrtc.so.{dotted} libcupti.so.{dotted}', windows: 'cudart64_{digits}.dll cublas64_{digits}.dll cufft64_{digits}.dll curand64_{digits}.dll cusolver64_{digits}.dll cusparse64_{digits}.dll', source: s1 s9 s10}
  - {cuda: '>=10.1,<11', linux: 'libcudart.so.{dotted} libcublas.so.10 libcufft.so.10 libcurand.so.10 libcusolver.so.10 libcusparse.so.10 libnvrtc.so.{dotted} libcupti.so.{dotted}', windows: 'cudart64_{digits}.dll cublas64_10.dll cufft64_10.dll curand64_10.dll cusolver64_10.dll cusparse64_10.dll', source: s2 s3 s9 s10}
  - {cuda: ==11.0, linux: libcudart.so.11.0 libcublas.so.11 libcufft.so.10 libcurand.so.10 libcusolver.so.10 libcublasLt.so.11 libcusparse.so.11 libnvrtc.so.11.0 libcupti.so.11.0, windows: cudart64_110.dll cublas64_11.dll cufft64_10.dll curand64_10.dll cusolver64_10.dll cublasLt64_11.dll cusparse64_11.dll, source: s4 s9 s10}
  - {cuda: ==11.1, linux: 'libcudart.so.11.0 libcublas.so.11 libcufft.so.10 libcurand.so.10 libcusolver.so.11 libcublasLt.so.11 libcusparse.so.11 libnvrtc.so.11.1 libcupti.so.{dotted}', windows: cudart64_110.dll cublas64_11.dll cufft64_10.dll curand64_10.dll cusolver64_11.dll cublasLt64_11.dll cusparse64_11.dll, source: s5 s4 s9 s10}
  - {cuda: '>=11.1,<12', linux: 'libcudart.so.11.0 libcublas.so.11 libcufft.so.10 libcurand.so.10 libcusolver.so.11 libcublasLt.so.11 libcusparse.so.11 libnvrtc.so.11.2 libcupti.so.{dotted}', windows: cudart64_110.dll cublas64_11.dll cufft64_10.dll curand64_10.dll cusolver64_11.dll cublasLt64_11.dll cusparse64_11.dll, source: s5 s4 s9 s10}
  - {cuda: ==12.*, linux: libcudart.so.12 libcublas.so.12 libcufft.so.11 libcurand.so.10 libcusolver.so.11 libcublasLt.so.12 libnvJitLink.so.12 libcusparse.so.12 libnvrtc.so.12 libcupti.so.12 libnccl.so.2, windows: cudart64_12.dll cublas64_12.dll cufft64_11.dll curand64_10.dll cusolver64_11.dll cublasLt64_12.dll cusparse64_12.dll nvrtc64_120_0.dll, source: s6 s9}
  - {cuda: ==13.*, linux: libcudart.so.13 libcublas.so.13 libcufft.so.12 libcurand.so.10 libcusolver.so.12 libcublasLt.so.13 libnvJitLink.so.13 libcusparse.so.12 libnvrtc.so.13 libcupti.so.13 libnccl.so.2, windows: cudart64_13.dll cublas64_13.dll cufft64_12.dll curand64_10.dll cusolver64_12.dll cublasLt64_13.dll cusparse64_12.dll nvrtc64_130_0.dll, source: s7 s9}
needs:
  - {family: torch, versions: ==1.4.*, packages: numpy, source: s11}
  - {family: torch, versions: ==1.0.*, packages: numpy, note: Its wheels do not declare NumPy either., source: s11}
  - {family: tensorflow, versions: '>=1.14,<2.4', libraries: cusparse, optional: cupti, source: s11}
  - {family: tensorflow, versions: '>=2.4,<2.11', libraries: cublasLt cusparse, optional: cupti ptxas, source: s11 s12}
  - {family: tensorflow, versions: '>=2.11', libraries: cublasLt nvJitLink cusparse, tools: ptxas libdevice, optional: cupti nccl, source: s11 s12}
  - {family: jax, versions: <0.4, tools: ptxas libdevice, optional: cusparse cupti, source: s12}
  - {family: jax, versions: '>=0.4', libraries: cublasLt nvJitLink cusparse, tools: ptxas libdevice, optional: cupti nccl, source: s11 s12}
  - {family: mindspore, versions: <1.99, optional: cufft cusparse nvrtc, note: 'Those of them that a release uses are linked, so its import proves them.', source: s11}
  - {family: mindspore, versions: '>=1.99', libraries: cufft cusparse nvrtc, tools: nvcc, optional: cupti, note: From the first preview of 2.0., source: s11 s13}
  - {family: onnxruntime, versions: <1.18, optional: cublasLt cufft curand, source: s14}
  - {family: onnxruntime, versions: '>=1.18', libraries: cublasLt curand, optional: cufft nvrtc, source: s14}
  - {family: cupy-cuda11x, libraries: cufft curand cusolver cusparse nvrtc, source: s14}
  - {family: cupy-cuda12x, libraries: cufft curand cusolver cusparse nvrtc, source: s14}
  - {family: cupy-cuda13x, libraries: cufft curand cusolver cusparse nvrtc, source: s14}
tool_wheels:
  - {cuda: ==11.*, requirement: nvidia-cuda-nvcc-cu11==11.8.89, provides: ptxas libdevice, source: s9}
conda:
  - {spec: cudatoolkit=9.2, cuda: ==9.2, source: s8}
  - {spec: cudatoolkit=10.0, cuda: ==10.0, source: s8}
  - {spec: cudatoolkit=10.1, cuda: ==10.1, source: s8}
  - {spec: cudatoolkit=10.2, cuda: ==10.2, source: s8}
  - {spec: cudatoolkit=11.0, cuda: ==11.0, source: s8}
  - {spec: cudatoolkit=11.1, cuda: ==11.1, source: s8}
  - {spec: cudatoolkit=11.2, cuda: ==11.2, source: s8}
  - {spec: cudatoolkit=11.3, cuda: ==11.3, source: s8}
  - {spec: cudatoolkit=11.5, cuda: ==11.5, source: s8}
  - {spec: cudatoolkit=11.6, cuda: ==11.6, source: s8}
  - {spec: cudatoolkit=11.7, cuda: ==11.7, source: s8}
  - {spec: cudatoolkit=11.8, cuda: ==11.8, source: s8}
  - {spec: cudnn=7.6, cuda: '>=9.2,<11', source: s8}
  - {spec: cudnn=8.0, cuda: ==11.0, source: s8}
  - {spec: cudnn=8.1, cuda: '>=10.2,<12', source: s8}
  - {spec: cudnn=8.2, cuda: ==11.*, source: s8}
  - {spec: cudnn=8.3, cuda: ==11.*, source: s8}
  - {spec: cudnn=8.4, cuda: ==11.*, source: s8}
  - {spec: cudnn=8.9, cuda: ==11.*, source: s8}
  - {spec: cudnn=9.2, cuda: ==11.*, source: s8}
  - {spec: nccl, provides: libnccl.so.2, cuda: '>=10.1,<12', source: s8}
  - {spec: openmpi=4, provides: libmpi.so.40, source: s8}
  - {spec: openssl=1.1.1, provides: libssl.so.1.1 libcrypto.so.1.1, source: s8}
  - {spec: gmp, provides: libgmp.so.10, source: s8}
  - {spec: zlib, provides: libz.so.1, source: s8}
