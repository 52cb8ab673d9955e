"""A real Kubernetes control plane on loopback; a node in the rig; Helm; and Prometheus."""
import hashlib
import json
import os
import subprocess
import time
import urllib.parse
import urllib.request
from pathlib import Path

import pytest
import yaml

import oci
from appliance import BUILD, PATIENCE, ROOT
from servers import Server, free_ports

TOOLS = BUILD / "kubernetes/bin"
CHART = ROOT / "packaging/chart"
VALUES = ["--values", Path(__file__).with_name("chart-values.yaml")]
needs_tools = pytest.mark.skipif(not (TOOLS / "helm").exists(),
                                 reason="Kubernetes is not installed; see docs/testing.md")


def render(*arguments):
    """The chart's objects, by kind and name."""
    text = subprocess.run([TOOLS / "helm", "template", "detonator", CHART, *VALUES, *arguments], check=True,
                          capture_output=True, text=True).stdout
    return {(each["kind"], each["metadata"]["name"]): each for each in yaml.safe_load_all(text) if each}


class Daemon(Server):
    last_signal = 9


class Etcd(Daemon):
    def __init__(self):
        super().__init__()
        self.url, peers = (f"http://127.0.0.1:{port}" for port in free_ports(2))
        self.command = [TOOLS / "etcd", f"--listen-client-urls={self.url}", f"--advertise-client-urls={self.url}",
                        f"--listen-peer-urls={peers}"]

    def answers(self):
        return "ready to serve" in (self.folder / "log").read_text()


class ApiServer(Daemon):
    def __init__(self, etcd):
        super().__init__()
        [self.port] = [port] = free_ports(1)
        subprocess.run(["openssl", "genrsa", "-out", self.folder / "key"], check=True, capture_output=True)
        (self.folder / "tokens").write_text("secret,tests,tests,system:masters\n")
        self.configuration = self.folder / "configuration"
        self.configuration.write_text(json.dumps({
            "apiVersion": "v1", "kind": "Config", "current-context": "a",
            "clusters": [{"name": "a", "cluster": {"server": f"https://127.0.0.1:{port}",
                                                   "insecure-skip-tls-verify": True}}],
            "users": [{"name": "a", "user": {"token": "secret"}}],
            "contexts": [{"name": "a", "context": {"cluster": "a", "user": "a"}}]}))
        self.command = [TOOLS / "kube-apiserver", f"--etcd-servers={etcd.url}", "--bind-address=127.0.0.1",
                        f"--secure-port={port}", "--advertise-address=192.0.2.1", "--endpoint-reconciler-type=none",
                        "--cert-dir=.", "--token-auth-file=tokens", "--authorization-mode=RBAC",
                        "--service-account-issuer=https://cluster.test", "--service-account-key-file=key",
                        "--service-account-signing-key-file=key", "--service-cluster-ip-range=198.51.100.0/24",
                        "--kubelet-preferred-address-types=Hostname",
                        "--disable-admission-plugins=TaintNodesByCondition"]

    def call(self, program, *arguments, **more):
        return subprocess.run([TOOLS / program, *arguments],
                              env={"KUBECONFIG": self.configuration, "HOME": self.folder},
                              capture_output=True, text=True, timeout=PATIENCE, **more)

    def succeed(self, *words, **more):
        """A warning, such as Pod Security's, counts as a failure."""
        result = self.call(*words, **more)
        assert result.returncode == 0 and "Warning" not in result.stderr, result.stdout + result.stderr

    def get(self, *what):
        return json.loads(self.call("kubectl", "get", *what, "--output=json").stdout)

    def answers(self):
        return self.call("kubectl", "get", "--raw=/readyz").stdout == "ok"


class Component(Daemon):
    """A part of the control plane that is only a client of the API server."""
    def __init__(self, api, program, *options):
        super().__init__()
        self.command = [TOOLS / program, f"--kubeconfig={api.configuration}", "--secure-port=0",
                        "--leader-elect=false", *options]

    def answers(self):
        return True


def controllers(api):
    return Component(api, "kube-controller-manager", "--controllers=deployment,replicaset,disruption,serviceaccount")


def scheduler(api):
    return Component(api, "kube-scheduler")


class Node(Server):
    """Its pods find the given ports of this computer's loopback at OUTSIDE."""
    OUTSIDE = "192.0.2.10"

    def __init__(self, api, *ports):
        super().__init__()
        self.api, [own] = api, free_ports(1)
        (self.folder / "kubeconfig").write_text(api.configuration.read_text().replace("127.0.0.1", self.OUTSIDE))
        layer = oci.tar(oci.busybox_root())
        (self.folder / "pause.tar").write_bytes(oci.tar({
            "layer.tar": layer,
            "config.json": json.dumps({
                "architecture": "amd64", "os": "linux", "config": {"Entrypoint": ["/bin/sleep", "999999"]},
                "rootfs": {"type": "layers", "diff_ids": [f"sha256:{hashlib.sha256(layer).hexdigest()}"]}}).encode(),
            "manifest.json": json.dumps([
                {"Config": "config.json", "RepoTags": ["localhost/pause:1"], "Layers": ["layer.tar"]}]).encode()}))
        self.command = ["env", f"HOME={os.environ['HOME']}", ROOT / "tests/rig/rig", "--rw", self.folder, "--offer",
                        str(own), *(word for port in (api.port, *ports) for word in ("--reach", str(port))),
                        ROOT / "tests/rig/node/run", self.folder, str(own)]

    def answers(self):
        time.sleep(2)
        return any(node["status"]["allocatable"].get("devices.kubevirt.io/tun") == "4"
                   for node in self.api.get("nodes")["items"])

    def stop(self):
        (self.folder / "stop").touch()
        self.process.wait()
        for log in self.folder.glob("*log"):
            print(f"== {log.name}\n{log.read_text()[-4000:]}")


class Prometheus(Daemon):
    def __init__(self, service):
        super().__init__()
        [self.port] = free_ports(1)
        (self.folder / "prometheus.yml").write_text(json.dumps({
            "global": {"scrape_interval": "1s", "evaluation_interval": "1s"},
            "rule_files": [str(CHART / "files/alerts.yaml")],
            "scrape_configs": [{"job_name": "detonator", "authorization": {"credentials": service.token},
                                "static_configs": [{"targets": [f"127.0.0.1:{service.port}"]}]}]}))
        self.command = [TOOLS / "prometheus", "--config.file=prometheus.yml",
                        f"--web.listen-address=127.0.0.1:{self.port}"]

    def ask(self, query):
        url = f"http://127.0.0.1:{self.port}/api/v1/query?{urllib.parse.urlencode({'query': query})}"
        with urllib.request.build_opener(urllib.request.ProxyHandler({})).open(url) as reply:
            return json.load(reply)["data"]["result"]

    def answers(self):
        return "Server is ready" in (self.folder / "log").read_text()
