---
format: 1
about: 'NVIDIA''s wheels that a build on PyPI asks for on Linux, by itself or through its CUDA extra.'
sources:
  s1: {cite: the published wheel's metadata, checked: 2026-12-31}
cuda_wheels:
  - name: jax
    versions: ==0.4.30
    variant: cuda12
    source: s1
    requires: >-
      nvidia-cublas-cu12>=12.1.3.1 nvidia-cuda-cupti-cu12>=12.1.105 nvidia-cuda-nvcc-cu12>=12.1.105
      nvidia-cuda-runtime-cu12>=12.1.105 nvidia-cudnn-cu12<10.0,>=9.0 nvidia-cufft-cu12>=11.0.2.54
      nvidia-cusolver-cu12>=11.4.5.107 nvidia-cusparse-cu12>=12.1.0.106 nvidia-nccl-cu12>=2.18.1
      nvidia-nvjitlink-cu12>=12.1.105
  - name: jax
    versions: '>=0.4.31,<=0.4.35'
    variant: cuda12
    source: s1
    requires: >-
      nvidia-cublas-cu12>=12.1.3.1 nvidia-cuda-cupti-cu12>=12.1.105 nvidia-cuda-nvcc-cu12>=12.1.105
      nvidia-cuda-runtime-cu12>=12.1.105 nvidia-cudnn-cu12<10.0,>=9.1 nvidia-cufft-cu12>=11.0.2.54
      nvidia-cusolver-cu12>=11.4.5.107 nvidia-cusparse-cu12>=12.1.0.106 nvidia-nccl-cu12>=2.18.1
      nvidia-nvjitlink-cu12>=12.1.105
  - name: jax
    versions: '>=0.4.36,<=0.5.3'
    variant: cuda12
    source: s1
    requires: >-
      nvidia-cublas-cu12>=12.1.3.1 nvidia-cuda-cupti-cu12>=12.1.105 nvidia-cuda-nvcc-cu12>=12.6.85
      nvidia-cuda-runtime-cu12>=12.1.105 nvidia-cudnn-cu12<10.0,>=9.1 nvidia-cufft-cu12>=11.0.2.54
      nvidia-cusolver-cu12>=11.4.5.107 nvidia-cusparse-cu12>=12.1.0.106 nvidia-nccl-cu12>=2.18.1
      nvidia-nvjitlink-cu12>=12.1.105
  - name: jax
    versions: ==0.6.0
    variant: cuda12
    source: s1
    requires: >-
      nvidia-cublas-cu12>=12.1.3.1 nvidia-cuda-cupti-cu12>=12.1.105 nvidia-cuda-nvcc-cu12>=12.6.85
      nvidia-cuda-runtime-cu12>=12.1.105 nvidia-cudnn-cu12<10.0,>=9.8 nvidia-cufft-cu12>=11.0.2.54
      nvidia-cusolver-cu12>=11.4.5.107 nvidia-cusparse-cu12>=12.1.0.106 nvidia-nccl-cu12>=2.18.1
      nvidia-nvjitlink-cu12>=12.1.105
  - name: jax
    versions: ==0.6.1
    variant: cuda12
    source: s1
    requires: >-
      nvidia-cublas-cu12<12.9,>=12.1.3.1 nvidia-cuda-cupti-cu12>=12.1.105 nvidia-cuda-nvcc-cu12>=12.6.85
      nvidia-cuda-runtime-cu12>=12.1.105 nvidia-cudnn-cu12<10.0,>=9.8 nvidia-cufft-cu12>=11.0.2.54
      nvidia-cusolver-cu12>=11.4.5.107 nvidia-cusparse-cu12>=12.1.0.106 nvidia-nccl-cu12>=2.18.1
      nvidia-nvjitlink-cu12>=12.1.105 nvidia-nvshmem-cu12>=3.2.5
  - name: jax
    versions: '>=0.6.2,<=0.11.1'
    variant: cuda12
    source: s1
    requires: >-
      nvidia-cublas-cu12>=12.1.3.1 nvidia-cuda-cupti-cu12>=12.1.105 nvidia-cuda-nvcc-cu12>=12.6.85
      nvidia-cuda-nvrtc-cu12>=12.1.55 nvidia-cuda-runtime-cu12>=12.1.105 nvidia-cudnn-cu12<10.0,>=9.8
      nvidia-cufft-cu12>=11.0.2.54 nvidia-cusolver-cu12>=11.4.5.107 nvidia-cusparse-cu12>=12.1.0.106
      nvidia-nccl-cu12>=2.18.1 nvidia-nvjitlink-cu12>=12.1.105 nvidia-nvshmem-cu12>=3.2.5
  - name: jax
    versions: '>=0.7.2,<=0.12.1'
    variant: cuda13
    source: s1
    requires: >-
      nvidia-cublas>=13.0.0.19 nvidia-cuda-cupti>=13.0.48 nvidia-cuda-nvcc>=13.0.48 nvidia-cuda-nvrtc>=13.0.48
      nvidia-cuda-runtime>=13.0.48 nvidia-cudnn-cu13<10.0,>=9.12.0.46 nvidia-cufft>=12.0.0.15
      nvidia-cusolver>=12.0.3.29 nvidia-cusparse>=12.6.2.49 nvidia-nccl-cu13>=2.27.7 nvidia-nvjitlink>=13.0.39
      nvidia-nvshmem-cu13>=3.3.20 nvidia-nvvm
  - name: jax
    versions: '>=0.11.2,<=0.12.1'
    variant: cuda12
    source: s1
    requires: >-
      nvidia-cublas-cu12>=12.1.3.1 nvidia-cuda-cupti-cu12>=12.1.105 nvidia-cuda-nvcc-cu12>=12.6.85
      nvidia-cuda-nvrtc-cu12>=12.1.55 nvidia-cuda-runtime-cu12>=12.1.105 nvidia-cudnn-cu12<10.0,>=9.10.2.21
      nvidia-cufft-cu12>=11.0.2.54 nvidia-cusolver-cu12>=11.4.5.107 nvidia-cusparse-cu12>=12.1.0.106
      nvidia-nccl-cu12>=2.18.1 nvidia-nvjitlink-cu12>=12.1.105 nvidia-nvshmem-cu12>=3.2.5
  - name: tensorflow
    versions: '>=2.14.0,<=2.14.1'
    source: s1
    requires: >-
      nvidia-cublas-cu11==11.11.3.6 nvidia-cuda-cupti-cu11==11.8.87 nvidia-cuda-nvcc-cu11==11.8.89
      nvidia-cuda-runtime-cu11==11.8.89 nvidia-cudnn-cu11==8.7.0.84 nvidia-cufft-cu11==10.9.0.58
      nvidia-curand-cu11==10.3.0.86 nvidia-cusolver-cu11==11.4.1.48 nvidia-cusparse-cu11==11.7.5.86
      nvidia-nccl-cu11==2.16.5
  - name: tensorflow
    versions: '>=2.15.0,<=2.15.1'
    source: s1
    requires: >-
      nvidia-cublas-cu12==12.2.5.6 nvidia-cuda-cupti-cu12==12.2.142 nvidia-cuda-nvcc-cu12==12.2.140
      nvidia-cuda-nvrtc-cu12==12.2.140 nvidia-cuda-runtime-cu12==12.2.140 nvidia-cudnn-cu12==8.9.4.25
      nvidia-cufft-cu12==11.0.8.103 nvidia-curand-cu12==10.3.3.141 nvidia-cusolver-cu12==11.5.2.141
      nvidia-cusparse-cu12==12.1.2.141 nvidia-nccl-cu12==2.16.5 nvidia-nvjitlink-cu12==12.2.140
  - name: tensorflow
    versions: '>=2.16.1,<=2.17.1'
    source: s1
    requires: >-
      nvidia-cublas-cu12==12.3.4.1 nvidia-cuda-cupti-cu12==12.3.101 nvidia-cuda-nvcc-cu12==12.3.107
      nvidia-cuda-nvrtc-cu12==12.3.107 nvidia-cuda-runtime-cu12==12.3.101 nvidia-cudnn-cu12==8.9.7.29
      nvidia-cufft-cu12==11.0.12.1 nvidia-curand-cu12==10.3.4.107 nvidia-cusolver-cu12==11.5.4.101
      nvidia-cusparse-cu12==12.2.0.103 nvidia-nccl-cu12==2.19.3 nvidia-nvjitlink-cu12==12.3.101
  - name: tensorflow
    versions: '>=2.18.0,<=2.18.1'
    source: s1
    requires: >-
      nvidia-cublas-cu12==12.5.3.2 nvidia-cuda-cupti-cu12==12.5.82 nvidia-cuda-nvcc-cu12==12.5.82
      nvidia-cuda-nvrtc-cu12==12.5.82 nvidia-cuda-runtime-cu12==12.5.82 nvidia-cudnn-cu12==9.3.0.75
      nvidia-cufft-cu12==11.2.3.61 nvidia-curand-cu12==10.3.6.82 nvidia-cusolver-cu12==11.6.3.83
      nvidia-cusparse-cu12==12.5.1.3 nvidia-nccl-cu12==2.21.5 nvidia-nvjitlink-cu12==12.5.82
  - name: tensorflow
    versions: '>=2.19.0,<=2.19.1'
    source: s1
    requires: >-
      nvidia-cublas-cu12==12.5.3.2 nvidia-cuda-cupti-cu12==12.5.82 nvidia-cuda-nvcc-cu12==12.5.82
      nvidia-cuda-nvrtc-cu12==12.5.82 nvidia-cuda-runtime-cu12==12.5.82 nvidia-cudnn-cu12==9.3.0.75
      nvidia-cufft-cu12==11.2.3.61 nvidia-curand-cu12==10.3.6.82 nvidia-cusolver-cu12==11.6.3.83
      nvidia-cusparse-cu12==12.5.1.3 nvidia-nccl-cu12==2.23.4 nvidia-nvjitlink-cu12==12.5.82
  - name: tensorflow
    versions: ==2.20.0
    source: s1
    requires: >-
      nvidia-cublas-cu12<13.0,>=12.5.3.2 nvidia-cuda-cupti-cu12<13.0,>=12.5.82 nvidia-cuda-nvcc-cu12<13.0,>=12.5.82
      nvidia-cuda-nvrtc-cu12<13.0,>=12.5.82 nvidia-cuda-runtime-cu12<13.0,>=12.5.82
      nvidia-cudnn-cu12<10.0,>=9.3.0.75 nvidia-cufft-cu12<12.0,>=11.2.3.61 nvidia-curand-cu12<11.0,>=10.3.6.82
      nvidia-cusolver-cu12<12.0,>=11.6.3.83 nvidia-cusparse-cu12<13.0,>=12.5.1.3 nvidia-nccl-cu12<3.0,>=2.25.1
      nvidia-nvjitlink-cu12<13.0,>=12.5.82
  - name: tensorflow
    versions: ==2.21.0
    source: s1
    requires: >-
      nvidia-cublas-cu12<13.0,>=12.5.3.2 nvidia-cuda-cupti-cu12<13.0,>=12.5.82 nvidia-cuda-nvcc-cu12<13.0,>=12.5.82
      nvidia-cuda-nvrtc-cu12<13.0,>=12.5.82 nvidia-cuda-runtime-cu12<13.0,>=12.5.82
      nvidia-cudnn-cu12<10.0,>=9.3.0.75 nvidia-cufft-cu12<12.0,>=11.2.3.61 nvidia-curand-cu12<11.0,>=10.3.6.82
      nvidia-cusolver-cu12<12.0,>=11.6.3.83 nvidia-cusparse-cu12<13.0,>=12.5.1.3 nvidia-nccl-cu12<3.0,>=2.27.7
      nvidia-nvjitlink-cu12<13.0,>=12.5.82
  - name: tensorflow
    versions: ==2.22.0
    source: s1
    requires: >-
      nvidia-cublas-cu12<13.0,>=12.5.3.2 nvidia-cuda-cupti-cu12<13.0,>=12.5.82 nvidia-cuda-nvcc-cu12<13.0,>=12.5.82
      nvidia-cuda-nvrtc-cu12<13.0,>=12.5.82 nvidia-cuda-runtime-cu12<13.0,>=12.5.82
      nvidia-cudnn-cu12<10.0,>=9.10.2.21 nvidia-cufft-cu12<12.0,>=11.2.3.61 nvidia-curand-cu12<11.0,>=10.3.6.82
      nvidia-cusolver-cu12<12.0,>=11.6.3.83 nvidia-cusparse-cu12<13.0,>=12.5.1.3 nvidia-nccl-cu12<3.0,>=2.30.7
      nvidia-nvjitlink-cu12<13.0,>=12.5.82 nvidia-nvshmem-cu12>=3.2.5
  - name: torch
    versions: '>=1.13.0,<=1.13.1'
    variant: cu117
    source: s1
    requires: >-
      nvidia-cublas-cu11==11.10.3.66 nvidia-cuda-nvrtc-cu11==11.7.99 nvidia-cuda-runtime-cu11==11.7.99
      nvidia-cudnn-cu11==8.5.0.96
  - name: torch
    versions: '>=2.0.0,<=2.0.1'
    variant: cu117
    source: s1
    requires: >-
      nvidia-cublas-cu11==11.10.3.66 nvidia-cuda-cupti-cu11==11.7.101 nvidia-cuda-nvrtc-cu11==11.7.99
      nvidia-cuda-runtime-cu11==11.7.99 nvidia-cudnn-cu11==8.5.0.96 nvidia-cufft-cu11==10.9.0.58
      nvidia-curand-cu11==10.2.10.91 nvidia-cusolver-cu11==11.4.0.1 nvidia-cusparse-cu11==11.7.4.91
      nvidia-nccl-cu11==2.14.3 nvidia-nvtx-cu11==11.7.91
  - name: torch
    versions: '>=2.1.0,<=2.1.2'
    variant: cu121
    source: s1
    requires: >-
      nvidia-cublas-cu12==12.1.3.1 nvidia-cuda-cupti-cu12==12.1.105 nvidia-cuda-nvrtc-cu12==12.1.105
      nvidia-cuda-runtime-cu12==12.1.105 nvidia-cudnn-cu12==8.9.2.26 nvidia-cufft-cu12==11.0.2.54
      nvidia-curand-cu12==10.3.2.106 nvidia-cusolver-cu12==11.4.5.107 nvidia-cusparse-cu12==12.1.0.106
      nvidia-nccl-cu12==2.18.1 nvidia-nvtx-cu12==12.1.105
  - name: torch
    versions: '>=2.2.0,<=2.2.2'
    variant: cu121
    source: s1
    requires: >-
      nvidia-cublas-cu12==12.1.3.1 nvidia-cuda-cupti-cu12==12.1.105 nvidia-cuda-nvrtc-cu12==12.1.105
      nvidia-cuda-runtime-cu12==12.1.105 nvidia-cudnn-cu12==8.9.2.26 nvidia-cufft-cu12==11.0.2.54
      nvidia-curand-cu12==10.3.2.106 nvidia-cusolver-cu12==11.4.5.107 nvidia-cusparse-cu12==12.1.0.106
      nvidia-nccl-cu12==2.19.3 nvidia-nvtx-cu12==12.1.105
  - name: torch
    versions: '>=2.3.0,<=2.3.1'
    variant: cu121
    source: s1
    requires: >-
      nvidia-cublas-cu12==12.1.3.1 nvidia-cuda-cupti-cu12==12.1.105 nvidia-cuda-nvrtc-cu12==12.1.105
      nvidia-cuda-runtime-cu12==12.1.105 nvidia-cudnn-cu12==8.9.2.26 nvidia-cufft-cu12==11.0.2.54
      nvidia-curand-cu12==10.3.2.106 nvidia-cusolver-cu12==11.4.5.107 nvidia-cusparse-cu12==12.1.0.106
      nvidia-nccl-cu12==2.20.5 nvidia-nvtx-cu12==12.1.105
  - name: torch
    versions: '>=2.4.0,<=2.4.1'
    variant: cu121
    source: s1
    requires: >-
      nvidia-cublas-cu12==12.1.3.1 nvidia-cuda-cupti-cu12==12.1.105 nvidia-cuda-nvrtc-cu12==12.1.105
      nvidia-cuda-runtime-cu12==12.1.105 nvidia-cudnn-cu12==9.1.0.70 nvidia-cufft-cu12==11.0.2.54
      nvidia-curand-cu12==10.3.2.106 nvidia-cusolver-cu12==11.4.5.107 nvidia-cusparse-cu12==12.1.0.106
      nvidia-nccl-cu12==2.20.5 nvidia-nvtx-cu12==12.1.105
  - name: torch
    versions: '>=2.5.0,<=2.5.1'
    variant: cu124
    source: s1
    requires: >-
      nvidia-cublas-cu12==12.4.5.8 nvidia-cuda-cupti-cu12==12.4.127 nvidia-cuda-nvrtc-cu12==12.4.127
      nvidia-cuda-runtime-cu12==12.4.127 nvidia-cudnn-cu12==9.1.0.70 nvidia-cufft-cu12==11.2.1.3
      nvidia-curand-cu12==10.3.5.147 nvidia-cusolver-cu12==11.6.1.9 nvidia-cusparse-cu12==12.3.1.170
      nvidia-nccl-cu12==2.21.5 nvidia-nvjitlink-cu12==12.4.127 nvidia-nvtx-cu12==12.4.127
  - name: torch
    versions: ==2.6.0
    variant: cu124
    source: s1
    requires: >-
      nvidia-cublas-cu12==12.4.5.8 nvidia-cuda-cupti-cu12==12.4.127 nvidia-cuda-nvrtc-cu12==12.4.127
      nvidia-cuda-runtime-cu12==12.4.127 nvidia-cudnn-cu12==9.1.0.70 nvidia-cufft-cu12==11.2.1.3
      nvidia-curand-cu12==10.3.5.147 nvidia-cusolver-cu12==11.6.1.9 nvidia-cusparse-cu12==12.3.1.170
      nvidia-cusparselt-cu12==0.6.2 nvidia-nccl-cu12==2.21.5 nvidia-nvjitlink-cu12==12.4.127
      nvidia-nvtx-cu12==12.4.127
  - name: torch
    versions: '>=2.7.0,<=2.7.1'
    variant: cu126
    source: s1
    requires: >-
      nvidia-cublas-cu12==12.6.4.1 nvidia-cuda-cupti-cu12==12.6.80 nvidia-cuda-nvrtc-cu12==12.6.77
      nvidia-cuda-runtime-cu12==12.6.77 nvidia-cudnn-cu12==9.5.1.17 nvidia-cufft-cu12==11.3.0.4
      nvidia-cufile-cu12==1.11.1.6 nvidia-curand-cu12==10.3.7.77 nvidia-cusolver-cu12==11.7.1.2
      nvidia-cusparse-cu12==12.5.4.2 nvidia-cusparselt-cu12==0.6.3 nvidia-nccl-cu12==2.26.2
      nvidia-nvjitlink-cu12==12.6.85 nvidia-nvtx-cu12==12.6.77
  - name: torch
    versions: ==2.8.0
    variant: cu128
    source: s1
    requires: >-
      nvidia-cublas-cu12==12.8.4.1 nvidia-cuda-cupti-cu12==12.8.90 nvidia-cuda-nvrtc-cu12==12.8.93
      nvidia-cuda-runtime-cu12==12.8.90 nvidia-cudnn-cu12==9.10.2.21 nvidia-cufft-cu12==11.3.3.83
      nvidia-cufile-cu12==1.13.1.3 nvidia-curand-cu12==10.3.9.90 nvidia-cusolver-cu12==11.7.3.90
      nvidia-cusparse-cu12==12.5.8.93 nvidia-cusparselt-cu12==0.7.1 nvidia-nccl-cu12==2.27.3
      nvidia-nvjitlink-cu12==12.8.93 nvidia-nvtx-cu12==12.8.90
  - name: torch
    versions: '>=2.9.0,<=2.9.1'
    variant: cu128
    source: s1
    requires: >-
      nvidia-cublas-cu12==12.8.4.1 nvidia-cuda-cupti-cu12==12.8.90 nvidia-cuda-nvrtc-cu12==12.8.93
      nvidia-cuda-runtime-cu12==12.8.90 nvidia-cudnn-cu12==9.10.2.21 nvidia-cufft-cu12==11.3.3.83
      nvidia-cufile-cu12==1.13.1.3 nvidia-curand-cu12==10.3.9.90 nvidia-cusolver-cu12==11.7.3.90
      nvidia-cusparse-cu12==12.5.8.93 nvidia-cusparselt-cu12==0.7.1 nvidia-nccl-cu12==2.27.5
      nvidia-nvjitlink-cu12==12.8.93 nvidia-nvshmem-cu12==3.3.20 nvidia-nvtx-cu12==12.8.90
  - name: torch
    versions: ==2.10.0
    variant: cu128
    source: s1
    requires: >-
      nvidia-cublas-cu12==12.8.4.1 nvidia-cuda-cupti-cu12==12.8.90 nvidia-cuda-nvrtc-cu12==12.8.93
      nvidia-cuda-runtime-cu12==12.8.90 nvidia-cudnn-cu12==9.10.2.21 nvidia-cufft-cu12==11.3.3.83
      nvidia-cufile-cu12==1.13.1.3 nvidia-curand-cu12==10.3.9.90 nvidia-cusolver-cu12==11.7.3.90
      nvidia-cusparse-cu12==12.5.8.93 nvidia-cusparselt-cu12==0.7.1 nvidia-nccl-cu12==2.27.5
      nvidia-nvjitlink-cu12==12.8.93 nvidia-nvshmem-cu12==3.4.5 nvidia-nvtx-cu12==12.8.90
  - name: torch
    versions: ==2.11.0
    variant: cu130
    source: s1
    requires: >-
      nvidia-cublas==13.1.0.3.* nvidia-cuda-cupti==13.0.85.* nvidia-cuda-nvrtc==13.0.88.*
      nvidia-cuda-runtime==13.0.96.* nvidia-cudnn-cu13==9.19.0.56 nvidia-cufft==12.0.0.61.*
      nvidia-cufile==1.15.1.6.* nvidia-curand==10.4.0.35.* nvidia-cusolver==12.0.4.66.* nvidia-cusparse==12.6.3.3.*
      nvidia-cusparselt-cu13==0.8.0 nvidia-nccl-cu13==2.28.9 nvidia-nvjitlink==13.0.88.* nvidia-nvshmem-cu13==3.4.5
      nvidia-nvtx==13.0.85.*
  - name: torch
    versions: '>=2.12.0,<=2.12.1'
    variant: cu130
    source: s1
    requires: >-
      nvidia-cublas<=13.1.1.3,>=13.1.0.3 nvidia-cuda-cupti==13.0.85.* nvidia-cuda-nvrtc==13.0.88.*
      nvidia-cuda-runtime==13.0.96.* nvidia-cudnn-cu13==9.20.0.48 nvidia-cufft==12.0.0.61.*
      nvidia-cufile==1.15.1.6.* nvidia-curand==10.4.0.35.* nvidia-cusolver==12.0.4.66.* nvidia-cusparse==12.6.3.3.*
      nvidia-cusparselt-cu13==0.8.1 nvidia-nccl-cu13==2.29.7 nvidia-nvjitlink==13.0.88.* nvidia-nvshmem-cu13==3.4.5
      nvidia-nvtx==13.0.85.*
  - name: torch
    versions: ==2.13.0
    variant: cu130
    source: s1
    requires: >-
      nvidia-cublas==13.1.1.3.* nvidia-cuda-cupti==13.0.85.* nvidia-cuda-nvrtc==13.0.88.*
      nvidia-cuda-runtime==13.0.96.* nvidia-cudnn-cu13==9.20.0.48 nvidia-cufft==12.0.0.61.*
      nvidia-cufile==1.15.1.6.* nvidia-curand==10.4.0.35.* nvidia-cusolver==12.0.4.66.* nvidia-cusparse==12.6.3.3.*
      nvidia-cusparselt-cu13==0.8.1 nvidia-nccl-cu13==2.29.7 nvidia-nvjitlink<14,>=13.0.88
      nvidia-nvshmem-cu13==3.4.5 nvidia-nvtx==13.0.85.*
  - name: torch
    versions: '>=2.14.0,<=2.14.1'
    variant: cu130
    source: s1
    requires: >-
      nvidia-cublas==13.1.1.3.* nvidia-cuda-cupti==13.0.85.* nvidia-cuda-nvrtc==13.0.88.*
      nvidia-cuda-runtime==13.0.96.* nvidia-cudnn-cu13==9.24.0.43 nvidia-cufft==12.0.0.61.*
      nvidia-cufile==1.15.1.6.* nvidia-curand==10.4.0.35.* nvidia-cusolver==12.0.4.66.* nvidia-cusparse==12.6.3.3.*
      nvidia-cusparselt-cu13==0.8.1 nvidia-nccl-cu13==2.30.7 nvidia-nvjitlink<14,>=13.0.88
      nvidia-nvshmem-cu13==3.4.5 nvidia-nvtx==13.0.85.*
  - name: torch
    versions: ==2.15.0
    variant: cu132
    source: s1
    requires: >-
      nvidia-cublas==13.4.1.3.* nvidia-cuda-cupti==13.2.86.* nvidia-cuda-nvrtc==13.2.86.*
      nvidia-cuda-runtime==13.2.86.* nvidia-cudnn-cu13==9.26.0.51 nvidia-cufft==12.2.0.57.*
      nvidia-cufile==1.17.1.22.* nvidia-cusolver==12.2.0.11.* nvidia-cusparse==12.7.10.12.*
      nvidia-cusparselt-cu13==0.8.1 nvidia-nccl-cu13==2.30.7 nvidia-nvjitlink<14,>=13.2.86
      nvidia-nvshmem-cu13==3.7.2 nvidia-nvtx==13.2.86.*
  - name: torch
    versions: ==2.16.0
    variant: cu132
    source: s1
    requires: >-
      nvidia-cublas==13.4.3.11 nvidia-cuda-cupti==13.2.86.* nvidia-cuda-nvrtc==13.2.86.*
      nvidia-cuda-runtime==13.2.86.* nvidia-cudnn-cu13==9.28.1.4 nvidia-cufft==12.2.0.57.*
      nvidia-cufile==1.17.1.22.* nvidia-cusolver==12.2.0.11 nvidia-cusparse==12.7.10.12.*
      nvidia-cusparselt-cu13==0.8.1.post1 nvidia-nccl-cu13==2.32.3 nvidia-nvjitlink<14,>=13.2.86
      nvidia-nvshmem-cu13==3.8.0 nvidia-nvtx==13.2.86.*
