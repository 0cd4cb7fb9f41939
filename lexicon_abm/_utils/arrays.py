"""Short names for the types of arrays, a read-only view, and a way to let one grow."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Bools = NDArray[np.bool_]
Int32s = NDArray[np.int32]
Int64s = NDArray[np.int64]
"""An array of whole numbers, such as a context. It is for annotations."""
Floats = NDArray[np.float64]
"""An array of floats, such as the weights of words. It is for annotations."""


def read_only(array: NDArray[Any]) -> NDArray[Any]:
    view = array.view()
    view.flags.writeable = False
    return view


def longer(array: NDArray[Any], more: int, fill: Any) -> NDArray[Any]:
    """The array with more rows, in amortised time proportional to their number.

    It takes over any spare memory behind the array, so nobody else may hold that.
    """
    room, length = array.base, len(array)
    has_room = (
        isinstance(room, np.ndarray)
        and room.shape[1:] == array.shape[1:]
        and len(room) >= length + more
        and room.ctypes.data == array.ctypes.data
    )
    if not has_room:
        room = np.zeros((2 * (length + more), *array.shape[1:]), array.dtype)
        room[:length] = array
    grown: NDArray[Any] = room[: length + more]  # type: ignore[index]
    grown[length:] = fill
    return grown
