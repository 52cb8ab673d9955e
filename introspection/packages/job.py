"""Starts the steps of a job, and tells the analysis what each is. docs/formats.md lists the notices."""
import os
import re
import select

HERE = os.path.dirname(__file__)
SUPPLIES = "/var/cache/packages"  # PACKAGE_SUPPLIES
NOTICE_DESCRIPTOR = 1000  # WIRE_NOTICE_DESCRIPTOR
PATIENCE = 60  # seconds, after which a step is left running and the next one starts
IGNORED_BY_PYTHON = 13, 25  # SIGPIPE and SIGXFSZ
MOST_PROGRAMS = 8
SEARCHED_FILES = 300
SEARCHED_BYTES = 1 << 20


def wait_for(pid: int, seconds: float | None) -> int | None:
    """Returns its status as a shell would give it, or None if it is still running."""
    descriptor = os.pidfd_open(pid)
    has_ended = select.select([descriptor], [], [], seconds)[0]
    os.close(descriptor)
    if not has_ended:
        return None
    status = os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1])
    return status if status >= 0 else 128 - status


def write(path: str, text: str) -> None:
    os.makedirs(os.path.dirname(path), exist_ok=True)
    with open(path, "w", encoding="utf-8") as file:
        file.write(text)


class Job:
    def __init__(self, kind: str, detail: str, sample: str, arguments: list[str]) -> None:
        self.kind, self.detail, self.sample, self.arguments = kind, detail, sample, arguments
        self.command = os.environ.pop("JOB_COMMAND", "")
        self.network = os.environ.pop("JOB_NETWORK", "")
        self.project = os.path.expanduser("~/src/storefront")
        self.installed = ""  # the folder that has the sample's own code
        self.status = 0
        self.remark = ""
        os.dup2(os.open(os.devnull, os.O_WRONLY), NOTICE_DESCRIPTOR, inheritable=False)
        self.tell("host", os.uname().nodename)

    def tell(self, *parts: str) -> None:
        os.write(NOTICE_DESCRIPTOR, "\0".join(part.replace("\0", " ")[:900] for part in parts).encode(errors="replace"))

    def identify(self, name: object = "", version: object = "") -> None:
        self.tell("package", str(name), str(version), self.kind)

    def note_gap(self, sentence: str, advice: str, cause: str = "") -> None:
        """Something of the sample's was not seen, so it cannot be clean. With a cause, it was cut short."""
        self.tell("gap", cause, advice, sentence)

    def note_dependency(self, name: str, version: str, source: str) -> None:
        self.tell("dependency", name, version, source)

    def claim(self, *folders: str) -> None:
        """What a package manager changes below these is its routine. They may have wildcards."""
        for folder in folders:
            self.tell("folder", folder)

    def enter(self, folder: str) -> None:
        os.makedirs(folder, exist_ok=True)
        os.chdir(folder)
        os.environ["PWD"] = folder

    def start(self, phase: str, role: str, title: str, words: list[str], is_quiet: bool = False) -> int:
        self.tell("step", phase, role, title + self.remark)
        return os.posix_spawn(words[0], words, os.environ, setsigdef=IGNORED_BY_PYTHON,
                              file_actions=[(os.POSIX_SPAWN_OPEN, 2, os.devnull, os.O_WRONLY, 0)] * is_quiet)

    def step(self, phase: str, role: str, title: str, words: list[str]) -> bool:
        """Returns False if it failed."""
        try:
            status = wait_for(self.start(phase, role, title, words),
                              None if phase == "install" or self.command else PATIENCE)
        except OSError as error:
            self.note_gap(f"{words[0]} could not be started: {error.strerror}.", "Submit that file by itself.")
            status = 127
        if role != "trial":
            self.status = self.status or status or 0
        return not status

    def install(self, title: str, words: list[str], role: str = "manager") -> bool:
        if self.step("install", role, title, words):
            return True
        self.note_gap("Its installation failed, so its code may not all have run.", "See its standard error.", "error")
        return False

    def run_command(self) -> bool:
        """Returns whether the analyst gave one. It takes the place of the steps after the installation."""
        if self.command:
            self.step("run", "sample", "run the command", ["/bin/bash", "-c", self.command, "bash", *self.arguments])
        return bool(self.command)

    def run_programs(self, commands: list[list[str]]) -> None:
        for words in commands[:MOST_PROGRAMS]:
            self.step("run", "sample", f"start {os.path.basename(words[-1])}", words + self.arguments)
        if len(commands) > MOST_PROGRAMS:
            self.note_gap(f"Only {MOST_PROGRAMS} of its {len(commands)} programs were started.",
                          "Start the others with --command.")

    def supplied(self, *suffixes: str) -> list[str]:
        """The files that were given with the sample, and then those from the operator's folder."""
        folders = [folder for folder in (os.path.dirname(self.sample), SUPPLIES) if os.path.isdir(folder)]
        paths = [f"{folder}/{name}" for folder in folders for name in sorted(os.listdir(folder))]
        return [path for path in paths if path.endswith(suffixes) and path != self.sample]

    def link_sample(self, name: str) -> str:
        """Package managers go by a file's name."""
        path = f"{self.project}/vendor/{name}"
        os.makedirs(os.path.dirname(path), exist_ok=True)
        if not os.path.lexists(path):
            os.link(self.sample, path)
        return path

    def installed_mentions(self, variables: tuple[str, ...]) -> bool:
        pattern = re.compile(rb"(?i:env)\w*(?:\.get)?\W{1,3}(?:%s)\b" % "|".join(variables).encode())
        paths = [f"{folder}/{name}" for folder, _, names in os.walk(self.installed) for name in names
                 if name.endswith((".js", ".cjs", ".mjs", ".py", ".pth", ".rb"))]
        for path in filter(os.path.isfile, paths[:SEARCHED_FILES]):
            with open(path, "rb") as file:
                if pattern.search(file.read(SEARCHED_BYTES)):
                    return True
        return False

    def start_over(self, remark: str) -> None:
        import shutil

        self.remark = remark
        for name in "node_modules", "vendor", "venv":
            shutil.rmtree(f"{self.project}/{name}", ignore_errors=True)
