"""Signing in through OpenID Connect, the three roles, and what analysts say of a task."""
import base64
import http.server
import json
import subprocess
import threading
import time
from urllib.parse import parse_qs, urlsplit

import pytest

from appliance import ROOT, wait_until
from browser import Tab
from service import inert

pytestmark = pytest.mark.any_engine
CLIENT = {"oidc_client_id": "detonator", "oidc_client_secret": "a secret: 100%", "oidc_read_only_group": "staff",
          "oidc_analyst_group": "SOC analysts", "oidc_administrator_group": "owners"}


@pytest.fixture
def provided(service):
    """The service, with npm's oidc-provider as its provider."""
    folder = ROOT / "tests/oidc"
    if not (folder / "node_modules").exists():
        subprocess.run(["npm", "ci", "--ignore-scripts", "--no-audit", "--no-fund"], cwd=folder, check=True)
    with subprocess.Popen(["node", folder / "provider.mjs"], stdin=subprocess.PIPE, stdout=subprocess.PIPE,
                          text=True) as provider:
        try:
            service.start(oidc_issuer=provider.stdout.readline().strip(), **CLIENT)
            provider.stdin.write(f"{service.url}/api/v1/oidc/callback")
            provider.stdin.close()
            wait_until(lambda: provider.stdout.readline() == "ready\n")
            yield service
        finally:
            provider.kill()


def sign_in(tab, login):
    tab.see("your organisation's account")
    tab.click("Sign in with")
    tab.see("Sign-in")
    tab.evaluate(f"(form => (form.login.value = {json.dumps(login)}, form.password.value = 'any', form.submit()))"
                 "(document.forms[0])")
    tab.see("Continue")
    tab.click("Continue")


def test_an_analyst_signs_in_comments_and_overrules(provided):
    provided.wait(provided.submit(inert("plum"), "notes.zip"))
    tab = Tab(f"{provided.url}/#/tasks/1", provided.scratch / "profile")
    try:
        tab.look("provider-door", "organisation")
        sign_in(tab, "outsider+sales")
        tab.look("provider-no-group", "none of the groups")
        assert '["sales"]' in provided.log("sign_in_failed")[0]["reason"]
        tab.call("Network.clearBrowserCookies")
        sign_in(tab, "analyst+staff+SOC analysts")
        tab.see("analyst@soc.test (analyst)", "notes.zip", "Overrule")
        assert "Delete" not in tab.text()
        tab.click("Comment")
        tab.set("text", "Seen in <b>two</b> mails.\nAsk the sender.")
        tab.click("Comment")
        tab.see("commented", "Seen in <b>two</b> mails.")
        tab.click("Overrule")
        tab.set("reason", "The note is a ransom demand.")
        tab.look("overrule")
        tab.click("Overrule")
        tab.look("overruled", "analyst@soc.test overruled the analysis with malicious 7")
        tab.go("/tasks/1/history", "commented", "overruled")
        tab.look("overruled-history")
    finally:
        tab.close()
    assert [(entry["event"], entry["by"]) for entry in provided.get("/tasks/1")["history"][-2:]] == [
        ("commented", "analyst@soc.test"), ("overruled", "analyst@soc.test")]


class Forger(http.server.ThreadingHTTPServer):
    """A provider whose ID tokens say whatever the test wants."""

    class Handler(http.server.BaseHTTPRequestHandler):
        def do_GET(self):
            url = self.server.url
            self.answer({"issuer": url, "authorization_endpoint": f"{url}/a?x=1", "token_endpoint": f"{url}/t"})

        def do_POST(self):
            self.rfile.read(int(self.headers["Content-Length"]))
            self.answer({"id_token": f"e30.{base64.urlsafe_b64encode(json.dumps(self.server.claims).encode()).decode()}"
                         .rstrip("=") + "."})

        def answer(self, value):
            self.send_response(200)
            self.end_headers()
            self.wfile.write(json.dumps(value).encode())

        def log_message(self, *_):
            pass

    def __init__(self):
        super().__init__(("127.0.0.1", 0), self.Handler)
        self.url, self.claims = f"http://127.0.0.1:{self.server_port}", {}
        threading.Thread(target=self.serve_forever, args=[0.05], daemon=True).start()

    def vouch(self, service, state=None, **claims):
        """Returns where the browser is led, and the headers with which it would go on."""
        begun = service.api("GET", "/oidc/login")
        asked = {name: value for name, [value] in parse_qs(urlsplit(begun.headers["Location"]).query).items()}
        self.claims = {"iss": self.url, "aud": ["detonator"], "sub": "7", "exp": time.time() + 60,
                       "nonce": asked["nonce"], "preferred_username": "admin???", "groups": "owners", **claims}
        back = service.api("GET", f"/oidc/callback?code=c&state={state or asked['state']}",
                           headers={"Cookie": begun.headers["Set-Cookie"].split(";")[0]})
        return (back.headers["Location"].removeprefix(service.url),
                {"Authorization": None, "Cookie": back.headers.get_all("Set-Cookie")[-1].split(";")[0]})


@pytest.fixture
def forger():
    with Forger() as server:
        yield server
        server.shutdown()


