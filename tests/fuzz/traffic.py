"""Conversations in each protocol that is simulated and decoded, and captures of them."""
import base64
import gzip
import socket
import ssl
import struct
import zlib
from pathlib import Path

GUEST, SERVER = socket.inet_aton("10.24.0.17"), socket.inet_aton("192.0.2.1")
GUEST_MAC, GATEWAY_MAC = bytes.fromhex("fa163e4b7c21"), bytes.fromhex("fa163e09d25e")
SYN, RESET, ACK = 2, 4, 16
MAIL = (b'From: a@a.test\r\nSubject: s\r\nMIME-Version: 1.0\r\nContent-Type: multipart/mixed; boundary=b\r\n\r\n'
        b'--b\r\n\r\ntext\r\n--b\r\nContent-Disposition: attachment; filename="a.sh"\r\n'
        b'Content-Transfer-Encoding: base64\r\n\r\naWQK\r\n--b\r\nContent-Type: message/rfc822\r\n\r\n'
        b'Subject: inner\r\n\r\nx\r\n--b--\r\n')
QUIC = (Path(__file__).parent / "seeds/quic-initial").read_bytes()  # of curl's, for three.test


def client_hello():
    sent = ssl.MemoryBIO()
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    context.set_alpn_protocols(["http/1.1"])
    try:
        context.wrap_bio(ssl.MemoryBIO(), sent, server_hostname="a.test").do_handshake()
    except ssl.SSLWantReadError:
        pass
    return sent.read()


def dns(kind=1, answer=False):
    question = b"\1a\4test\0" + struct.pack(">HH", kind, 1)
    record = b"\xc0\x0c" + struct.pack(">HHIH", 1, 1, 60, 4) + SERVER
    return struct.pack(">6H", 7, 0x8180 if answer else 0x100, 1, answer, 0, 0) + question + record * answer


def counted(data):
    return struct.pack(">H", len(data)) + data


def frame(kind, flags, stream, payload):
    """Of HTTP/2."""
    return len(payload).to_bytes(3, "big") + struct.pack(">BBI", kind, flags, stream) + payload


def conversations():
    """Each is a list of (port, what the guest says, what it hears)."""
    packed = gzip.compress(b"#!/bin/sh\n", mtime=0)
    yield [(80, b"GET /a.sh?q=1 HTTP/1.1\r\nHost: a.test\r\nUser-Agent: u\r\nRange: bytes=1-\r\n\r\n",
            b"HTTP/1.1 200 OK\r\nContent-Encoding: gzip\r\nContent-Length: %d\r\n\r\n%s" % (len(packed), packed)),
           (80, b"POST /x HTTP/1.1\r\nHost: a\r\nExpect: 100-continue\r\nTransfer-Encoding: chunked\r\n\r\n"
                b"1\r\na\r\n0\r\n\r\n", b"HTTP/1.1 302 Found\r\nLocation: /y\r\n\r\n")]
    yield [(8080, b"CONNECT a.test:443 HTTP/1.1\r\n\r\n", b"HTTP/1.1 200 OK\r\n\r\n"), (8080, client_hello(), b"")]
    yield [(443, client_hello(), b"\x16\3\3\0\1\2"), (443, b"\x15\3\3\0\2\2\x30", b"")]
    yield [(53, counted(dns()), counted(dns(answer=True)))]
    yield [(25, b"", b"220 a\r\n"),
           (25, b"EHLO me\r\nAUTH LOGIN\r\nYQ==\r\nYg==\r\nAUTH PLAIN AGEAYg==\r\n", b"250 a\r\n"),
           (25, b"MAIL FROM:<a@a.test>\r\nRCPT TO:<b@a.test>\r\nDATA\r\n" + MAIL + b".\r\nQUIT\r\n", b"250 a\r\n")]
    yield [(587, b"EHLO me\r\nSTARTTLS\r\n", b"220 a\r\n"), (587, client_hello(), b"")]
    yield [(21, b"USER a\r\nPASS b\r\nCWD x\r\nPWD\r\nSIZE a.sh\r\nPASV\r\n", b"227 (192,0,2,1,195,80)\r\n"),
           (50000, b"", b"#!/bin/sh\n"), (21, b"RETR a.sh\r\nEPSV\r\n", b"226 a\r\n229 (|||50001|)\r\n"),
           (50001, b"data", b""), (21, b"STOR b\r\nLIST\r\nQUIT\r\n", b"226 a\r\n")]
    yield [(6667, b"PASS p\r\nNICK a\r\nUSER a 0 * :a\r\nJOIN #a,#b\r\nPING :x\r\nPRIVMSG #a :b\r\n", b":s 001 a\r\n")]
    yield [(23, b"", b"login: "), (23, b"\xff\xfd\1root\r\npw\r\nbusybox ECHO\r\nexit\r\n", b"# ")]
    yield [(22, b"SSH-2.0-x\r\n", b"SSH-2.0-y\r\n")]
    yield [(22, b"SSH-2.0-x\r\n" + struct.pack(">IBB16x", 244, 7, 20) + b"".join(
        struct.pack(">I", len(name)) + name for name in [b"curve25519-sha256", b"ssh-ed25519", *[b"aes128-ctr"] * 2,
                                                         *[b"hmac-sha2-256"] * 2, *[b"none"] * 2]).ljust(226, b"\0"),
            b"")]
    yield [(80, b"PRI * HTTP/2.0\r\n\r\nSM\r\n\r\n" + frame(4, 0, 0, b"") + frame(1, 0, 1, b"\x83\x86\x84")
            + frame(9, 4, 1, b"\x41\6a.test") + frame(0, 9, 1, b"\1body\0") + frame(6, 0, 0, bytes(8)),
            frame(4, 0, 0, b"") + frame(1, 0x24, 1, bytes(5) + b"\x88") + frame(0, 1, 1, b"ok") + frame(3, 0, 1,
                                                                                                        bytes(4)))]
    packed = zlib.compress(b"hello", wbits=-15)
    yield [(80, b"GET /live HTTP/1.1\r\nHost: a.test\r\nUpgrade: websocket\r\nConnection: Upgrade\r\n"
                b"Sec-WebSocket-Key: YQ==\r\n\r\n", b"HTTP/1.1 101 OK\r\nUpgrade: websocket\r\n\r\n\x82\x7e\0\1a"),
           (80, b"\1\x81abcdx\x89\0\x80\1y" + bytes([0xc1, len(packed)]) + packed + b"\x88\0", b"\x88\0")]
    answer = b"HTTP/1.1 200 OK\r\nContent-Length: %d\r\n\r\n%s"
    told = b'{"Status":0,"Answer":[{"name":"a.test.","type":1,"TTL":1,"data":"192.0.2.1"}]}'
    yield [(80, b"GET /dns-query?dns=%s HTTP/1.1\r\nHost: a\r\n\r\n" % base64.urlsafe_b64encode(dns()).rstrip(b"="),
            answer % (len(dns(answer=True)), dns(answer=True))),
           (80, b"GET /resolve?name=a.test&type=A HTTP/1.1\r\nHost: a\r\n\r\n", answer % (len(told), told)),
           (80, b"POST /bot1/sendMessage HTTP/1.1\r\nHost: api.telegram.org\r\n\r\n", b"")]
    yield [(6379, b"*2\r\n$4\r\nAUTH\r\n$1\r\na\r\nconfig get dir\r\ninfo\r\n", b"+OK\r\n")]
    yield [(3333, b'{"id":1,"method":"login","params":{"login":"a","pass":"b"}}\n'
                  b'{"id":2,"method":"mining.authorize","params":["a","b"]}\n', b"{}\n")]
    yield [(4444, b"", b"hi"), (4444, b"a", b"b"), (4444, b"a", b"")]


