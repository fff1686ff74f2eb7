#!/bin/bash -l
set -eux -o pipefail
cd "$(mktemp -d)"
session='import tensorflow as tf; assert tf.Session().run(tf.constant(6) * 7) == 42'

if [ "$1" = login ] || [ "$1" = node ]; then
    prefix=/shared/gpulab
    test -z "$(sudo -n true 2>/dev/null && echo root)$(find $prefix -user root)"
    # Everyone can read all but the build's two lock files, whose reader could hold up every run.
    closed=$(find $prefix/envs/tensorflow/ $prefix/toolkits $prefix/builds ! -type l ! -perm -o=r | sort)
    test "$closed" = "$(printf '%s\n' $prefix/builds/*/.{mutex,starting})"
    source $prefix/envs/tensorflow/env.source
    test "$(command -v nvcc)" = $prefix/toolkits/cuda-7.5/bin/nvcc
    python -c "$session"
    python -m pip --version
    python -c 'import platform; assert platform.python_version() == "2.7.13"'
    ldd "$(command -v python)" | grep -F libpython2.7.so
    # Bazel compiled this against the prefix's CUDA 7.5 and cuDNN 5.0, for the GPUs of the nodes.
    test "$(python -c 'import tensorflow.compiled as c; print(c.cudnn() + " " + c.capabilities())')" = "5005 3.5,3.7"

    # It was built once, on the host that has a compiler, and left nothing but its log and its wheel.
    log=$(ls $prefix/builds/*/*.log)
    test "$(wc -l <<< "$log")" = 1
    grep 'Process .* on login' "$log"
    grep -w TF_CUDNN_VERSION=5 "$log"
    grep 'JAVA_HOME has Java 1.8' "$log"
    grep 'Build completed successfully' "$log"
    test -z "$(compgen -G '/var/tmp/gpulab-build-*')"
    exec true
fi

test "$(readlink -f "$CUDA_HOME")" = /usr/local/cuda-8.0
test "$(command -v nvcc)" = /usr/local/cuda/bin/nvcc
echo 'int main() { return 0; }' > plain.cu
nvcc plain.cu
/sbin/ldconfig -p | grep libcupti.so.8.0
grep 'CUDNN_MINOR *1' "$CUDA_HOME/include/cudnn.h"

env -i /opt/gpulab/envs/cpu/bin/python -c "$session"
if [ "$1" = image ]; then
    env -i /opt/gpulab/envs/gpu/bin/python -c "$session" 2>&1 | tee log
    grep 'successfully opened CUDA library libcudnn.so.5' log
    exec true  # exit would run ~/.bash_logout, which fails without a console
fi

# The old driver is purged, the new one runs without a reboot, and the desktop was stopped for it and is back.
test -z "$(dpkg-query -W | grep -- '-361\s')"
nvidia-smi | grep -F 'Driver Version: 384.'
# It is a package's: one from a runfile can lock the desktop's login.
dpkg-query -W | grep '^nvidia-384\s'
test ! -e /usr/bin/nvidia-uninstall
systemctl is-active display-manager
test "$(wc -l < /var/log/desktop)" = 2
