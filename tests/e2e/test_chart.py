"""The Helm chart against a real API server, etcd and controllers; the dashboard and the alerts against Prometheus."""
import json
import re
import subprocess

import pytest

from appliance import wait_until
from cluster import CHART, VALUES, ApiServer, Etcd, Prometheus, controllers, needs_tools, render
from service import inert

pytestmark = [pytest.mark.any_engine, pytest.mark.long, needs_tools]


@pytest.fixture
def cluster():
    with Etcd() as etcd, ApiServer(etcd) as api, controllers(api):
        yield api


def test_the_chart_installs_upgrades_and_guards_its_pods(cluster):
    def pods(component):
        return cluster.get("pods", f"--selector=app.kubernetes.io/component={component}")["items"]

    def evict(pod):
        name = pod["metadata"]["name"]
        return cluster.call("kubectl", "create", f"--raw=/api/v1/namespaces/default/pods/{name}/eviction",
                            "--filename=-",
                            input=json.dumps({"apiVersion": "policy/v1", "kind": "Eviction",
                                              "metadata": {"name": name}}))

    cluster.succeed("kubectl", "label", "namespace", "default",
                    *(f"pod-security.kubernetes.io/{mode}=restricted" for mode in ("enforce", "warn")))
    install = ["upgrade", "--install", "detonator", CHART, *VALUES, "--set=appArmorProfile=null"]
    cluster.succeed("helm", *install)
    wait_until(lambda: (len(pods("front")), len(pods("worker"))) == (2, 2))
    for pod in pods("worker"):
        [container] = pod["spec"]["containers"]
        assert container["resources"]["requests"]["devices.kubevirt.io/kvm"] == "1"
        assert {each["name"] for each in container["env"]} == {"DETONATOR_QUEUE", "AWS_ACCESS_KEY_ID",
                                                               "AWS_SECRET_ACCESS_KEY"}
    [policy] = cluster.get("networkpolicies")["items"]
    chosen = ",".join(f"{key}={value}" for key, value in policy["spec"]["podSelector"]["matchLabels"].items())
    assert cluster.get("pods", f"--selector={chosen}")["items"] == pods("worker") and "ingress" not in policy["spec"]
    assert [rule["ports"][0]["port"] for rule in policy["spec"]["egress"]] == [443, 5432, 53]
    assert len(cluster.get("horizontalpodautoscalers")["items"]) == 2

    ready = json.dumps({"status": {"phase": "Running", "conditions": [{"type": "Ready", "status": "True"}]}})
    for pod in pods("front"):
        cluster.succeed("kubectl", "patch", "pod", pod["metadata"]["name"], "--subresource=status", "--patch", ready)
    wait_until(lambda: cluster.get("poddisruptionbudget", "detonator-front")["status"]["disruptionsAllowed"] == 1)
    first, second = pods("front")
    assert evict(first).returncode == 0 and "disruption budget" in evict(second).stderr

    cluster.succeed("helm", *install, "--set=settings.timeout=30", "--set=front.tlsSecret=certificate")
    wait_until(lambda: len(cluster.get("replicasets")["items"]) == 6)
    cluster.succeed("helm", "uninstall", "detonator")


@pytest.mark.parametrize("change, words", [("store=", "must name the bucket"), ("secrets.queue=", "secrets.queue or"),
                                           ("networkPolicy.bucket.to=null", "allows every one")])
def test_a_missing_value_is_named(change, words):
    with pytest.raises(subprocess.CalledProcessError) as failure:
        render(f"--set={change}")
    assert words in failure.value.stderr


def test_the_charts_settings_probes_dashboard_and_alerts_fit_the_service(service, site, postgres):
    objects = render("--set=settings.engine=emulated", "--set=monitoring.tokenSecret=reader")
    (service.home / "detonator.conf").write_text(objects["ConfigMap", "detonator"]["data"]["detonator.conf"])
    service.commands.environment |= site
    service.start(lease=3).wait(service.submit(inert(1)))
    [front], [worker] = (objects["Deployment", f"detonator-{name}"]["spec"]["template"]["spec"]["containers"]
                         for name in ("front", "server"))

    def probe(kind):
        return (service.request("GET", front[kind]["httpGet"]["path"], headers={"Authorization": None}).status == 200,
                subprocess.run(worker[kind]["exec"]["command"], cwd=service.home).returncode == 0)
    wait_until(lambda: {probe(f"{kind}Probe") for kind in ("startup", "liveness", "readiness")} == {(True, True)})

    panels = json.loads(objects["ConfigMap", "detonator-dashboard"]["data"]["detonator.json"])["panels"]
    [group] = objects["PrometheusRule", "detonator"]["spec"]["groups"]
    scaled = [each["spec"]["metrics"][0]["external"]["metric"] for (kind, _), each in objects.items() if "Auto" in kind]
    with Prometheus(service) as prometheus:
        for query in [*(panel["targets"][0]["expr"] for panel in panels),
                      *(name for rule in group["rules"] for name in re.findall(r"detonator_\w+", rule["expr"])),
                      *(f'{each["name"]}{{image="{each["selector"]["matchLabels"]["image"]}"}}' for each in scaled)]:
            wait_until(lambda: prometheus.ask(query))
        wait_until(lambda: not prometheus.ask("ALERTS"))
        postgres.stop()
        try:
            wait_until(lambda: probe("readinessProbe") == (False, False))
            assert probe("livenessProbe") == (True, True)
            wait_until(lambda: prometheus.ask('ALERTS{alertname="DetonatorDown"}'))
        finally:
            postgres.start()
