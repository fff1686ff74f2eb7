"""Runs in an environment on the bed: uses the GPU as a user's first script would, and says how far it came."""

import os
import sys


def reached(stage):
    with open(os.environ["BED_LOG"], "a") as log:
        log.write("reached " + stage + "\n")


def tensorflow():
    import numpy
    import tensorflow as tf
    from tensorflow.python.client import device_lib

    assert "GPU" in [device.device_type for device in device_lib.list_local_devices()], "no GPU is registered"
    reached("GPU")
    release = tuple(map(int, tf.__version__.split(".")[:2]))
    # Not model.fit, which reads sizes that kernels compute. The optimizer is the part of it that uses XLA.
    batch, v1 = numpy.ones((4, 4), "float32"), tf.compat.v1
    if release < (2, 5):  # these make an eager variable only after a kernel has said that it is new
        with tf.Graph().as_default(), v1.Session() as session:
            step = v1.train.AdamOptimizer().minimize(tf.tanh(tf.matmul(batch, tf.Variable(batch))))
            session.run(v1.global_variables_initializer())
            session.run(step)
    else:
        weights, optimizer = tf.Variable(batch), tf.keras.optimizers.Adam()
        with tf.GradientTape() as tape:
            loss = tf.tanh(tf.matmul(batch, weights))
        slope = tape.gradient(loss, weights)

        def step():
            optimizer.apply_gradients([(slope, weights)])

        tf.function(step, autograph=False)()
        weights.numpy()
    reached("training")
    if release >= (2, 4):
        flag = "experimental_compile" if tf.__version__.startswith("2.4.") else "jit_compile"
        tf.function(lambda x: tf.sin(x) * x, **{flag: True})(tf.constant([1.0, 2.0])).numpy()
        reached("XLA")


def cudnn():
    """With BED_OLD_CUDNN, TensorFlow then says which cuDNN it was compiled with."""
    import tensorflow as tf

    with tf.Graph().as_default(), tf.compat.v1.Session() as session:
        image = tf.compat.v1.placeholder(tf.float32, [1, 3, 3, 1])
        filtered = tf.nn.conv2d(image, tf.ones([2, 2, 1, 1]), [1, 1, 1, 1], "VALID")
        session.run(filtered, {image: [[[[1]] * 3] * 3]})


def jax():
    exists = os.path.exists  # JAX looks for the driver's device file first
    os.path.exists = lambda path: path == "/dev/nvidiactl" or exists(path)
    import jax
    import numpy

    [device] = jax.devices("gpu")
    reached("GPU")
    step = jax.jit(jax.grad(lambda x: jax.numpy.sin(x).sum()))
    step(jax.device_put(numpy.ones(4, "float32"), device)).block_until_ready()
    reached("training")
    reached("XLA")


def torch():
    import torch

    assert torch.cuda.is_available() and torch.backends.cudnn.version()
    reached("GPU")
    x = torch.ones(4, device="cuda", requires_grad=True)
    x.sin().sum().backward()
    reached("training")


def mindspore():
    import mindspore.nn
    import numpy
    from mindspore import context

    context.set_context(mode=context.GRAPH_MODE, device_target="GPU")
    reached("GPU")
    layer = mindspore.nn.Dense(4, 4, has_bias=False)
    step = mindspore.nn.TrainOneStepCell(layer, mindspore.nn.Momentum(layer.trainable_params(), 1.0, 0.0))
    step.compile(mindspore.Tensor(numpy.ones((4, 4), "float32")))
    reached("graph")  # its kernels have a CUDA runtime of their own, which the bed cannot answer for


if __name__ == "__main__":
    del sys.path[0]
    globals()[sys.argv.pop()]()
    os._exit(0)  # the bed's GPU cannot be shut down
