"""Who may use the service, and that nobody can keep the others from it."""
import socket
import subprocess

import pytest

from appliance import PATIENCE, wait_until
from service import script

pytestmark = pytest.mark.any_engine


def test_tokens(service):
    service.start(workers=0)
    service.api("GET", "/tasks", headers={"Authorization": None}).refuses(401, "needs a token")
    service.request("GET", "/tasks/list", headers={"Authorization": "Bearer x"}).refuses(401, "wrong")
    reader = service.call("token", "create", "reader", "--read-only").stdout.strip()
    as_reader = {"Authorization": f"Bearer {reader}"}
    number = service.submit(script())
    assert service.api("GET", f"/tasks/{number}", headers=as_reader).status == 200
    service.api("POST", "/tasks", files=[("file", "a", b"a")], headers=as_reader).refuses(403, "read-only")
    service.request("GET", f"/tasks/delete/{number}", headers=as_reader).refuses(403, "read-only")

    cookie = service.api("POST", "/session", headers=as_reader).headers["Set-Cookie"]
    browser = {"Authorization": None, "Cookie": cookie.split(";")[0]}
    assert "HttpOnly; SameSite=Strict" in cookie and service.api("GET", "/tasks", headers=browser).status == 200
    service.api("GET", "/tasks", headers={**browser, "Origin": "http://127.0.0.1:1"}).refuses(403, "another site")
    service.request("GET", "/tasks/list", headers=browser).refuses(401, "needs a token")
    assert service.call("token", "revoke", "reader").returncode == 0
    assert [service.api("GET", "/tasks", headers=each).status for each in (as_reader, browser)] == [401, 401]
    assert "revoked" in service.call("token", "list").stdout

    first = service.token
    service.kill()
    assert service.start(workers=0).token == first and service.found("/tasks") == [number]
    stored = b"".join(path.read_bytes() for path in [*service.home.glob("queue.db*"), service.scratch / "log"])
    assert not any(secret.encode() in stored for secret in (first, reader, browser["Cookie"].split("=")[1]))


def test_no_auth_is_for_this_computer_s_own_pages(service):
    assert "a loopback address" in service.call("serve", "--no-auth", "--listen", "192.0.2.1:8090").stderr
    number = service.start("--no-auth", workers=0).submit(script())
    for headers in ({"Host": "evil.test"}, {"Host": "127.0.0.1.evil.test"}, {"Origin": "http://evil.test"},
                    {"Origin": "null"}, {"Sec-Fetch-Site": "cross-site"}):
        assert service.request("GET", f"/tasks/delete/{number}", headers=headers).status == 403
    for headers in {"Authorization": "Bearer anything"}, {"Host": "localhost:1", "Origin": "http://localhost:1"}:
        assert service.api("GET", f"/tasks/{number}", headers=headers).status == 200
    assert service.call("serve", "--listen", "127.0.0.1:0").stderr.startswith("detonator: another service is running")


def test_tls(service):
    certificate, key = service.scratch / "certificate.pem", service.scratch / "key.pem"
    subprocess.run(["openssl", "req", "-x509", "-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:P-256", "-nodes",
                    "-subj", "/CN=detonator.test", "-addext", "subjectAltName=IP:127.0.0.1", "-keyout", key,
                    "-out", certificate], check=True, capture_output=True)
    result = service.call("serve", DETONATOR_TLS_CERTIFICATE=str(certificate), DETONATOR_TLS_KEY=str(certificate))
    assert result.returncode == 2 and "the unencrypted key" in result.stderr
    assert service.start(workers=0, tls_certificate=certificate, tls_key=key).url.startswith("https://")
    assert service.call("tasks", "--ca-certificate", certificate).returncode == 0
    assert "certificate" in service.call("tasks").stderr


@pytest.mark.parametrize("line, words", [
    ("keep_dayz = 3", 'there is no setting "keep_dayz"'), ("keep-days = soon", 'keep-days is "soon"'),
    ("Keep Size = 1G", "there is no setting"), ("min-free = lots", 'min-free is "lots"'),
    ("listen = nowhere", 'listen is "nowhere"'), ("webhook = file:///x", 'webhook is "file:///x"'),
    ("webhook = http://soc.test/", "webhook needs a webhook-secret"), ("no-auth = perhaps", 'no-auth is "perhaps"'),
    ("watch = detonator.conf", "watch is"), ("tls-key = absent", "tls-key needs a tls-certificate")])
def test_a_bad_setting_is_named_with_its_line(service, line, words):
    (service.home / "detonator.conf").write_bytes(f"\ufeff# mine\r\nWORKERS = 1\r\n\r\n {line} \r\n".encode())
    result = service.call("serve")
    assert result.returncode == 2 and f"detonator.conf, line 4: {words}" in result.stderr


def test_slow_callers_starve_nobody_and_are_cut(service):
    service.start(workers=0)
    upload = socket.create_connection(("127.0.0.1", service.port), PATIENCE)
    upload.sendall(f"POST /api/v1/tasks HTTP/1.1\r\nHost: x\r\nAuthorization: Bearer {service.token}\r\n"
                   "Content-Type: application/octet-stream\r\nContent-Length: 200004\r\n\r\n".encode() + bytes(200000))
    wait_until(lambda: any(path.stat().st_size == 200000 for path in (service.home / "scratch").iterdir()))
    slow = []
    for _ in range(700):
        slow.append(socket.create_connection(("127.0.0.1", service.port), PATIENCE))
        slow[-1].sendall(b"GET /api/v1/health HTTP/1.1\r\nX: ")
    assert service.submit(script()) == 1
    upload.sendall(b"rest")
    assert upload.recv(100).startswith(b"HTTP/1.1 201")

    def is_cut():
        try:
            return not slow[-1].send(b"x")
        except ConnectionError:
            return True
    wait_until(is_cut)
    for connection in [upload, *slow]:
        connection.close()
