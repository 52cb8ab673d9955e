"""Reads the seccomp filter that a live process has, and works out what it can allow."""
import ctypes
import os
import struct

import pytest

LIBC = ctypes.CDLL(None, use_errno=True)
LIBSECCOMP = ctypes.CDLL("libseccomp.so.2")
LIBSECCOMP.seccomp_init.restype = ctypes.c_void_p
LIBSECCOMP.seccomp_syscall_resolve_num_arch.restype = ctypes.c_char_p
SEIZE, INTERRUPT, DETACH, GET_FILTER, ANY_CHILD = 0x4206, 0x4207, 17, 0x420c, 0x40000000
X86_64, I386, ALLOW, ERRNO = 0xc000003e, 0x40000003, 0x7fff0000, 0x50000
NUMBER, ARCHITECTURE, REQUEST = 0, 4, 24  # offsets in struct seccomp_data


def ptrace(request, pid, data=None):
    return LIBC.ptrace(request, pid, None, data)


def first_filter(pid):
    code = ctypes.create_string_buffer(4096 * 8)
    if ptrace(SEIZE, pid) < 0:
        pytest.skip("this process may not trace another")
    ptrace(INTERRUPT, pid)
    os.waitpid(pid, ANY_CHILD)
    count = ptrace(GET_FILTER, pid, code)
    ptrace(DETACH, pid)
    if count < 0:
        pytest.skip("only root, under no filter of its own, can read a filter")
    return list(struct.iter_unpack("<HBBI", code.raw[:8 * count]))


def can_allow(code, known, at=0, value=None):
    """`known` has words of the call by their offsets. Where a jump depends on another, both ways are followed."""
    operation, if_true, if_false, operand = code[at]
    if operation == 0x06:
        return operand == ALLOW
    if operation == 0x20:
        return can_allow(code, known, at + 1, known.get(operand))
    if operation == 0x54:
        return can_allow(code, known, at + 1, None if value is None else value & operand)
    if operation == 0x05:
        return can_allow(code, known, at + 1 + operand, value)
    holds = {0x15: int.__eq__, 0x25: int.__gt__, 0x35: int.__ge__}[operation]
    ways = [if_true, if_false] if value is None else [if_true if holds(value, operand) else if_false]
    return any(can_allow(code, known, at + 1 + way, value) for way in ways)


def allowed_calls(code):
    assert not can_allow(code, {ARCHITECTURE: I386})
    return {LIBSECCOMP.seccomp_syscall_resolve_num_arch(0, number).decode() for number in range(1024)
            if can_allow(code, {ARCHITECTURE: X86_64, NUMBER: number})}


def allowed_requests(code):
    """Every value that the filter names is tried, with one that it does not."""
    return {request for request in {operand for *_, operand in code} | {0x12345678}
            if can_allow(code, {ARCHITECTURE: X86_64, NUMBER: 16, REQUEST: request})}


def forbid(call):
    """From now on, the system call fails with EPERM in this process and its children."""
    context = ctypes.c_void_p(LIBSECCOMP.seccomp_init(ALLOW))
    number = LIBSECCOMP.seccomp_syscall_resolve_name(call.encode())
    assert LIBSECCOMP.seccomp_rule_add(context, ERRNO | 1, number, 0) == 0
    assert LIBSECCOMP.seccomp_load(context) == 0
