"""Decompressing one bzip2 file on all cores. Its blocks stand alone and have checksums, but begin at any bit."""

import bz2
import itertools
import os
from concurrent.futures import ThreadPoolExecutor
from typing import Iterator, List

_BLOCK, _END = 0x314159265359, 0x177245385090  # the marks of 48 bits before each block, and after the last
_WINDOW = 4 << 20
_THREADS = 8  # at most; a block may grow to 46 MB


def decompressed(path: str) -> Iterator[bytes]:
    """Yield the content, block by block. Raise OSError for a damaged file, and for a rare one that cannot be split."""
    with open(path, "rb") as stream, ThreadPoolExecutor(min(os.cpu_count() or 1, _THREADS)) as pool:
        file, size = stream.fileno(), os.path.getsize(path)
        starts = (_marks(file, _BLOCK, offset, _WINDOW) for offset in range(0, size, _WINDOW))
        ends = _marks(file, _END, max(0, size - 11), 2)
        cuts = itertools.chain(itertools.chain.from_iterable(starts), ends)
        start = next(cuts, None)
        if start != 32 or not ends:
            raise OSError(path + " is not a whole bzip2 file")
        ahead = []
        for end in cuts:
            ahead.append(pool.submit(_block, file, start, end))
            start = end
            if len(ahead) > 2 * _THREADS:
                yield ahead.pop(0).result()
        while ahead:
            yield ahead.pop(0).result()


def _marks(file: int, mark: int, offset: int, length: int) -> List[int]:
    """Return the bits at which this mark begins, within these bytes of the file."""
    data, bits = os.pread(file, length + 6, offset), []
    for shift in range(8):
        whole_bytes = (mark << (8 - shift)).to_bytes(7, "big")[1:6]
        found = data.find(whole_bytes, 1)
        while 0 < found <= length:
            if int.from_bytes(data[found - 1 : found + 6], "big") >> (8 - shift) & ((1 << 48) - 1) == mark:
                bits.append((offset + found - 1) * 8 + shift)
            found = data.find(whole_bytes, found + 1)
    return sorted(bits)


def _block(file: int, start: int, end: int) -> bytes:
    """Decompress one block, as a stream of its own whose checksum is the block's."""
    length = end - start
    if not 80 < length < 16 << 20:
        raise OSError("no block is of this length")
    data = os.pread(file, end // 8 + 1 - start // 8, start // 8)
    block = int.from_bytes(data, "big") >> (8 - end % 8) & ((1 << length) - 1)
    checksum, padding = block >> (length - 80) & 0xFFFFFFFF, -length % 8
    whole = (block << 80 | _END << 32 | checksum) << padding
    decompressor = bz2.BZ2Decompressor()
    content = decompressor.decompress(b"BZh9" + whole.to_bytes((length + 80 + padding) // 8, "big"))
    if not decompressor.eof or decompressor.unused_data:
        raise OSError("a block does not end where the next begins")
    return content
