"""The callback by which a user's machine code tells Python the line at which it raised.

Code from the disk cache calls it too, so it is registered even if nothing is compiled.
"""

import ctypes

import llvmlite.binding as llvm

from lexicon_abm._jit.compiling import failure

NOTE_FAILURE = "lexicon_abm_note_failure"  # its symbol


def _note_failure(place: bytes) -> None:
    failure.place = place.decode()


_callback = ctypes.CFUNCTYPE(None, ctypes.c_char_p)(_note_failure)
llvm.add_symbol(NOTE_FAILURE, ctypes.cast(_callback, ctypes.c_void_p).value)
