"""An appliance whose guest is the misbehaving kernel of tests/rogue."""
import hashlib
import json

import wire
from appliance import BUILD, Appliance, events_of, wait_until


def install(home):
    """Makes an image of it, whose key says that it has this build's agent."""
    agent = hashlib.sha256((BUILD / "libexec/detonator/agent").read_bytes()[:4096]).hexdigest()
    folder = home / "images/rogue"
    folder.mkdir(parents=True)
    files = {"kernel": (BUILD / "tests/rogue-kernel").read_bytes(), "root": b"\xff" * 65536, "modules": b"",
             "ready": b"true\n", "initramfs": bytes(512)}
    for name, content in files.items():
        (folder / name).write_bytes(content)
    (folder / "manifest.json").write_text(json.dumps({
        "format": 1, "key": agent, "digest": "0" * 64,
        "name": "rogue", "memory_mib": 128,
        "files": {name: {"size": len(content), "sha256": hashlib.sha256(content).hexdigest()}
                  for name, content in files.items()}}))


class Rogue(Appliance):
    def __init__(self, home, engine, scratch):
        super().__init__(home, engine, scratch)
        self.environment["DETONATOR_IMAGE"] = "rogue"

    def begin(self, act, frames=b"", net="air-gapped"):
        """The guest reports a sample that writes /root/before, sends the frames, and then does the act."""
        sent = self.file(f"frames-{self.runs}", wire.start() + wire.event(3, wire.WRITE, b"/root/before")
                         + wire.status() + frames)
        return self.start(self.script("true"), "--stdin", sent, "--env", f"ACT={act}", "--net", net)

    def perform(self, act, frames=b""):
        run = self.finish(*self.begin(act, frames))
        assert "/root/before" in run.changes()
        return run

    def linger(self):
        """A run that goes on, with every role."""
        process, folder = self.begin("drip", net="simulated")
        wait_until(lambda: process.poll() is not None or "/root/before" in events_of(folder))
        assert process.poll() is None, process.communicate()
        return process, folder
