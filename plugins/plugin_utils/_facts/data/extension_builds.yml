---
format: 1
about: The releases of the extensions. `gpulab facts update` writes those that are on PyPI.
sources:
  s1: {cite: 'facebookresearch/detectron2:INSTALL.md', checked: 2026-12-31}
  s2: {cite: 'the published files of https://pypi.org/project/vllm/', checked: 2026-12-31}
  s3: {cite: 'the published files of https://pypi.org/project/xformers/', checked: 2026-12-31}
  s4: {cite: 'the published files of https://pypi.org/project/bitsandbytes/', checked: 2026-12-31}
  s5: {cite: 'the published files of https://pypi.org/project/mmdet/', checked: 2026-12-31}
  s6: {cite: 'the published files of https://pypi.org/project/flash-attn/', checked: 2026-12-31}
  s7: {cite: 'the published files of https://pypi.org/project/tensorrt/', checked: 2026-12-31}
extension_builds:
  - {name: detectron2, version: 0.6, note: Its main branch still has this version., source: s1}
  - {name: vllm, version: 0.6.3, released: 2024-10-14, requires_python: '>=3.8', cuda: 12.4, sass: 7.0 7.5 8.0 8.6 8.9 9.0 9.0a, ptx: '', glibc: 2.14, requires: [numpy<2.0.0, torch==2.4.0, torchvision==0.19, transformers>=4.45.0, xformers==0.0.27.post2], built_for: ==2.4.*, source: s2}
  - {name: xformers, version: 0.0.23, os: windows, released: 2023-12-06, python: 3.8 3.9 3.10 3.11, requires_python: '>=3.7', cuda: 12.1, sass: 5.0 6.0 6.1 7.0 7.5 8.0 9.0, ptx: 5.0 8.0, requires: [torch==2.1.1], built_for: ==2.1.*, source: s3}
  - {name: xformers, version: 0.0.23, released: 2023-12-06, python: 3.8 3.9 3.10 3.11, requires_python: '>=3.7', cuda: 12.1, sass: 5.0 6.0 6.1 7.0 7.5 8.0 9.0, ptx: 5.0 8.0, glibc: 2.17, requires: [torch==2.1.1], built_for: ==2.1.*, source: s3}
  - {name: bitsandbytes, version: 0.42.0, released: 2024-01-08, cudas: 11.0 11.1 11.4 11.5 11.7 11.8 12.0 12.1 12.2 12.3, source: s4}
  - {name: mmdet, version: 3.3.0, released: 2024-01-05, asserts: ['mmcv>=2.0.0rc4,<2.2.0', 'mmengine>=0.7.1,<1.0.0'], source: s5}
  - {name: flash-attn, version: 2.8.3.post2, released: 2026-10-14, requires_python: '>=3.9', min_cuda: 11.7, sass: 8.0 9.0 10.0 12.0, source: s6}
  - {name: tensorrt, version: 10.0.1, released: 2024-04-24, python: 3.8 3.9 3.10 3.11 3.12, cuda: 12, source: s7}
