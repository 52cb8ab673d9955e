"""PHP: runs a script from the command line, and then serves it and tries it as a web shell."""
import json
import os
import re
import signal
import socket
import time
from base64 import b64encode
from urllib.parse import quote, urlencode

from job import HERE, Job, wait_for

PHP = ["/usr/bin/php", "--define=short_open_tag=1", "--define=opcache.enable=0"]
ADDRESS = "127.0.0.1", 8080
PATIENCE = 20  # seconds, for the server to start or to answer
MOST_REQUESTS = 24
MOST_NAMES = 40
NAME = r"""\$_(?:GET|POST|REQUEST|COOKIE|SERVER)\s*\[\s*['"]?([\w-]+)['"]?\s*]"""
LITERAL = r"""['"]([\w.@-]{1,64})['"]"""
Values = dict[str, str]


def send(job: Job, values: Values, body: str, is_survey: bool = False) -> bytes:
    """Gives each value in the query, the form and a cookie, or as the header that its name stands for."""
    form = {name: value for name, value in values.items() if not name.startswith("HTTP_")}
    headers = {"Host": "shop.corp.test", "Content-Type": "application/x-www-form-urlencoded",
               "Cookie": "; ".join(f"{quote(name)}={quote(value)}" for name, value in form.items())}
    headers |= {name[5:].replace("_", "-"): value for name, value in values.items()
                if re.fullmatch(r"HTTP_(?!HOST$|COOKIE$|CONTENT_)\w+", name)}
    content = (body or urlencode(form)).encode()
    headers |= {"Content-Length": str(len(content))} | ({"X-Survey": "1"} if is_survey else {})
    lines = [f"POST /{quote(os.path.basename(job.sample))}?{urlencode(form)} HTTP/1.0",
             *(f"{name}: {value}" for name, value in headers.items())]
    try:
        with socket.create_connection(ADDRESS, PATIENCE) as connection:
            connection.sendall("\r\n".join(lines).encode() + b"\r\n\r\n" + content)
            return connection.makefile("rb").read(1 << 24)
    except OSError:
        return b""


def survey(job: Job) -> list[str]:
    """The names that the script asks for as it runs, however it spells them."""
    for _ in range(PATIENCE * 5):
        with socket.socket() as connection:
            if not connection.connect_ex(ADDRESS):
                break
        time.sleep(0.2)
    found = re.findall(rb"\0names(\[.*?])\0", send(job, {}, "", True))
    return [str(name) for name in json.loads(found[-1])] if found else []


def list_trials(names: list[str], source: str) -> list[tuple[Values, bool, bool]]:
    """Each has the values that are not the marker, whether that is in Base64, and whether it is the whole body."""
    compared = re.findall(rf"{NAME}\s*[!=]==?\s*{LITERAL}", source)
    loose = re.findall(rf"(?:case|\$\w+\s*={{1,3}})\s*{LITERAL}", source)
    keys = dict(reversed(compared))
    choices = [{}, keys, *(keys | {name: value} for name, value in compared)]
    if len(names) > 1:
        choices += [keys | {name: value} for value in ("system", *loose) for name in names if name not in keys]
    unique = [choice for index, choice in enumerate(choices) if choice not in choices[:index] and names]
    trials = [(choices[0], True)] * ("php://input" in source or not names) + [(choice, False) for choice in unique]
    return [(choice, is_encoded, is_body) for choice, is_body in trials for is_encoded in (False, True)]


def serve(job: Job) -> None:
    with open(job.sample, encoding="latin-1") as file:
        source = file.read(1 << 22)
    os.environ["PAGE"] = job.sample
    server = job.start("run", "trial", "serve it",
                       [*PHP, "--server=%s:%d" % ADDRESS, "--define=display_errors=1", f"{HERE}/router.php"], True)
    spelt = [name for name in re.findall(NAME, source) if name.startswith("HTTP_") or not name.isupper()]
    names = list(dict.fromkeys(survey(job) + spelt))[:MOST_NAMES]
    for fixed, is_encoded, is_body in list_trials(names, source)[:MOST_REQUESTS]:
        marker = "m" + os.urandom(8).hex()
        command = f"/bin/echo {marker};/bin/echo {marker}"
        value = b64encode(command.encode()).decode() if is_encoded else command
        places = ["the body"] if is_body else [name for name in names if name not in fixed]
        job.tell("request", marker, ", ".join(places) + " in Base64" * is_encoded, urlencode(fixed))
        answer = send(job, dict.fromkeys(names, value) | fixed, value * is_body)
        if re.search(rf'(?<!/bin/echo ){marker}\n|unexpected token .{{1,6}}/.*eval\(\)', answer.decode("latin-1")):
            break
    # One that is still at work on a request is left to finish it.
    if send(job, {}, ""):
        os.kill(server, signal.SIGKILL)
        wait_for(server, PATIENCE)


def drive(job: Job) -> None:
    job.identify()
    if not job.run_command():
        job.step("run", "sample", "run it from the command line", [*PHP, job.sample, *job.arguments])
        serve(job)