def packet(protocol, body, inbound=False):
    ends = SERVER + GUEST if inbound else GUEST + SERVER
    return ((GUEST_MAC + GATEWAY_MAC if inbound else GATEWAY_MAC + GUEST_MAC) + b"\x08\0"
            + struct.pack(">BBHHHBBH", 0x45, 0, 20 + len(body), 0, 0, 64, protocol, 0) + ends + body)


def segment(port, inbound, sequence, flags, data=b""):
    ports = (port, 40000) if inbound else (40000, port)
    return packet(6, struct.pack(">HHIIBBHI", *ports, sequence, 0, 0x50, flags, 1000, 0) + data, inbound)


def datagram(data, inbound=False, port=53):
    ports = (port, 40000) if inbound else (40000, port)
    return packet(17, struct.pack(">4H", *ports, 8 + len(data), 0) + data, inbound)


def capture(frames):
    return struct.pack("<IHHIIII", 0xa1b2c3d4, 2, 4, 0, 0, 2048, 1) + b"".join(
        struct.pack("<4I", 1, time, len(frame), len(frame)) + frame for time, frame in enumerate(frames))


def record(conversation):
    frames, sent = [datagram(dns()), datagram(dns(answer=True), True)], {}
    for port, *sides in conversation:
        if port not in sent:
            sent[port] = [1, 1]
            frames += [segment(port, False, 0, SYN), segment(port, True, 0, SYN | ACK)]
        for inbound, data in enumerate(sides):
            frames.append(segment(port, inbound, sent[port][inbound], ACK, data))
            sent[port][inbound] += len(data)
    return capture(frames)


def oddities():
    """Segments out of order, a refusal, a ping, an ICMP error, and IPv6."""
    return capture([segment(9, False, 0, SYN), segment(9, False, 3, ACK, b"cd"), segment(9, False, 1, ACK, b"ab"),
                    segment(10, False, 0, SYN), segment(10, True, 0, RESET | ACK), packet(1, b"\x08\0\0\0\0\1\0\1"),
                    datagram(b"x"), packet(1, b"\3\3\0\0\0\0\0\0" + datagram(b"x")[14:], True),
                    GATEWAY_MAC + GUEST_MAC + b"\x86\xdd" + struct.pack(">IHBB", 6 << 28, 9, 17, 64)
                    + socket.inet_pton(socket.AF_INET6, "2001:db8::1") * 2 + datagram(b"x")[34:]])
