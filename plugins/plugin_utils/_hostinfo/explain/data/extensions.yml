---
# Errors of the packages that are compiled for one PyTorch build. ../README.md describes the fields.
format: 1
signatures:
  - match: ['operator torchvision::\w{1,30} does not exist', 'no such operator torch(?:vision|audio)::', 'couldn.t load custom c\+\+ ops', 'undefined symbol: _z\w{0,5}(?:3c10|2at|5torch|6caffe2)', 'xformers was built for', 'no module named .torchvision\.transforms\.functional_tensor', 'partially initialized module .torchvision', 'xformers can.t load c\+\+/cuda extensions', 'libtorch(?:audio|codec)\S{0,20}\.so\S{0,3} undefined symbol', 'torchvision\S{0,12} (?:is )?(?:incompatible|not compatible) with torch', 'libtorch_cuda_(?:cu|cpp)\.so: cannot open shared', 'please reinstall xformers']
    causes: [torch-companion]
    source: https://github.com/vladmandic/sdnext/issues/3531
  - match: ['could not run .torchvision::\w{1,30} ?. with arguments from the .cuda']
    causes: [torch-companion, cpu-only-build]
    source: https://github.com/ultralytics/ultralytics/issues/8961

causes:
  - id: torch-companion
    code: package-conflict
    why: A package such as torchvision or flash-attn was compiled for another PyTorch release or CUDA than the installed one.
    fix: Uninstall both, and install them again in one pip command from one index. Rebuild what was compiled locally.
