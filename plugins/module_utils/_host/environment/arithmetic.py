"""The numbers that a verification gives to a framework, and the right answers, in plain Python."""

from typing import List, Optional, Sequence

Matrix = List[List[float]]


def _pattern(size: int, step: int, largest: int) -> Matrix:
    """Return a matrix of small whole numbers, which TF32 and half precision hold exactly."""
    span = range(size)
    return [[float((y * step + x * x + step) % (2 * largest + 1) - largest) for x in span] for y in span]


# Winograd's convolution in TF32 is wrong by some hundredths of its largest result, so that result is kept small.
GIVEN = {"a": _pattern(32, 3, 5), "b": _pattern(32, 5, 5), "image": _pattern(16, 7, 2), "kernel": _pattern(3, 2, 1)}


def mistake(computed: Sequence[Matrix]) -> Optional[str]:
    """Return the first wrong result of the training step that inside_compute describes."""
    a, b, image, kernel = (GIVEN[key] for key in ("a", "b", "image", "kernel"))
    filtered = _convolution(image, kernel)
    ones = [[1.0] * len(filtered)] * len(filtered)
    right = (
        ("matrix product", _product(a, b)),
        ("convolution", filtered),
        ("gradient of a matrix product", _minus(b, [[sum(column)] * len(b) for column in zip(*a)])),
        ("gradient of a convolution", _minus(kernel, _convolution(image, ones))),
    )
    return next((what for at, (what, wanted) in enumerate(right) if not _same(computed[at], wanted)), None)


def _product(a: Matrix, b: Matrix) -> Matrix:
    return [[sum(x * y for x, y in zip(row, column)) for column in zip(*b)] for row in a]


def _convolution(image: Matrix, kernel: Matrix) -> Matrix:
    taps, span = range(len(kernel)), range(len(image) - len(kernel) + 1)
    return [[sum(image[y + i][x + j] * kernel[i][j] for i in taps for j in taps) for x in span] for y in span]


def _minus(a: Matrix, b: Matrix) -> Matrix:
    return [[x - y for x, y in zip(one, other)] for one, other in zip(a, b)]


def _same(got: Matrix, wanted: Matrix) -> bool:
    # cuDNN may convolve by FFT or Winograd, which round.
    shaped = [len(row) for row in got] == [len(row) for row in wanted]
    return shaped and all(abs(x - y) < 0.25 for one, other in zip(got, wanted) for x, y in zip(one, other))
