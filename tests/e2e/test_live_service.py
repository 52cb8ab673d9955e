"""Live guests through the API and in the browser."""
import base64
import io
import zipfile

import pytest

from appliance import BUILD, wait_until
from browser import Tab
from live import end_all
from service import OPENAPI, script

pytestmark = pytest.mark.any_engine
SAMPLE = script("curl -s http://gate.badhost.test/in >/dev/null; sleep 5")


@pytest.fixture(autouse=True)
def nothing_is_left(service):
    service.start()
    yield
    end_all(service.commands)


def start(service, content=SAMPLE, name="-a.sh", **fields):
    reply = service.api("POST", "/guests", files=[("file", name, content)], **fields)
    assert reply.status == 201, reply.body
    return f"/guests/{reply.json['id']}"


def read_only_token(service):
    return service.call("token", "create", "watcher", "--read-only").stdout.split()[-1]


def terminal_text(service, path):
    return base64.b64decode(service.get(f"{path}/terminal")["output"])


def test_every_route(service):
    path = start(service, **{"pause-at": "network"})

    def post(verb, body=None, at=None, **more):
        reply = service.api("POST", f"{at or path}/{verb}", body, **more)
        assert reply.status < 300, reply.body
        return reply

    assert post("checkpoint", {"name": "first"}).json["checkpoints"] == ["first"]
    other = "/guests/" + post("fork", {"net": "air-gapped"}).json["id"]
    post("resume")
    assert [post("wait", at=each).json["state"] for each in (path, other)] == ["settled"] * 2
    assert [len(service.get(f"{each}/report")["network"]["http"]) for each in (path, other)] == [1, 0]
    assert service.request("POST", f"/api/v1{path}/put?path=/root", files=[("file", "a", b"\xff\0")]).status == 200
    assert post("exec", {"args": ["sh", "-c", "cat - /root/a; exit 3"], "input": "in"}).json == {
        "exit_code": 3, "stdout": "in\\xff\\x00", "stderr": ""}
    assert zipfile.ZipFile(io.BytesIO(post("get", {"path": "/root/a"}).body)).read("file", b"infected") == b"\xff\0"
    post("terminal", {"input": "stty size\r", "rows": 30, "columns": 99})
    wait_until(lambda: b"30 99" in terminal_text(service, path))
    service.api("GET", f"{path}/screen").refuses(409, "No such file")
    service.api("POST", f"{path}/screen", {"event": "wave"}).refuses(400, "an event is")
    assert post("pause").json["state"] == "paused"
    post("restore", {"name": "first"})
    assert post("stop").json["stopped"] == "the analyst ended it"
    assert "sandbox" in service.api("GET", f"{path}/report.html").headers["Content-Security-Policy"]
    assert "run.json" in zipfile.ZipFile(io.BytesIO(service.api("GET", f"{path}/evidence.zip").body)).namelist()
    assert service.api("DELETE", path).status == 200 and service.get(other)["name"] == "-a.sh"
    assert len(service.get("/guests")["guests"]) == 1
    assert {(method.upper(), route) for route, item in OPENAPI["paths"].items() for method in item
            if route.startswith("/guests") and method != "parameters"} <= service.used


@pytest.mark.parametrize("fields, words", [
    ({"net": "full"}, "allow-full"), ({"responses": "/etc/passwd"}, "responses"), ({"url": "/etc/passwd"}, "the url"),
    ({"lifetime": "99999"}, "up to 3600"), ({"cpus": "65"}, "cpus")])
def test_a_submitter_gets_no_more_than_for_a_task(service, fields, words):
    service.api("POST", "/guests", fields).refuses(400, words)
    service.api("GET", "/guests/..").refuses(404, "no ")
    assert service.get("/guests") == {"guests": []}


def test_a_read_only_token_watches_and_cannot_type(service):
    path = start(service)
    service.api("POST", f"{path}/terminal", {"input": "echo se''en\r"})
    service.token = read_only_token(service)
    wait_until(lambda: b"seen" in terminal_text(service, path))
    for route, item in OPENAPI["paths"].items():
        for method in {"post", "delete"} & set(item) if route.startswith("/guests") else []:
            service.api(method.upper(), route.replace("/guests/{guest}", path)).refuses(403, "read-only")


def test_the_page_has_a_terminal_that_the_guest_cannot_misuse(service):
    if not (BUILD / "share/detonator/xterm/xterm.js").exists():
        pytest.skip("xterm.js was not fetched, which needs npm")
    tab = Tab(service.url, service.scratch / "profile")
    try:
        tab.sign_in(service.token)
        tab.go("/guests", "There is no live guest")
        tab.click("Start a guest")
        tab.see("Press a key for a shell")
        path = start(service, name="<img src=x onerror=alert(1)>.sh")
        tab.go("/guests", "empty.sh")
        tab.look("guests", "onerror")
        tab.go(path, "curl -s", "GET hxxp://gate[.]badhost[.]test/in")
        wait_until(lambda: tab.in_frame("!!document.querySelector('textarea')"))
        tab.evaluate("document.querySelector('iframe').focus()")
        tab.in_frame("document.querySelector('textarea').focus()")
        tab.call("Input.insertText",
                 text=r"printf '<script>x()</script>\033]0;owned\a\033[6n\033[c\033[32m%s\n' do''ne")
        tab.press("Enter")
        wait_until(lambda: "<script>x()</script>done" in tab.in_frame("document.body.innerText"))
        tab.set("name", "looked")
        tab.click("Save this moment")
        tab.look("guest", "Restore")
        assert "owned" not in tab.evaluate("document.title") and b"1;2c" not in terminal_text(service, path)
        tab.click("End")
        tab.look("guest-ended", "It has stopped: the analyst ended it")
    finally:
        tab.close()


@pytest.mark.long
def test_the_screen_takes_the_mouse_and_the_keyboard(service, windows_image):
    path = start(service, b"notepad\r\n", "a.bat", **{"net": "air-gapped"})
    tab = Tab(service.url, service.scratch / "profile")
    try:
        tab.sign_in(service.token)
        tab.go(path, "notepad")
        service.api("POST", f"{path}/wait")
        wait_until(lambda: tab.evaluate("document.querySelector('canvas').width") == 1024)
        before = service.api("GET", f"{path}/screen").body
        box = tab.evaluate("document.querySelector('canvas').getBoundingClientRect().toJSON()")
        for kind in "mousePressed", "mouseReleased":
            tab.call("Input.dispatchMouseEvent", type=kind, x=box["x"] + 200, y=box["y"] + 200, button="left")
        for code in "KeyH", "KeyI":
            for kind in "keyDown", "keyUp":
                tab.call("Input.dispatchKeyEvent", type=kind, code=code)
        tab.evaluate("window.before = document.querySelector('canvas').toDataURL()")
        wait_until(lambda: service.api("GET", f"{path}/screen").body != before
                   and tab.evaluate("window.before !== document.querySelector('canvas').toDataURL()"))
        tab.look("guest-screen")
        assert [act["act"] for act in service.get(f"{path}/report")["run"]["live"]["acts"]] == ["screen"]
    finally:
        tab.close()
