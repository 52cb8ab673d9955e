"""The chart's pods under a real kubelet and containerd, on our VMM in the rig. The control plane is outside it."""
import json
import time

import pytest

from appliance import BUILD, MARKER, wait_until
from cluster import CHART, ApiServer, Etcd, Node, controllers, needs_tools, scheduler
from servers import KEYS
from service import Service, script

pytestmark = [pytest.mark.any_engine, pytest.mark.long, needs_tools,
              pytest.mark.skipif(not all((BUILD / name).exists() for name in ("containerd", "detonator-container.tar")),
                                 reason="it needs containerd and the container; see docs/testing.md")]
TOKEN = "a" * 24


def test_the_pods_run_detonate_and_drain(appliance, site, postgres, store):
    def status_of(component):
        time.sleep(2)
        pods = api.get("pods", f"--selector=app.kubernetes.io/component={component}")["items"]
        statuses = [each for pod in pods for key in ("initContainerStatuses", "containerStatuses")
                    for each in pod["status"].get(key, [])]
        assert not any(each["restartCount"] for each in statuses), api.call(
            "kubectl", "logs", pods[0]["metadata"]["name"], "--all-containers", "--ignore-errors")
        return statuses[-1] if statuses else {"ready": False}

    image = appliance.call("image", "publish", "server", **site).stdout.strip()
    inside = {name: value.replace("127.0.0.1", Node.OUTSIDE) for name, value in site.items()}
    small = {"requests": {"cpu": "100m", "memory": "256Mi"}}
    values = appliance.file("values.json", json.dumps({
        "image": {"repository": "localhost/detonator", "pullPolicy": "Never"}, "autoscaling": False,
        "store": site["DETONATOR_STORE"], "s3Endpoint": inside["DETONATOR_S3_ENDPOINT"],
        "secrets": {"queue": inside["DETONATOR_QUEUE"], "first-token": TOKEN,
                    **{name.lower().replace("_", "-"): value for name, value in KEYS.items()}},
        "settings": {"timeout": 900, "env": f"{MARKER}=1", "lease": 600},
        "front": {"replicas": 1, "resources": small},
        "pools": {"server": {"images": [image], "slots": 1, "resources": small}},
        "networkPolicy": {"enabled": False}}))

    with (Etcd() as etcd, ApiServer(etcd) as api, controllers(api), scheduler(api),
          Node(api, postgres.port, int(store.endpoint.rpartition(":")[2])), Service(appliance) as outside):
        api.succeed("helm", "install", "detonator", CHART, "--values", values)
        wait_until(lambda: status_of("front")["ready"])
        wait_until(lambda: status_of("worker")["ready"])
        outside.commands.environment |= site
        outside.start(workers=0).token = TOKEN

        api.succeed("kubectl", "exec", "--stdin", "deployment/detonator-front", "--", "sh", "-c",
                    f"cat >/tmp/a.sh && DETONATOR_TOKEN={TOKEN} detonator submit /tmp/a.sh",
                    input=script("curl -s https://a.test/ip; echo 'vandal:x:0:0::/:/bin/sh' >>/etc/passwd").decode())
        task = outside.wait(1)
        assert task["status"] == "reported", task
        report = outside.get("/tasks/1/report")
        assert (report["run"]["engine"], report["run"]["stdout"].strip()) == ("kvm", "203.0.113.74")
        assert f"server@{report['run']['image']['digest']}" == image and task["verdict"] in ("suspicious", "malicious")

        slow = outside.submit(script("sleep 40; echo done"), real_time="yes")
        wait_until(lambda: outside.get(f"/tasks/{slow}")["stage"] == "running in the guest")
        assert status_of("worker")["ready"]
        api.succeed("kubectl", "scale", "deployment/detonator-server", "--replicas=0")
        assert outside.wait(slow)["attempts"] == 1 and outside.get(f"/tasks/{slow}/report")["run"]["stdout"] == "done\n"
        wait_until(lambda: not api.get("pods", "--selector=app.kubernetes.io/component=worker")["items"])

        postgres.stop()
        try:
            wait_until(lambda: not status_of("front")["ready"])
        finally:
            postgres.start()
        wait_until(lambda: status_of("front")["ready"])
