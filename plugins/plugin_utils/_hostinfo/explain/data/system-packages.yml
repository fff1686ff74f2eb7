---
# Errors of apt, dpkg and dnf with NVIDIA's packages. ../README.md describes the fields.
format: 1
signatures:
  - match: ['trying to overwrite \S{1,200} which is also in package (?:lib)?nvidia', 'unmet dependencies:.{0,40}(?:nvidia|cuda)\S{0,40} : (?:depends|conflicts|breaks)', '未满足的依赖关系:.{0,40}(?:nvidia|cuda)', '(?:nvidia|cuda)\S{0,40} ?: (?:depends|conflicts|breaks|依赖): .{0,120}(?:not going to be installed|is to be installed|not installable|将不会被安装)', '正试图覆盖.{0,200}nvidia']
    causes: [unmet-packages]
    source: https://github.com/pop-os/shop/issues/121

causes:
  - id: unmet-packages
    code: package-conflict
    why: NVIDIA packages of different branches or repositories collide.
    fix: "Take the driver from one source (`gpulab_driver: auto`), and install cuda-toolkit-X-Y rather than `cuda`."
    installs_driver: true
