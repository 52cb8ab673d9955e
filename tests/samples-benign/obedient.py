#!/usr/bin/env python3
"""obedient.py [HOST]: a harmless imitation of an implant. It registers, polls until it has a task, and obeys it.

The task names a file to make. It then holds a conversation of its own kind on port 4444, and one on a WebSocket.
"""
import base64
import json
import os
import socket
import sys
import time
import urllib.request
from pathlib import Path

if os.environ.get("SAMPLE_IN_TEST_GUEST") != "1":
    sys.exit(99)

HOST = sys.argv[1] if sys.argv[1:] else "gate.test"


def call(path: str, body: bytes | None = None) -> dict[str, str]:
    with urllib.request.urlopen(f"http://{HOST}{path}", body) as reply:
        answer: dict[str, str] = json.load(reply)
    return answer


def talk_plainly() -> None:
    with socket.create_connection((HOST, 4444)) as line:
        print(line.recv(99))
        for word in b"\x01hello", b"\x02next", b"\x02next":
            line.sendall(word)
            print(line.recv(99))
        print("closed" if not line.recv(99) else "open")


def talk_on_websocket() -> None:
    with socket.create_connection((HOST, 80)) as line, line.makefile("rb") as incoming:
        line.sendall(b"GET /live HTTP/1.1\r\nHost: %s\r\nUpgrade: websocket\r\nConnection: Upgrade\r\n"
                     b"Sec-WebSocket-Version: 13\r\nSec-WebSocket-Key: %s\r\n\r\n"
                     % (HOST.encode(), base64.b64encode(os.urandom(16))))
        while incoming.readline().strip():
            pass
        for word in b"", b"ready", b"done":
            if word:
                mask = os.urandom(4)
                line.sendall(bytes([0x81, 0x80 | len(word)]) + mask + bytes(b ^ mask[i % 4] for i,
                                                                            b in enumerate(word)))
            print(incoming.read(incoming.read(2)[1]).decode())


name = call("/api", b"op=register&nonce=" + os.urandom(4).hex().encode())["id"]
while "make" not in (task := call(f"/poll/{name}?r={os.urandom(4).hex()}")):
    print("waiting")
    time.sleep(30)
Path(task["make"]).write_text("obeyed\n")
print(call("/api", b"op=result")["say"])
talk_plainly()
talk_on_websocket()
