---
# Errors of pip, conda, compilers and Python packages. The facts' pins add theirs. ../README.md describes the fields.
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
  - match: ['glibc_ ?2\.\d{1,2}(?:\.\d)?.? not found', 'nothing provides __glibc', '__glibc \S{1,24} which is missing on the system', 'installer requires glibc', 'requires glibc ?(?:>=? ?|version )?2\.\d', 'glibc_2\.\d{1,2}.? ?未找到', 'is not compatible with .{0,40}manylinux']
    causes: [glibc]
    source: https://github.com/mindspore-ai/mindspore/issues/87
  - match: ['(?:conda|envs|forge)\S{0,200}libstdc\+\+\.so\.6: version .?(?:glibcxx|cxxabi)_[\d.]{3,9}.? not found']
    causes: [shadowed-libstdcxx]
    source: https://github.com/RenYurui/PIRender/issues/21
  - match: ['(?:glibcxx|cxxabi)_[\d.]{3,9}.? not found']
    causes: [old-libstdcxx, shadowed-libstdcxx]
    source: https://github.com/pytorch/pytorch/issues/157709
  - match: ['cannot enable executable stack']
    causes: [executable-stack]
    source: https://github.com/conda-forge/pytorch-cpu-feedstock/issues/350
  - match: ['torch-0\.1\.2\.post\d\.tar\.gz', 'pytorch does not currently provide packages for pypi', 'no module named .tools\.nnwrap']
    causes: [no-wheel-for-system, python-mismatch]
    source: https://github.com/LIBOL/ODL/issues/5
  - match: ['undefined symbol: _z\w{0,6}(?:st\d|st7__cxx11|nst)']
    causes: [shadowed-libstdcxx, package-conflict]
    level: symptom
    source: https://github.com/pytorch/pytorch/issues/1587
  - match: ['compiled using numpy 1\.x', '_array_api not found', 'numpy\.dtype size changed', 'numpy\.ndarray size changed', 'module compiled against a[pb]i version', 'numpy\._?core\.(?:multiarray|umath|_multiarray_umath) failed to import', 'runtimeerror: numpy is not available', 'failed to initialize numpy', 'no module named .numpy\._core', 'unable to convert function return value to a python type! the signature was \(\) -> handle', 'cannot be run in numpy 2']
    causes: [numpy-abi]
    source: https://github.com/tensorflow/tensorflow/issues/102743
  - match: ['module .numpy. has no attribute .(?:object|bool8?|int|float|str|complex|typedict|long|dtypes|asscalar|product|trapz|in1d|unicode|exceptions|_no_nep50_warning)\b', 'was removed in the numpy 2\.0 release', 'was a deprecated alias for the builtin', 'cannot convert a symbolic (?:tf\.)?tensor .{0,120}to a numpy array']
    causes: [numpy-alias]
    source: https://github.com/tensorflow/tensorflow/issues/62832
  - match: ['descriptors cannot (?:not )?be created directly', 'cannot import name \S{1,40} from .google\.protobuf', 'protobuf gencode/runtime', 'messagefactory. object has no attribute .getprototype', 'unexpected keyword argument .serialized_options', 'google\.protobuf\S{0,30} has no attribute', 'protobuf requires python', 'protobuf.{0,60}gencode.{0,60}runtime', 'downgrade the protobuf package', 'couldn.t build proto file into descriptor pool', 'requires version \S{1,8} of the protocol buffer runtime', 'unexpected keyword argument .syntax', 'couldn.t find field google\.protobuf', '_pb2\.py\S{0,2} line \d{1,6}, in <module> (?:(?!file ").){1,400}(?:type|attribute|key|import)error', 'no module named .google\.protobuf']
    causes: [protobuf]
    source: https://github.com/tensorflow/tensorflow/issues/56266
  - match: ['operator torchvision::\w{1,30} does not exist', 'no such operator torch(?:vision|audio)::', 'couldn.t load custom c\+\+ ops', 'undefined symbol: _z\w{0,5}(?:3c10|2at|5torch|6caffe2)', 'xformers was built for', 'no module named .torchvision\.transforms\.functional_tensor', 'partially initialized module .torchvision', 'xformers can.t load c\+\+/cuda extensions', 'libtorch(?:audio|codec)\S{0,20}\.so\S{0,3} undefined symbol', 'torchvision\S{0,12} (?:is )?(?:incompatible|not compatible) with torch', 'libtorch_cuda_(?:cu|cpp)\.so: cannot open shared', 'please reinstall xformers']
    causes: [torch-companion]
    source: https://github.com/vladmandic/sdnext/issues/3531
  - match: ['could not run .torchvision::\w{1,30} ?. with arguments from the .cuda']
    causes: [torch-companion, cpu-only-build]
    source: https://github.com/ultralytics/ultralytics/issues/8961
  - match: ['mismatched pjrt plugin', 'jaxlib (?:is )?version \S{1,14} (?:is newer than and incompatible|but this version of jax requires)', 'not compatible with the installed jaxlib version', 'jax requires jaxlib to be installed', 'this version of jax requires jaxlib', 'jaxlib version \S{1,20} is newer than', 'pjrt_\w{1,60} size: expected', 'pjrt api version']
    causes: [jax-parts]
    source: "jax: jax/_src/lib/__init__.py; https://github.com/jax-ml/jax/issues/22416"
  - match: ['undefined symbol: _zn\w{0,3}(?:10tensorflow|4absl|3tsl)', 'module .ml_dtypes. has no attribute', 'your currently installed version of keras is keras 3', 'cannot import name \S{1,40} from .(?:keras|tensorflow|jax)\b', 'module .(?:tensorflow|keras|jax|tensorboard)[\w.]{0,50}. has no attribute', 'no module named .(?:tensorflow\.contrib|keras\.(?:engine|src))', 'keras requires tensorflow \S{1,6} or higher', 'no module named .(?:tf_keras|keras\.(?:api|utils\.\w{1,30}|layers\.\w{1,30})|tensorflow\.(?:python|compat|keras)|(?:jax|jaxlib|mindspore|torch|torchvision)\.\w{1,30})', 'cannot import name \S{1,40} from .(?:typing_extensions|ml_dtypes|tensorboard|numpy|scipy|torch|pkg_resources)\b', 'urllib3 v2\S{0,2} only supports openssl', 'requires (?:ml_dtypes|numpy|scipy) version \S{1,10} or newer', '(?:error|exception): \S{1,80}(?: \S{1,20}){0,3} (?:was|were|has been) removed in (?:jax|tensorflow|keras|pytorch|torch|scipy|numpy)', 'was required for older jax versions', 'is not supported in keras 3', '(?:requires|needs) (?:numpy|protobuf|torch|pytorch|jax|jaxlib|keras|tensorflow) ?(?:version )?(?:>=|<|==|at least) ?v?\d\S{0,12},? (?:but|found|however)', 'could not build a typespec for .?kerastensor', 'a kerastensor cannot be used as input to a tensorflow function', 'could not interpret optimizer identifier', 'unrecognized keyword arguments?: .{0,3}batch_shape', 'module .pil\.image. has no attribute .(?:antialias|linear|resampling)', 'cannot import name .pillow_version', 'module .torch[\w.]{0,30}. has no attribute .(?:float[48]_|uint(?:16|32|64)|_six|xpu|compiler|register_fake|_?register_pytree_node)']
    causes: [package-conflict]
    level: symptom
    source: https://github.com/tensorflow/tensorflow/issues/52937
  - match: ['invalid config blocking attribute value', 'mismatched nccl version']
    causes: [package-conflict, library-shadowed]
    level: symptom
    source: https://github.com/vllm-project/vllm/issues/1726
  - match: ['-packages\S{1,200} line \d{1,6}, in (?:(?!file ").){1,300}(?:importerror: cannot import name|attributeerror: module \S{1,80} has no attribute)', '-packages/\S{1,200}\.so\S{0,8} undefined symbol', '-packages\S{1,200} line \d{1,6}, in <module> (?:(?!file ").){1,300}(?:typeerror|attributeerror|systemerror)']
    with: 'tensorflow|torch|jax|mindspore|keras'
    causes: [package-conflict]
    level: hint
    source: https://github.com/scverse/scvi-tools/issues/2501
  - match: ['undefined symbol: ijit_']
    causes: [mkl]
    source: https://github.com/pytorch/pytorch/issues/123097
  - match: ['no module named .pkg_resources']
    causes: [pkg-resources]
    source: https://github.com/Nerogar/OneTrainer/issues/1304
  - match: ['no matching distribution found for tensorrt']
    causes: [broken-extra]
    source: https://github.com/tensorflow/tensorflow/issues/66517
  - match: ['no matching distribution found for (?:torch|jaxlib)\w{0,8}==[\d.]{3,9}\+cu']
    causes: [vendor-index, python-mismatch, no-wheel-for-system]
    source: "PEP 440: a public index has no local versions"
  - match: ['\blib(?:mpi|mpi_cxx|gmp|ssl|crypto|flatbuffers|protobuf|mkl_\w{1,20}|iomp5|openblas)\.so[\d.]{0,12}: cannot open shared object']
    causes: [missing-library, library-not-on-path]
    with: 'tensorflow|torch|jax|mindspore|keras|libmpi|libmkl|libgmp'
    source: https://github.com/mindspore-ai/mindspore/issues/64
  - match: ['the .tensorflow-gpu. package has been removed', 'you tried to install .pytorch']
    causes: [placeholder-package]
    source: "the tensorflow-gpu 2.12.0 and pytorch 1.0.2 source packages on PyPI"
  - match: ['requires a different python', 'requires python .{1,30} but the running python is', 'incompatible with the existing python installation', 'wheels with a matching python (?:abi|version|implementation) tag', 'only has wheels with the following python', 'compiled for python \S{1,5} but the interpreter version is incompatible', 'python \d\.\d{1,2}\+? (?:is )?not (?:yet )?supported', '(?:dynamo|torch\.compile|tensorflow|torch|jax) is not supported on python \d', 'python version mismatch: module was compiled', 'python 2 has reached end-of-life', 'requires python ?[<>]=? ?\d\S{0,14},? but', 'undefined symbol: _?py[a-z]{1,20}_', 'python3\d{1,2}\.dll conflicts with this version of python']
    causes: [python-mismatch]
    source: https://github.com/tensorflow/tensorflow/issues/85298
  - match: ['no module named .(?:imp|distutils)\b', 'module .(?:collections|pkgutil|inspect|importlib\S{0,10}). has no attribute', 'cannot import name \S{1,30} from .(?:collections|typing).(?: |$)', 'pywrap_tensorflow_internal.{0,300}syntaxerror', '\basync\b.{0,80}syntaxerror: invalid syntax']
    with: 'tensorflow|torch|jax|mindspore|keras'
    causes: [python-syntax, package-conflict]
    level: symptom
    source: "Python's \"What's New\", on removed modules and the async keyword"
  - match: ['wheels with a matching platform tag', 'have a source distribution or wheel for the current platform', 'unable to find installation candidates for (?:torch|tensorflow|jax|nvidia|triton)']
    causes: [no-wheel-for-system, python-mismatch]
    source: https://github.com/pytorch/pytorch/issues/156215
  - match: ['nothing provides __cuda', '__cuda .{0,24}which is missing on the system']
    causes: [driver-not-loaded, driver-too-old]
    source: https://github.com/conda-forge/tensorflow-feedstock/issues/224
  - match: ['(?:no matching distribution found for|satisfies the requirement) (?:jax-cuda|jaxlib|triton|nvidia-nccl|tensorflow-(?:text|io))']
    causes: [no-wheel-for-system, python-mismatch]
    level: symptom
    source: "jax: docs/installation.md, on the platforms with wheels"
  - match: ['(?:no matching distribution found for|satisfies the requirement) (?:tensorflow|tf-nightly|torch|jax|mindspore|paddlepaddle|nvidia-|triton|onnxruntime|cupy|mxnet)', 'is not a supported wheel on this platform']
    causes: [python-mismatch, no-wheel-for-system]
    level: symptom
    source: https://github.com/tensorflow/tensorflow/issues/85298
  - match: ['ignored the following versions that require a different python version', 'packages are not available from current channels:.{0,200}(?:tensorflow|torch|jax|mindspore)']
    causes: [python-mismatch, no-wheel-for-system]
    level: hint
    source: https://github.com/tensorflow/tensorflow/issues/91776
  - match: ['(?:no matching distribution found for|satisfies the requirement) (?:numpy|scipy|protobuf|h5py|grpcio|keras|tensorboard|ml.dtypes|xformers|flax)\b']
    causes: [python-mismatch, unsolvable]
    level: hint
    source: https://github.com/matterport/Mask_RCNN/issues/2993
  - match: ['resolutionimpossible', 'have conflicting dependencies', 'has requirement \S{1,80} but you(?:.ll)? have', 'unsatisfiableerror', 'no solution found when resolving', 'could not solve for environment specs', 'dependency resolver does not currently take into account', 'the conflict is caused by', 'found conflicts! looking for incompatible', 'pkg_resources\.(?:contextual)?versionconflict', 'requires \S{1,80} but you(?:.ll)? have \S{1,60} \S{1,30}']
    causes: [unsolvable]
    level: hint
    source: https://github.com/facebookresearch/pytorch3d/issues/780
