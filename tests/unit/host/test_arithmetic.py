"""The tolerance must let a sound GPU pass, whichever algorithm cuDNN picks."""

import struct

import pytest

from ansible_collections.gpulab.stack.plugins.module_utils._host.environment import arithmetic
from ansible_collections.gpulab.stack.plugins.module_utils._host.environment.arithmetic import (
    _convolution,
    _minus,
    _product,
)

# Winograd's F(4x4, 3x3), which evaluates polynomials at these points and at infinity.
POINTS = (0, 1, -1, 2, -2)
FOR_KERNEL = [[x**n / scale for n in range(3)] for x, scale in zip(POINTS, (4, -6, -6, 24, 24), strict=True)]
FOR_KERNEL += [[0, 0, 1]]
FOR_OUTPUT = [[x**n for x in POINTS] + [n == 3] for n in range(4)]
FOR_IMAGE = [
    [4, 0, -5, 0, 1, 0],
    [0, -4, -4, 1, 1, 0],
    [0, 4, -4, -1, 1, 0],
    [0, -2, -1, 2, 1, 0],
    [0, 2, -1, -2, 1, 0],
    [0, 4, 0, -5, 0, 1],
]


def turned(matrix):
    return [list(row) for row in zip(*matrix, strict=True)]


def transformed(by, matrix):
    return _product(_product(by, matrix), turned(by))


def winograd(image, kernel, half_step):
    """The convolution and its gradient, with factors cut to the ten bits of TF32."""

    def tf32(x):
        return struct.unpack("f", struct.pack("I", (struct.unpack("I", struct.pack("f", x))[0] + half_step) & ~0x1FFF))[
            0
        ]

    def times(one, other):
        return [[tf32(x) * tf32(y) for x, y in zip(*rows, strict=True)] for rows in zip(one, other, strict=True)]

    padded = [[*row, 0, 0] for row in image] + [[0] * 18] * 2
    output, shares = [[] for _ in range(16)], []
    for y in range(0, 16, 4):
        for x in range(0, 16, 4):
            tile = transformed(FOR_IMAGE, [row[x : x + 6] for row in padded[y : y + 6]])
            for at, row in enumerate(transformed(FOR_OUTPUT, times(transformed(FOR_KERNEL, kernel), tile))):
                output[y + at] += row
            ones = [[float(y + i < 14 and x + j < 14) for j in range(4)] for i in range(4)]
            shares.append(transformed(turned(FOR_KERNEL), times(transformed(turned(FOR_OUTPUT), ones), tile)))
    gradient = [[sum(share[i][j] for share in shares) for j in range(3)] for i in range(3)]
    return [row[:14] for row in output[:14]], gradient


def step(filtered, gradient):
    a, b, kernel = (arithmetic.GIVEN[key] for key in ("a", "b", "kernel"))
    slope = [[sum(column)] * len(b) for column in turned(a)]
    return [_product(a, b), filtered, _minus(b, slope), _minus(kernel, gradient)]


@pytest.mark.parametrize("half_step", [0x1000, 0], ids=["rounded", "truncated"])
def test_winograd_in_tf32_passes(half_step):
    computed = winograd(arithmetic.GIVEN["image"], arithmetic.GIVEN["kernel"], half_step)
    assert arithmetic.mistake(step(*computed)) is None


def test_a_convolution_that_does_nothing_fails():
    filtered = _convolution(arithmetic.GIVEN["image"], arithmetic.GIVEN["kernel"])
    assert arithmetic.mistake(step([[0] * 14] * 14, [[0] * 3] * 3)) == "convolution"
    assert arithmetic.mistake(step(filtered, [[0] * 3] * 3)) == "gradient of a convolution"
