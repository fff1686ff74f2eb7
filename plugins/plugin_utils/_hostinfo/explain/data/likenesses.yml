---
# The last resort, for wording that no signature knows: a subject and a complaint close together. What they suggest is
# a warning, and the verdict stays unknown.
format: 1
signatures:
  - match: ['cudnn[ ,(](?:[^.]|\.\S){0,80}?(?:(?<!size )(?<!shape )mismatch|incompatib|not compatible|does ?n.?t match|too old|or (?:later|newer|higher) is required|不(?:匹配|兼容|一致))', '(?:incompatible|unsupported|wrong|outdated|mismatched) (?:version of )?(?:lib)?cudnn']
    causes: [cudnn-mismatch]
    level: likeness
    source: the words of the message
  - match: ['(?:nvidia|cuda|gpu|display|graphics) driver(?:[^.]|\.\S){0,60}?(?:too old|older than|outdated|out of date|insufficient|not sufficient|or (?:later|newer|higher|above) is required|does not support)', '(?:update|upgrade|requires a newer|needs a newer) (?:your |the |to a newer )?(?:(?:nvidia|cuda|gpu|display|graphics) ){1,2}driver', 'driver(?:[^.]|\.\S){0,20}\.? minimum (?:required )?(?:version )?(?:is )?\d{3}', 'minimum (?:required )?(?:nvidia |cuda )driver', '(?:requires?|needs?) (?:an? )?(?:nvidia |cuda )driver (?:version )?(?:>=? ?|of at least )?r?\d', '(?:更新|升级).{0,4}(?:显卡|nvidia|gpu) ?驱动']
    causes: [driver-too-old]
    level: likeness
    source: the words of the message
  - match: ['(?:compute capability|cuda capability|gpu architecture|\bsm_?\d{2,3}\b|算力|计算能力)(?:[^.]|\.\S){0,80}?(?:not (?:yet |currently )?supported|unsupported|incompatib|not compatible|too (?:old|new|low)|not defined|不(?:支持|匹配|兼容))', '(?:unsupported|not support|not compiled for|not built for|no kernels? for|requires?)(?:[^.]|\.\S){0,40}?(?:compute capability|gpu arch|cuda arch|\bsm_?\d{2,3}\b)']
    causes: [gpu-too-new, gpu-too-old]
    level: likeness
    source: the words of the message
  - match: ['\b(?:gcc|g\+\+|clang|msvc|visual studio|host compiler)(?:[^.]|\.\S){0,60}?(?:not supported|unsupported|incompatib|not compatible|too (?:old|new))', '/(?:include/c\+\+|lib/gcc)/\S{1,80} error', 'is incompatible with parameter of type']
    with: 'nvcc|cuda'
    causes: [compiler-mismatch]
    level: likeness
    source: the words of the message
  - match: ['(?:cuda|nvcc|ptxas) ?(?:\w{1,9} )?(?:version|toolkit|runtime|版本|\d{1,2}\.\d)(?:[^.]|\.\S){0,70}?(?:(?<!minor version )mismatch|incompatib|not compatible|(?:does|do) ?n.?t match|too old|or (?:later|newer|higher|above) is required|不(?:匹配|兼容|一致))', '(?:incompatible|unsupported|wrong|mismatched) cuda', '(?:requires|only supported on|needs) cuda (?:version |toolkit )?(?:>= ?)?\d']
    causes: [cuda-mismatch]
    level: likeness
    source: the words of the message
  - match: ['(?:error|failed|unable)(?:[^.]|\.\S){0,200}?(?:nvidia-container|nvidia-ctk|nvidia-cdi|nvidia\.com/gpu)', '(?:nvidia-container|nvidia-ctk|nvidia-cdi)\S{0,20} (?:\S{1,20} ){0,3}(?:error|failed)']
    causes: [container-runtime-missing, driver-not-loaded]
    level: likeness
    source: the words of the message
  - match: ['(?:not (?:compiled|built)|(?:compiled|built) without|was not installed)(?: \w{1,12}){0,3} (?:cuda|gpu)', '\bcpu[- ]only (?:build|version|wheel)', 'cpu ?版本']
    causes: [cpu-only-build]
    level: likeness
    source: the words of the message
  - match: ['(?:dkms|kernel module)(?:[^.]|\.\S){0,60}?(?:build failed|failed to build|not (?:found|built)|exited with|returned \d)', '/dkms/nvidia\S{1,200} (?:fatal )?error']
    with: 'nvidia'
    causes: [module-build-failed]
    level: likeness
    source: the words of the message
  - match: ['(?:nvidia|cuda) (?:\w{1,12} )?driver(?:s|.s)? (?:\w{1,8} ){0,2}(?:not (?:been )?(?:found|loaded|installed|running|detected)|missing)', '(?:no|cannot find|could not find|failed to load|unable to load) (?:the |an? )?(?:nvidia|cuda) (?:\w{1,12} )?driver(?!s on your machine)', '/dev/nvidia\S{0,12} no such (?:file|device)', 'failed to initialize nvml', 'nvcuda\.dll.{0,30}(?:not found|missing)', 'failed call to cuinit']
    causes: [driver-not-loaded, container-runtime-missing]
    level: likeness
    source: the words of the message
  - match: ['(?:not find|not load|not open|not locate|n.t (?:find|load|open)|(?:unable|failed) to (?:find|load|open|locate)|找不到|缺少)(?:[^.]|\.\S){0,60}?(?:\blib(?:cu(?!rl|ps)|nccl|nvrtc|nvvm)|\bcu(?:dnn|dart|blas|pti|fft|sparse|solver))', '(?:\blib(?:cu(?!rl|ps)|nccl|nvrtc|nvvm|nvshmem)|\bnvcc\b|\bcu(?:dnn|dart|blas|pti|fft|sparse|solver))\S{0,40}(?: \S{1,20}){0,4}? (?:not (?:be )?(?:found|loaded)|cannot open|missing|no such file)']
    causes: [library-not-on-path, cuda-mismatch, cudnn-mismatch]
    level: likeness
    source: the words of the message
  - match: ['\bno (?:\S{1,14} ){0,2}(?:gpus?|cuda devices?) (?:\w{1,5} )?(?:found|detected|available)', '(?:cuda|gpu) is (?:not available|unavailable)', 'invalid cuda .device', '(?:未|没有)(?:检测|找)到.{0,8}(?:gpu|显卡)', '(?:gpu|cuda) ?不可用']
    causes: [no-gpu, cpu-only-build, driver-not-loaded]
    level: likeness
    source: the words of the message
  - match: ['(?:not supported|unsupported|not yet supported|not available) (?:on|for|with|in) python \d', 'python (?:version )?\d\.\d{1,2}\S{0,4} (?:is )?not (?:yet )?supported']
    with: 'tensorflow|torch|jax|mindspore|keras'
    causes: [python-syntax]
    level: likeness
    source: the words of the message
  - match: ['\blib(?!nvinfer)\S{1,60}\.so\S{0,16} cannot open shared object']
    with: 'tensorflow|torch|jax|mindspore'
    causes: [missing-library, library-not-on-path]
    level: likeness
    source: the words of the message
  - match: ['cannot import name \S{1,60} from \S{1,80} \(\S{1,200}-packages', 'attributeerror: module .(?:numpy|scipy|pil|typing_extensions|h5py)', 'requires (?:numpy|protobuf|torch|pytorch|jax|jaxlib|keras|tensorflow) ?(?:version )?(?:>=|<|==|at least)']
    with: 'tensorflow|torch|jax|mindspore|keras'
    causes: [package-conflict]
    level: likeness
    source: the words of the message
