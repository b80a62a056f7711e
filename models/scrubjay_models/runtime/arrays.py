"""Tables of 32-bit floats as JSON, for the pipe."""

import base64

import numpy as np
from numpy.typing import NDArray


def pack(table: NDArray[np.float32]) -> tuple[int, str]:
    return len(table), base64.b64encode(table.astype("<f4").tobytes()).decode()


def unpack(packed: tuple[int, str]) -> NDArray[np.float32]:
    rows, data = packed
    return np.frombuffer(bytearray(base64.b64decode(data)), "<f4").reshape(rows, -1)
