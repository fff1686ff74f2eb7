---
# Errors of compilers and build tools. ../README.md describes the fields.
format: 1
signatures:
  - match: ['unsupported (?:gnu|clang) version', 'gcc versions later than \S{1,5} are not supported', 'is (?:greater|less) than the (?:max|min)imum required version by cuda', 'gcc \S{1,5} and up are not supported', 'unsupported (?:intel icx compiler|icc configuration)', 'your compiler \S{1,60} (?:is not compatible with the compiler pytorch|may be abi-incompatible)', 'too old version of gcc', '不支持的 ?gnu ?版本']
    causes: [compiler-mismatch]
    source: "CUDA 13.0, crt/host_config.h"
  - match: ['unsupported microsoft visual studio version', 'stl1002', 'cannot find compiler .cl\.exe', 'no cuda toolset found', 'microsoft visual c\+\+ \S{1,5} (?:or greater )?is required', 'host compiler targets unsupported os', 'cannot find a supported version of microsoft visual studio', 'only the versions (?:between )?20\d\d.{0,40}are supported', 'no supported version of visual studio was found', 'unexpected compiler version, expected cuda', 'cudafe\+\+. died with status 0xc0000005', 'command .cl\.exe. failed: none', 'unable to find vcvarsall']
    causes: [visual-studio]
    source: "CUDA 13.0, crt/host_config.h"
  - match: ['error checking compiler version for cl\b']
    causes: [visual-studio]
    level: hint
    source: https://github.com/graphdeco-inria/gaussian-splatting/issues/406
  - match: ['parameter packs not expanded with', 'identifier .__?float(?:16|32|64|128)x?. is undefined', 'exception specification is incompatible with that of previous function', 'identifier .__builtin_\w{1,50}. is undefined']
    causes: [compiler-mismatch]
    source: https://github.com/NVIDIA/nccl/issues/102
  - match: ['/usr/(?:include|lib/gcc)/\S{1,120}\(\d{1,6}\): error', 'attribute .__malloc__. does not take arguments', 'void \*. is incompatible with parameter of type', '\\msvc\\\S{1,120}\(\d{1,6}\): error(?!:? c\d)']
    causes: [compiler-mismatch]
    level: symptom
    source: https://github.com/pytorch/gloo/issues/86
  - match: ['cuda compiler .{0,200}is not able to compile a simple test program', 'compiling the cuda compiler identification source file .{0,30}failed', 'failed to preprocess host compiler properties']
    causes: [compiler-mismatch, no-toolkit]
    level: symptom
    source: https://github.com/ggml-org/llama.cpp/issues/17547
  - match: ['cuda_home environment variable is not set', 'cuda_home does not exist', 'nvcc was not found', 'which: no nvcc', 'nvcc.?:? (?:command not found|not found|no such file|未找到命令|is not recognized|不是内部或外部命令)', '(?:no such file or directory|command not found|找不到命令):? \S{0,100}nvcc', 'no cmake_cuda_compiler could be found', 'could not find (?:cuda\b(?! driver)|nvcc)', 'cuda_toolkit_root_dir not found', '(?:cuda|cuda_runtime|cuda_runtime_api|cudnn|cublas_v2)\.h.?: (?:no such file|没有那个文件)', 'cannot find -lcu(?:dart|dnn|blas)', 'cuda was not found on the system', 'nvcc not found at', 'cannot find the cuda libraries', 'nvcc.{0,3} is not recognized', '无法将.nvcc.项识别', '(?:cannot|failed to|unable to) find nvcc', 'cannot open include file: .(?:cuda|cudnn|cublas)', 'command .nvcc. not found', 'nvcc (?:binary|compiler) (?:could not be located|not found)']
    causes: [no-toolkit]
    source: "torch 2.13, torch/utils/cpp_extension.py"

causes:
  - id: toolkit-before-gpu
    code: gpu-too-new
    why: The CUDA compiler in use is older than this GPU architecture.
    fix: "Use a newer toolkit, and see that its nvcc comes first on PATH. To try one: gpulab check --gpu {gpu} --cuda VERSION"
  - id: toolkit-dropped-gpu
    code: gpu-too-old
    why: The CUDA compiler in use has dropped this GPU architecture.
    fix: If no GPU of yours has it, take it out of the build's list (-gencode, TORCH_CUDA_ARCH_LIST). Otherwise use an older toolkit.
  - id: extension-cuda
    code: cuda-mismatch
    why: An extension has to be compiled with the CUDA version that PyTorch was built with, and nvcc is of another.
    fix: Install the toolkit that `torch.version.cuda` names (`gpulab_cuda`), and point CUDA_HOME at it.
  - id: no-toolkit
    code: library-not-on-path
    why: The CUDA toolkit is not installed, or not where the program looks for it.
    fix: "If it is installed: export CUDA_HOME=/usr/local/cuda PATH=/usr/local/cuda/bin:$PATH. If not, name it in `gpulab_cuda`."
  - id: compiler-mismatch
    why: This nvcc does not work with this host compiler or its headers.
    fix: "Give nvcc another compiler (nvcc -ccbin g++-N), or use a newer toolkit. To try one: gpulab check --cuda {cuda} --compiler gcc-N"
  - id: visual-studio
    code: compiler-mismatch
    why: This CUDA does not find a Visual Studio toolset that it supports.
    fix: "Install one, and build in its Developer Command Prompt. To try one: gpulab check --cuda {cuda} --compiler msvc-2022"

details:
  - cause: compiler-mismatch
    match: 'gcc versions later than (\d{1,2}) are not supported'
    why: This nvcc takes no gcc after {0}.
    fix: sudo apt-get install g++-{0} && export NVCC_PREPEND_FLAGS='-ccbin g++-{0}' CUDAHOSTCXX=g++-{0}
  - cause: extension-cuda
    match: 'detected cuda version \(([\d.]{3,5})\) mismatches the version that was used to compile ?pytorch \((\d{1,2}\.\d)\)'
    why: nvcc is of CUDA {0}, and an extension for this PyTorch has to be compiled with {1}.
    fix: Add "{1}" to `gpulab_cuda`, run `gpulab apply`, and point CUDA_HOME at that toolkit.
