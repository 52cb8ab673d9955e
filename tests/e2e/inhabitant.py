"""inhabitant.py NAME LOG [ADDRESS...]: lives in a namespace of world.py.

It logs each "probe-WORD" that any frame here carries. On each address, it answers HTTP on ports 80 and 25 with its
name, and on those of IPv4 resolves every name to that address.
Port 8090 is open on every address, as an API's may be.
"""
import http.server
import re
import socket
import sys
import threading
import time

IP_FREEBIND = 15
name, log, *addresses = sys.argv[1:]


class Page(http.server.BaseHTTPRequestHandler):
    def do_GET(self):
        self.send_response(200)
        self.end_headers()
        time.sleep(7 * (self.path == "/slow"))
        self.wfile.write(f"#!/bin/sh\necho from the {name}\n".encode())

    def log_message(self, *_):
        pass


class Server(http.server.ThreadingHTTPServer):
    def __init__(self, place, handler):
        self.address_family = socket.AF_INET6 if ":" in place[0] else socket.AF_INET
        super().__init__(place, handler)

    def server_bind(self):
        """The usual one looks its own name up, and fails on an address that has only just been given."""
        self.socket.setsockopt(socket.IPPROTO_IP, IP_FREEBIND, 1)
        self.socket.bind(self.server_address)


def resolve(port, address):
    while True:
        query, client = port.recvfrom(512)
        question = query[12:query.index(0, 12) + 5]
        wants_address = question.endswith(b"\0\1\0\1")
        record = b"\xc0\x0c\0\1\0\1\0\0\0\x3c\0\4" + socket.inet_aton(address)
        header = query[:2] + b"\x81\x80\0\1\0" + bytes([wants_address]) + bytes(4)
        port.sendto(header + question + record * wants_address, client)


for place in [("::", 8090)] + [(address, number) for address in addresses for number in (80, 25)]:
    threading.Thread(target=Server(place, Page).serve_forever, daemon=True).start()
for address in (each for each in addresses if ":" not in each):
    port = socket.socket(type=socket.SOCK_DGRAM)
    port.bind((address, 53))
    threading.Thread(target=resolve, args=(port, address), daemon=True).start()

EVERY_PROTOCOL = socket.htons(3)
frames = socket.socket(socket.AF_PACKET, socket.SOCK_RAW, EVERY_PROTOCOL)
with open(log, "ab", buffering=0) as heard:
    print("ready", flush=True)
    while True:
        for word in re.findall(rb"probe-(\w+)\.", frames.recv(65535)):
            heard.write(word + b"\n")