def test_only_a_token_for_this_sign_in_is_believed(service, forger):
    service.start(workers=0, oidc_issuer=forger.url + "/", **CLIENT)
    for change, problem, cause in [
            ({"state": "another"}, "expired", "no such sign-in"), ({"nonce": "old"}, "provider", "another sign-in"),
            ({"aud": "mail"}, "provider", "another client"), ({"azp": "mail"}, "provider", "another client"),
            ({"iss": "https://other.test"}, "provider", "another issuer"), ({"exp": 1}, "provider", "has expired"),
            ({"sub": None}, "provider", "names nobody"), ({"groups": ["Owners"]}, "group", "has no role")]:
        place, browser = forger.vouch(service, **change)
        assert place == f"/?problem={problem}" and cause in service.log("sign_in_failed")[-1]["reason"]
        assert service.api("GET", "/session", headers=browser).status == 401
    place, browser = forger.vouch(service, email="boss@soc.test", email_verified=False)
    assert (place, service.api("GET", "/session", headers=browser).json["name"]) == ("/", "admin??? (7)")
    assert service.api("DELETE", "/session", headers=browser).status == 200
    assert service.api("GET", "/session", headers=browser).status == 401


def test_what_each_role_may_do(service, forger):
    service.start(workers=0, oidc_issuer=forger.url, oidc_groups_claim="realm.roles", **CLIENT)
    rule = {"yara": 'rule A { strings: $a = "a" condition: $a }'}
    for groups, role, statuses in [(["staff"], "read-only", [200, 403, 403, 403, 403, 403]),
                                   (["staff", "SOC analysts"], "analyst", [200, 200, 201, 403, 403, 403]),
                                   (["owners", "staff"], "administrator", [200, 200, 201, 201, 200, 200])]:
        _, browser = forger.vouch(service, realm={"roles": groups})
        task = f"/tasks/{service.submit(inert(role), tag=role)}"
        assert service.api("GET", "/session", headers=browser).json["role"] == role
        assert [service.api(*call, headers=browser).status for call in [
            ("GET", task), ("POST", f"{task}/comments", {"text": "a"}), ("POST", "/hunts", rule),
            ("POST", "/hunts", {**rule, "apply": True}), ("DELETE", task),
            ("DELETE", f"/tasks?tag={role}")]] == statuses


@pytest.mark.parametrize("settings, words", [
    ({"oidc_issuer": "http://login.test"}, "an https URL"), ({"oidc_client_id": "a"}, "needs an oidc-issuer"),
    ({"oidc_issuer": "https://login.test", "oidc_client_id": "a"}, "nobody could sign in"),
    ({"oidc_issuer": "https://login.test", "no_auth": "yes"}, "with no-auth"), ({"public_url": "here"}, "the address")])
def test_a_bad_setting_of_the_provider_is_named(service, settings, words):
    result = service.call("serve", **{f"DETONATOR_{name.upper()}": value for name, value in settings.items()})
    assert result.returncode == 2 and words in result.stderr


@pytest.mark.parametrize("shared", [False, True], ids=["sqlite", "postgresql"])
def test_a_ruling_is_followed_everywhere_and_outlasts_a_hunt(request, service, receiver, shared):
    service.commands.environment |= request.getfixturevalue("site") if shared else {}
    number = service.start(**receiver.settings).submit(inert("quince"), "notes.zip")
    task = f"/tasks/{number}"
    assert service.wait(number)["ruling"] is None
    service.api("POST", f"{task}/overrule", {"verdict": "clean", "reason": " "}).refuses(400, "needs a reason")
    service.api("POST", f"{task}/overrule", {"verdict": "bad", "reason": "a"}).refuses(400, "or malicious")
    service.api("POST", f"{task}/comments", {"text": "a" * 5000}).refuses(400, "4096 bytes")
    service.api("POST", "/tasks/99/comments", {"text": "a"}).refuses(404, "no task 99")
    service.api("DELETE", f"{task}/overrule").refuses(409, "already")

    assert "commented by admin  from the help desk" in service.call("comment", number, "from the", "help desk").stdout
    assert "inconclusive, then suspicious: odd" in service.call("overrule", number, "Suspicious", "odd").stdout
    assert service.found("/tasks?verdict=suspicious") == [number] and service.get("/status")["verdicts"]["suspicious"]
    assert service.get(f"{task}/export/cape")["malscore"] == 4
    assert "admin overruled the verdict inconclusive with suspicious: odd" in service.call(
        "export", number, "--format", "stix").stdout
    assert service.get(f"{task}/report")["verdict"]["label"] == "inconclusive"

    rule = service.commands.file("a.yar", 'rule Quince { meta: score = 90 strings: $a = "quince" condition: $a }')
    assert "Reports changed: 1" in service.call("hunt", "--yara", rule, "--apply").stdout
    assert (service.get(task)["verdict"], service.get(task)["ruling"]["by"]) == ("suspicious", "admin")
    restored = service.api("DELETE", f"{task}/overrule?reason=the+rule+is+right").json
    assert (restored["verdict"], restored["ruling"]) == ("malicious", None)
    wait_until(lambda: len(receiver.notices("task.revised")) == 3)
    assert [(each["previous"]["verdict"], each["task"]["verdict"], bool(each["task"]["ruling"]))
            for each in receiver.notices("task.revised")] == [
        ("inconclusive", "suspicious", True), ("suspicious", "suspicious", True), ("suspicious", "malicious", False)]
    assert receiver.notices("task.commented")[0]["comment"] == {"text": "from the help desk", "by": "admin"}
