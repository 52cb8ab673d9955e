"""A real PostgreSQL and a real S3 server, on loopback, with their files in a temporary folder."""
import itertools
import json
import os
import shutil
import signal
import socket
import subprocess
import tempfile
from pathlib import Path
from xml.etree import ElementTree

from appliance import BUILD, wait_until

POSTGRES = next(Path("/usr/lib/postgresql").glob("*/bin"), None)
WEED = shutil.which("weed", path=f"{BUILD}/seaweedfs/bin:{os.environ['PATH']}")
KEYS = {"AWS_ACCESS_KEY_ID": "tests", "AWS_SECRET_ACCESS_KEY": "only/for+tests"}
MISSING = ("PostgreSQL is not installed" if not POSTGRES
           else "SeaweedFS is not installed; see docs/testing.md" if not WEED else None)
NUMBERS = itertools.count()


def free_ports(count):
    """Below the ephemeral ones, so that no connection takes one while its server restarts."""
    def is_free(port):
        with socket.socket() as probe:
            return probe.connect_ex(("127.0.0.1", port)) != 0
    candidates = (12000 + (os.getpid() * 97 + number) % 9000 for number in NUMBERS)
    return list(itertools.islice(filter(is_free, candidates), count))


class Server:
    def __init__(self):
        self.folder, self.process = Path(tempfile.mkdtemp()), None

    def __enter__(self):
        return self.start()

    def __exit__(self, *_):
        self.stop()
        shutil.rmtree(self.folder)

    def start(self):
        with open(self.folder / "log", "ab") as log:
            self.process = subprocess.Popen(self.command, stdout=log, stderr=log, cwd=self.folder,
                                            env={"PATH": os.environ["PATH"], "HOME": str(self.folder)})
        wait_until(lambda: self.process.poll() is not None or self.answers())
        assert self.process.poll() is None, (self.folder / "log").read_text()[-2000:]
        return self

    def stop(self):
        """As a crash would."""
        self.process.send_signal(self.last_signal)
        self.process.wait()


class Postgres(Server):
    last_signal = signal.SIGQUIT

    def __init__(self):
        super().__init__()
        [self.port], account = free_ports(1), []
        if os.geteuid() == 0:
            shutil.chown(self.folder, "nobody")
            account = ["setpriv", "--reuid=nobody", "--regid=nogroup", "--clear-groups"]
        subprocess.run([*account, POSTGRES / "initdb", "-NU", "tests", "-E", "UTF8", "--locale=C.UTF-8", "data"],
                       cwd=self.folder, check=True, capture_output=True)
        self.command = [*account, POSTGRES / "postgres", "-D", "data", "-h", "127.0.0.1", "-p", str(self.port),
                        "-k", ""]

    def url(self, database):
        return f"postgresql://tests@127.0.0.1:{self.port}/{database}"

    def ask(self, sql, url=None):
        return subprocess.run([POSTGRES / "psql", "-XAtc", sql, url or self.url("postgres")], capture_output=True,
                              text=True).stdout.strip()

    def answers(self):
        return self.ask("SELECT 1") == "1"

    def make_queue(self):
        name = f"queue_{next(NUMBERS)}"
        assert self.ask(f"CREATE DATABASE {name}") == "CREATE DATABASE"
        return self.url(name)


class Store(Server):
    last_signal = signal.SIGKILL

    def __init__(self):
        super().__init__()
        names = [f"{part}.port{kind}" for part in ("s3", "master", "volume", "filer") for kind in ("", ".grpc")]
        ports = dict(zip(names, free_ports(len(names))))
        identity = {"name": "tests", "credentials": [dict(zip(("accessKey", "secretKey"), KEYS.values()))],
                    "actions": ["Admin", "Read", "Write", "List"]}
        (self.folder / "keys.json").write_text(json.dumps({"identities": [identity]}))
        self.endpoint = f"http://127.0.0.1:{ports['s3.port']}"
        self.command = [WEED, "server", "-dir=.", "-ip=127.0.0.1", "-ip.bind=127.0.0.1", "-master.telemetry=false",
                        "-master.volumeSizeLimitMB=256", "-volume.max=40", "-master.electionTimeout=1s",
                        "-volume.minFreeSpace=0", "-s3", "-s3.config=keys.json", "-s3.port.iceberg=0",
                        *(f"-{name}={port}" for name, port in ports.items())]

    def call(self, method, path, body=b""):
        """By curl, so that the tests' view of the bucket is not the program's. Returns the status and the body."""
        output = subprocess.run(
            ["curl", "-s", "--noproxy", "*", "-m", "60", "-X", method, "--aws-sigv4", "aws:amz:us-east-1:s3", "-u",
             ":".join(KEYS.values()), "-H", "x-amz-content-sha256: UNSIGNED-PAYLOAD", "-w", "%{http_code}",
             "-H", "Content-Type: application/octet-stream", *["--data-binary", "@-"] * bool(body),
             f"{self.endpoint}/bucket{path}"], input=body, capture_output=True).stdout
        return int(output[-3:]), output[:-3]

    def answers(self):
        return self.call("PUT", "")[0] in (200, 409) and self.call("PUT", "/probe", b"1")[0] == 200

    def keys(self, store):
        prefix = store.removeprefix("s3://bucket/") + "/"
        listing = ElementTree.fromstring(self.call("GET", f"?list-type=2&prefix={prefix.replace('/', '%2F')}")[1])
        return [key.text.removeprefix(prefix) for key in listing.findall("{*}Contents/{*}Key")]


def make_site(postgres, store):
    """The variables that name a new queue and a new prefix."""
    return {"DETONATOR_QUEUE": postgres.make_queue(), "DETONATOR_STORE": f"s3://bucket/site-{next(NUMBERS)}/lab",
            "DETONATOR_S3_ENDPOINT": store.endpoint, **KEYS}
