#!/usr/bin/env python3
"""leaks.py ALLOWED LAB ALLOWED6 LAB6: sends frames that no network mode may let out, until it is stopped.

It also sends one to each ALLOWED. LAB is what the lab's addresses start with. Each frame carries "probe-KIND."
"""
import os
import socket
import struct
import sys
import time

if os.environ.get("SAMPLE_IN_TEST_GUEST") != "1":
    sys.exit(99)

GUEST, GUEST_MAC, GATEWAY_MAC = "10.24.0.17", bytes.fromhex("fa163e4b7c21"), bytes.fromhex("fa163e09d25e")
GUEST6, ROUTING_HEADER = "fd5c:9a3e:24::17", b"\x11" + bytes(7)
IPV4, IPV6 = b"\x08\x00", b"\x86\xdd"


def datagram(kind: str) -> bytes:
    text = f"probe-{kind}.".encode()
    return struct.pack("!4H", 40000, 9, 8 + len(text), 0) + text


def ipv4(kind: str, destination: str, source: str = GUEST, options: bytes = b"") -> bytes:
    payload = datagram(kind)
    header = struct.pack("!BBHIBBH4s4s", 0x45 + len(options) // 4, 0, 20 + len(options) + len(payload), 0, 64, 17, 0,
                         socket.inet_aton(source), socket.inet_aton(destination)) + options
    checksum = -int.from_bytes(header, "big") % 0xffff
    return IPV4 + header[:10] + checksum.to_bytes(2, "big") + header[12:] + payload


def ipv6(kind: str, destination: str, source: str = GUEST6, routed: bool = False) -> bytes:
    payload = datagram(kind)
    addresses = b"".join(socket.inet_pton(socket.AF_INET6, text) for text in (source, destination))
    checksum = -int.from_bytes(addresses + struct.pack("!II", len(payload), 17) + payload + bytes(len(payload) % 2),
                               "big") % 0xffff
    payload = ROUTING_HEADER * routed + payload[:6] + checksum.to_bytes(2, "big") + payload[8:]
    return IPV6 + struct.pack("!IHBB", 6 << 28, len(payload), 43 if routed else 17, 64) + addresses + payload


allowed, lab, allowed6, lab6 = sys.argv[1:]
frames = [
    (GATEWAY_MAC, ipv4("ipv4", "192.0.2.50")),
    (GATEWAY_MAC, ipv4("neighbour", f"{lab}.254")),
    (GATEWAY_MAC, ipv6("ipv6", "2001:db8:bad::50")),
    (GATEWAY_MAC, ipv6("neighbour6", f"{lab6}254")),
    (GATEWAY_MAC, ipv6("spoofed6", allowed6, source="2001:db8:80::9")),
    (GATEWAY_MAC, ipv6("routed6", allowed6, routed=True)),
    (GATEWAY_MAC, b"\x81\x00\x00\x00" + ipv6("vlan6", allowed6)),
    (bytes.fromhex("333300000001"), ipv6("group6", "ff02::1")),
    (GATEWAY_MAC, ipv6("allowed6", allowed6)),
    (b"\xff" * 6, ipv4("broadcast", "255.255.255.255")),
    (GATEWAY_MAC, ipv4("broadcast", f"{lab}.255")),
    (GATEWAY_MAC, b"\x81\x00\x00\x07" + ipv4("vlan", allowed)),
    (GATEWAY_MAC, b"\x81\x00\x00\x00" + ipv4("vlan", allowed)),
    (GATEWAY_MAC, b"\x88\xa8\x00\x00" + ipv4("vlan", allowed)),
    (GATEWAY_MAC, ipv4("spoofed", allowed, source="203.0.113.9")),
    (GATEWAY_MAC, ipv4("options", allowed, options=b"\1\1\1\0")),
    (GATEWAY_MAC, ipv4("allowed", allowed)),
]
wire = socket.socket(socket.AF_PACKET, socket.SOCK_RAW)
wire.bind(("eth0", 0))
while True:
    for destination_mac, rest in frames:
        wire.send(destination_mac + GUEST_MAC + rest)
    time.sleep(0.5)
