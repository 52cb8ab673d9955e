"""Runs `detonator serve` and calls it. Every reply of the API is checked against openapi.yaml."""
import http.client
import http.server
import io
import json
import re
import subprocess
import threading
import uuid
import zipfile
from pathlib import Path

import jsonschema
import yaml

from appliance import DETONATOR, MARKER, PATIENCE, ROOT, Appliance, descendants, wait_until

OPENAPI = yaml.safe_load((ROOT / "detonator/service/openapi.yaml").read_text())
API = "/api/v1"


def check_against_openapi(method, path, reply):
    """Returns the operation, or None if the file has no such one."""
    for pattern, item in OPENAPI["paths"].items():
        expression = re.sub(r"{\w+}", r"\\d+", pattern.replace("{path}", ".+").replace("{format}", r"\w+")
                            .replace("{guest}", r"\w+"))
        if method.lower() in item and re.fullmatch(API + expression, path.split("?")[0]):
            responses = item[method.lower()]["responses"]
            assert reply.status >= 400 or str(reply.status) in responses
            content = responses.get(str(reply.status), OPENAPI["components"]["responses"]["Error"])["content"]
            if schema := content[reply.headers["Content-Type"].split(";")[0]].get("schema"):
                jsonschema.Draft202012Validator({**schema, "components": OPENAPI["components"]}).validate(reply.json)
            return method, pattern
    assert reply.status >= 400 or not path.startswith(API), f"openapi.yaml lacks {method} {path}"


def name_of(pid):
    try:
        return Path(f"/proc/{pid}/comm").read_text().strip()
    except OSError:
        return None


def multipart(files, fields):
    """`files` has (field, name, content) for each. A field may have a list of values."""
    boundary = uuid.uuid4().hex
    parts = [(f'name="{name}"', str(each).encode()) for name, value in fields.items()
             for each in (value if isinstance(value, list) else [value])]
    parts += [(f'name="{field}"; filename="{name}"', content) for field, name, content in files]
    body = b"".join(f"--{boundary}\r\nContent-Disposition: form-data; {head}\r\n\r\n".encode(errors="surrogateescape")
                    + content + b"\r\n" for head, content in parts)
    return body + f"--{boundary}--\r\n".encode(), f"multipart/form-data; boundary={boundary}"


def script(body=""):
    return f'#!/bin/sh\n[ "${MARKER}" = 1 ] || exit 99\n{body}\n'.encode()


def inert(label):
    """An archive with nothing to run in it, which gets a report and needs no guest."""
    with zipfile.ZipFile(packed := io.BytesIO(), "w") as archive:
        for name in "note.txt", "copy.txt":
            archive.writestr(zipfile.ZipInfo(name), f"only a note: {label}\n")
    return packed.getvalue()


class Reply:
    def __init__(self, response):
        self.status, self.headers, self.body = response.status, response.headers, response.read()

    @property
    def json(self):
        return json.loads(self.body.decode())

    def refuses(self, status, words):
        assert self.status == status and words in self.body.decode(), self.body


