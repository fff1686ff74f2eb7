---
argument_specs:
  main:
    short_description: Install cuDNN for each CUDA toolkit
    description:
      - Installs the cuDNN that each entry of C(gpulab_cuda) names, or mends a copy that is in the toolkit already.
      - Also installs the cuDNN of each environment that loads its libraries from a toolkit.
      - The toolkit must be there. Scope and prefix are those of the role C(gpulab.stack.cuda_toolkit).
    options:
      gpulab_cuda:
        description: The toolkits.
        type: raw
        default: []
        options:
          cudnn:
            description: A version, or a mapping.
            type: raw
            options:
              version:
                description: V(9), V(9.10) or V(9.10.2). The newest such that suits the toolkit and the GPUs.
                type: str
                required: true
              source:
                description: V(archive), or V(apt) with C(gpulab_scope=system).
                type: str
                default: archive
              installer:
                description: An archive that needed a login, as a path on the controller or a URL.
                type: str
              sha256:
                description: The checksum of that archive.
                type: str
