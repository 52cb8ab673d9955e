"""Frames as an agent sends them; see introspection/wire.h."""
import struct

MAGIC, VERSION, MAX_PAYLOAD = 0xd37a, 10, 60000
HELLO, EVENT, STATUS, CONTENT = range(0x100, 0x104)
FORK, EXEC, EXIT, OPEN, FIND, WRITE = range(1, 7)
CONNECT, OUTPUT, DROPPED, ORIGINAL, MEMORY = 18, 38, 41, 42, 43
FLAG_SAMPLE = 2


def frame(kind, payload=b"", length=None):
    return struct.pack("<HHI", MAGIC, kind, len(payload) if length is None else length) + payload


def hello():
    return frame(HELLO, struct.pack("<I", VERSION))


def status(time=2000, last=False):
    return frame(STATUS, struct.pack("<3Q48x3I2ixB10x", time, 1000, 2**40, 0, 0, not last, 0, 0 if last else -1, last))


def event(sequence, kind, *parts, image=2, number=0, flags=0):
    lengths = [len(part) for part in parts] + [0] * (4 - len(parts))
    return frame(EVENT, struct.pack("<QQIIIIIiHH4H4x3Q", sequence, 1500, 1, image, 50, 1, 0, 0, kind, flags, *lengths,
                                    number, 0, 0) + b"".join(parts))


def start():
    """The events with which a sample begins. The next one is number 3."""
    return (event(1, FORK, b"init", image=1, flags=FLAG_SAMPLE)
            + event(2, EXEC, b"/tmp/sample", b"/tmp/sample", b"/tmp", b"sample\0", number=1) + status())