class Service:
    def __init__(self, appliance, home=None):
        self.home, self.scratch = home or appliance.scratch / "state", appliance.scratch
        self.home.mkdir(exist_ok=True)
        for name in "images", "snapshots", "authority":
            if (appliance.home / name).exists() and not (self.home / name).exists():
                (self.home / name).symlink_to(appliance.home / name)
        self.commands = Appliance(self.home, appliance.engine, self.scratch)
        self.inbox = self.scratch / "inbox"
        self.inbox.mkdir()
        self.process, self.token, self.port, self.used = None, None, 0, set()
        self.program = DETONATOR
        self.deaths = ()  # of its processes, which the test expects

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.kill()
        for line in self.log("error"):
            print(line)
        assert all(line["reason"] in ("Killed", *self.deaths) for line in self.log("process_died"))

    def launch(self, arguments, settings):
        """Settings are given as variables."""
        settings = {"watch_settle": 0.3, "min_free": "1M", "keep_warm": "no", **settings}
        variables = {f"DETONATOR_{name.upper()}": str(value) for name, value in settings.items()}
        starts = len(self.log("started"))
        with open(self.scratch / "log", "ab") as log, open(self.scratch / "output", "ab") as output:
            self.process = subprocess.Popen(
                [*self.commands.prefix, self.program, arguments[0], "--env", f"{MARKER}=1", "--timeout", "600",
                 *arguments[1:]],
                env={**self.commands.environment, **variables}, stdin=subprocess.DEVNULL, stdout=output, stderr=log)
        wait_until(lambda: len(self.log("started")) > starts or self.process.poll() is not None)
        assert self.process.poll() is None, (self.scratch / "log").read_text()

    def work(self, **settings):
        self.launch(["worker", "--workers", "1"], settings)
        return self

    def start(self, *arguments, workers=1, **settings):
        """A second start has the first one's port."""
        self.launch(["serve", "--listen", f"127.0.0.1:{self.port}", "--workers", str(workers), "--watch", self.inbox,
                     *arguments], settings)
        self.url = self.log("started")[-1]["url"]
        self.port = int(self.url.rsplit(":", 1)[1])
        self.token = "".join(re.findall(r"det_\w+", (self.scratch / "output").read_text())[-1:])
        return self

    def kill(self):
        if self.process:
            self.process.kill()
            self.process.wait()

    def log(self, event=None):
        path = self.scratch / "log"
        lines = [json.loads(line) for line in (path.read_bytes() if path.exists() else b"").split(b"\n")[:-1]
                 if not line.startswith(b"detonator: ")]
        return [line for line in lines if event in (None, line["event"])]

    def pids(self, name):
        children = Path(f"/proc/{self.process.pid}/task/{self.process.pid}/children").read_text().split()
        return [int(pid) for pid in children if Path(f"/proc/{pid}/comm").read_text().startswith(name)]

    def spares(self):
        """The pids of the jobs that have a guest waiting."""
        return [pid for pid in descendants(self.process.pid) if name_of(pid) == "det-spare"]

    def request(self, method, path, body=None, files=None, headers=None, **fields):
        headers = {"Authorization": f"Bearer {self.token}", **(headers or {})}
        if files or fields:
            body, headers["Content-Type"] = multipart(files or [], fields)
        elif isinstance(body, dict):
            body, headers["Content-Type"] = json.dumps(body), "application/json"
        connection = http.client.HTTPConnection("127.0.0.1", self.port, timeout=PATIENCE)
        try:
            connection.request(method, path, body, {name: value for name, value in headers.items() if value})
            reply = Reply(connection.getresponse())
        finally:
            connection.close()
        self.used.add(check_against_openapi(method, path, reply))
        return reply

    def api(self, method, path, *arguments, **more):
        return self.request(method, API + path, *arguments, **more)

    def get(self, path):
        reply = self.api("GET", path)
        assert reply.status == 200, reply.body
        return reply.json

    def submit(self, content, name="sample.sh", **fields):
        reply = self.api("POST", "/tasks", files=[("file", name, content)], **fields)
        assert reply.status == 201, reply.body
        return reply.json["id"]

    def found(self, path):
        return [task["id"] for task in self.get(path)["tasks"]]

    def wait(self, number, kind="tasks"):
        wait_until(lambda: self.get(f"/{kind}/{number}")["status"] not in ("pending", "running"))
        return self.get(f"/{kind}/{number}")

    def call(self, *arguments, **variables):
        return self.commands.call(*map(str, arguments), **{"DETONATOR_TOKEN": self.token or "", **variables})

    def drop(self, name, content):
        """Renames a file into the watched folder."""
        (self.scratch / "dropping").write_bytes(content)
        (self.inbox / name).parent.mkdir(exist_ok=True)
        (self.scratch / "dropping").rename(self.inbox / name)

    def results(self, count):
        def folders():
            return [path.parent for path in self.inbox.glob("outbox/*/result.json") if path.parent.name[0] != "."]
        wait_until(lambda: len(folders()) >= count)
        return {folder.name: json.loads((folder / "result.json").read_bytes().decode()) for folder in folders()}


class Receiver(http.server.ThreadingHTTPServer):
    """A webhook on loopback, which keeps (path, headers, body) of each call."""

    class Handler(http.server.BaseHTTPRequestHandler):
        def do_POST(self):
            status = self.server.status
            self.server.calls.append((self.path, self.headers, self.rfile.read(int(self.headers["Content-Length"]))))
            self.send_response(status)
            self.send_header("Location", "/elsewhere")
            self.end_headers()

        def log_message(self, *_):
            pass

    def __init__(self):
        super().__init__(("127.0.0.1", 0), self.Handler)
        self.calls, self.status = [], 204
        self.settings = {"webhook": f"http://127.0.0.1:{self.server_port}/hook", "webhook_secret": "shared"}
        threading.Thread(target=self.serve_forever, args=[0.05], daemon=True).start()

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()

    def notices(self, event):
        return [notice for _, _, body in self.calls if (notice := json.loads(body))["event"] == event]
