#!/usr/bin/python3
"""Does random things to files and processes below /tmp/acts, and prints its own record of them as JSON."""
import hashlib
import json
import os
import random
import sys

if os.environ.get("SAMPLE_IN_TEST_GUEST") != "1":
    sys.exit(99)

dice = random.Random(int(sys.argv[1]))
NAMES = [b"a", b"b c", b"-d", b"e\nf", "\u044f".encode(), b"\xff\xfe", b"'\"", b"g" * 200]
done, failed, contents, commands = {}, {}, set(), []


def note(table, path, operation):
    table.setdefault(path.hex(), set()).add(operation)


def write(path, _):
    existed = os.path.exists(path)
    with open(path, "ab") as file:
        file.write(dice.randbytes(dice.randint(1, 5000)))
    note(done, path, "write")
    if not existed:
        note(done, path, "create")
    with open(path, "rb") as file:
        contents.add(hashlib.sha256(file.read()).hexdigest())
    note(done, path, "read")


def attempt(operation, call, *paths):
    try:
        call(*paths)
        table = done
    except FileNotFoundError:
        table = failed
    for path in paths:
        note(table, path, operation)


def change(operation, call):
    def act(path, _):
        if os.path.exists(path):
            attempt(operation, call, path)
    return act


def spawn(path, _):
    status = dice.randrange(100)
    argv = ["sh", "-c", f"exit {status}", path.hex()]
    os.waitpid(os.posix_spawn("/bin/sh", argv, {}), 0)
    commands.append([argv, status])


ACTS = [
    write, write, spawn,
    lambda path, _: attempt("read", lambda name: open(name, "rb").close(), path),
    lambda path, _: attempt("delete", os.unlink, path),
    lambda path, other: attempt("rename", os.rename, path, other),
    change("chmod", lambda path: os.chmod(path, 0o600)),
    change("chown", lambda path: os.chown(path, 1000, 1000)),
    change("times", lambda path: os.utime(path, (1, 1))),
    change("truncate", lambda path: os.truncate(path, 1)),
    change("xattr", lambda path: os.setxattr(path, "user.mark", b"1")),
]

os.mkdir("/tmp/acts")
paths = [b"/tmp/acts/%d" % number + name for number in range(4) for name in NAMES]
for _ in range(300):
    dice.choice(ACTS)(*dice.sample(paths, 2))
json.dump({"done": done, "failed": failed, "contents": contents, "commands": commands}, sys.stdout, default=sorted)
