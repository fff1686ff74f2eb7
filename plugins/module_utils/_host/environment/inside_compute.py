"""What each framework computes in a verification. It runs in the interpreter under test, which may be Python 2.7.

Each function runs one training step on each device: a matrix product and a convolution, a backward pass from the sum of
both, and one step of gradient descent at rate 1. It returns [device, product, convolution, new b, new kernel] for each.
"""

import importlib

MYPY = False
if MYPY:
    from typing import Any, Dict, List  # noqa: F401

_KEYS = ("a", "b", "image", "kernel")


def torch_results(torch, given, gpu, xla):
    # type: (Any, Dict[str, Any], bool, bool) -> List[Any]
    devices, results = ["cpu"], []
    if gpu:
        torch.cuda.init()
        # PyTorch 1.13 counts no GPU that CUDA_VISIBLE_DEVICES names by its UUID, although it can use one.
        devices = ["cuda:%d" % index for index in range(torch.cuda.device_count() or int(torch.cuda.is_available()))]
    for device in devices:
        a, b, image, kernel = (torch.tensor(given[key], device=device, requires_grad=True) for key in _KEYS)
        product, filtered = a.matmul(b), torch.nn.functional.conv2d(image[None, None], kernel[None, None])[0, 0]
        (product.sum() + filtered.sum()).backward()
        computed = (product, filtered, b - b.grad, kernel - kernel.grad)
        results.append([device] + [each.detach().cpu().tolist() for each in computed])
    return results


def tensorflow_results(tf, given, gpu, xla):
    # type: (Any, Dict[str, Any], bool, bool) -> List[Any]
    # A graph and a session are what every release has, and they refuse to fall back to the CPU.
    v1 = getattr(getattr(tf, "compat", None), "v1", tf)
    config = v1.ConfigProto(allow_soft_placement=False)
    config.gpu_options.allow_growth = True
    v1.Session(graph=tf.Graph(), config=config).close()  # old releases set up their allocator on first use
    local = importlib.import_module("tensorflow.python.client.device_lib").list_local_devices()

    def step(a, b, image, kernel):
        # type: (Any, Any, Any, Any) -> List[Any]
        product = tf.matmul(a, b)
        filtered = tf.nn.conv2d(image[None, :, :, None], kernel[:, :, None, None], [1, 1, 1, 1], "VALID")[0, :, :, 0]
        slopes = tf.gradients(tf.reduce_sum(product) + tf.reduce_sum(filtered), [b, kernel])
        return [product, filtered, b - slopes[0], kernel - slopes[1]]

    def compiled_step(a, b, image, kernel):
        # type: (Any, Any, Any, Any) -> List[Any]
        return step(tf.round(8 * tf.asin(tf.sin(a / 8))), b, image, kernel)  # this is `a`, by way of libdevice

    results = []
    for device in [each.name for each in local if each.device_type == ("GPU" if gpu else "CPU")]:
        for way in [step] + ([tf.function(compiled_step, jit_compile=True, autograph=False)] if xla else []):
            graph = tf.Graph()
            with graph.as_default(), tf.device(device):
                # Fed rather than constant, or the optimiser would work the answer out on the CPU.
                inputs = [v1.placeholder(tf.float32, [len(given[key]), len(given[key][0])]) for key in _KEYS]
                with v1.Session(graph=graph, config=config) as session:
                    feed = list(zip(inputs, [given[key] for key in _KEYS]))
                    computed = session.run(way(*inputs), dict(feed))
            results.append([device] + [each.tolist() for each in computed])
    return results


def jax_results(jax, given, gpu, xla):
    # type: (Any, Dict[str, Any], bool, bool) -> List[Any]
    numpy, jnp = importlib.import_module("numpy"), importlib.import_module("jax.numpy")

    def forward(b, kernel, a, image):
        # type: (Any, Any, Any, Any) -> Any
        product = jax.lax.dot(jnp.round(8 * jnp.arcsin(jnp.sin(a / 8))), b)  # this is `a`, by way of libdevice
        filtered = jax.lax.conv(image[None, None], kernel[None, None], (1, 1), "VALID")[0, 0]
        return product.sum() + filtered.sum(), (product, filtered)

    results = []
    for device in jax.devices("gpu" if gpu else "cpu"):
        a, b, image, kernel = (jax.device_put(numpy.array(given[key], "float32"), device) for key in _KEYS)
        slopes, outputs = jax.jit(jax.grad(forward, argnums=(0, 1), has_aux=True))(b, kernel, a, image)
        computed = list(outputs) + [b - slopes[0], kernel - slopes[1]]
        results.append([str(device)] + [each.tolist() for each in computed])
    return results


def mindspore_results(mindspore, given, gpu, xla):
    # type: (Any, Dict[str, Any], bool, bool) -> Any
    numpy = importlib.import_module("numpy")
    context, nn = importlib.import_module("mindspore.context"), importlib.import_module("mindspore.nn")
    device = "GPU" if gpu else "CPU"
    context.set_context(mode=context.GRAPH_MODE, device_target=device)
    a, b, image, kernel = (numpy.array(given[key], "float32") for key in _KEYS)
    tensor = mindspore.Tensor
    dense = nn.Dense(b.shape[0], b.shape[1], weight_init=tensor(b.T.copy()), has_bias=False)
    convolution = nn.Conv2d(1, 1, kernel.shape[0], pad_mode="valid", weight_init=tensor(kernel[None, None].copy()))

    def step(layer, batch):
        # type: (Any, Any) -> Any
        output = layer(tensor(batch)).asnumpy().copy()
        nn.TrainOneStepCell(layer, nn.Momentum(layer.trainable_params(), 1.0, 0.0))(tensor(batch))
        return output, layer.weight.data.asnumpy()

    try:
        (product, b), (filtered, kernel) = step(dense, a), step(convolution, image[None, None].copy())
    except RuntimeError as error:
        # The CPU kernels of old releases cannot count the cores of some virtual machines. That says nothing of the GPU.
        if gpu or "x2APIC is not supported" not in str(error):
            raise
        return None
    return [[device, product.tolist(), filtered[0, 0].tolist(), b.T.tolist(), kernel[0, 0].tolist()]]


COMPUTE = {"torch": torch_results, "tensorflow": tensorflow_results, "jax": jax_results, "mindspore": mindspore_results}
