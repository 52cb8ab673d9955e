"""Calls functions of a shared object, each in a process of its own, and names those that return.

    call.py DESCRIPTOR LIBRARY FUNCTION...
"""
import ctypes
import os
import sys

from job import wait_for

PATIENCE = 5  # seconds, after which a function is left running
ARGUMENTS = 6  # each points to zeros, which will do for a text, a structure or an output

library = ctypes.CDLL(sys.argv[2], os.RTLD_LAZY)
for name in sys.argv[3:]:
    if not (pid := os.fork()):
        library[name](*(ctypes.create_string_buffer(1 << 16) for _ in range(ARGUMENTS)))
        ctypes.CDLL(None).fflush(None)
        os._exit(0)
    if (wait_for(pid, PATIENCE) or 0) < 128:
        os.write(int(sys.argv[1]), f"{name} ".encode())
