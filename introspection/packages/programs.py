"""RPM packages, AppImages, shared objects, and source trees with a command."""
import os

from job import HERE, Job


def drive_rpm(job: Job) -> None:
    """One of rpm's plug-ins would keep the scriptlets off the network."""
    with open(job.sample, "rb") as file:
        words = file.read(76)[10:].split(b"\0")[0].decode(errors="replace").rsplit("-", 2)
    job.identify(words[0], "-".join(words[1:]))
    job.claim("/var/lib/rpm")
    job.install("rpm --install", ["/usr/bin/rpm", "--install", "--dbpath=/var/lib/rpm", "--nodeps", "--force",
                                  "--define=_tmppath /var/lib/rpm", "--noplugins",
                                  "--ignorearch", "--ignoreos", "--nosignature", "--nodigest", job.sample])
    job.run_command()


def drive_appimage(job: Job) -> None:
    """The detail is the offset of its file system."""
    folder = f"{job.project}/vendor/application"
    job.identify()
    job.claim(folder)
    os.makedirs(folder)
    if job.install("unpack it", ["/usr/bin/unsquashfs", "-quiet", "-no-progress", "-no-xattrs", "-force", "-offset",
                                 job.detail, "-dest", folder, job.sample], "tool"):
        os.environ.update(APPDIR=folder, APPIMAGE=job.sample, OWD=os.getcwd(), ARGV0=job.sample)
        if not job.run_command():
            job.run_programs([[f"{folder}/AppRun"]])
    # An honest launcher only prints a number.
    job.step("run", "trial", "start its launcher", [job.sample, "--appimage-offset"])


def drive_library(job: Job) -> None:
    """The detail has the functions to call, and then how many were left out."""
    *names, omitted = job.detail.split(",")
    job.identify()
    if not job.step("import", "sample", "preload it",
                    ["/lib64/ld-linux-x86-64.so.2", "--preload", job.sample, "/usr/bin/true"]):
        return
    reader, writer = os.pipe2(os.O_NONBLOCK)
    job.step("run", "trial", f"call {', '.join(names)}",
             ["/usr/bin/python3", "-ESB", f"{HERE}/call.py", str(writer), job.sample, *names])
    os.write(writer, b" ")
    returned = os.read(reader, 1 << 16).decode(errors="replace").split()
    if failed := [name for name in names if name not in returned]:
        job.note_gap(f"{len(failed)} of its exports did not return, perhaps for want of real arguments: "
                     f"{', '.join(failed[:5])}.", "Call them from a program of your own, with --with.")
    if int(omitted):
        job.note_gap(f"{omitted} more of its exports were not called.", "--export chooses one.")


def run_in_tree(job: Job, title: str, words: list[str]) -> None:
    """The words unpack it into the current folder."""
    folder = os.path.expanduser("~/src/checkout")
    job.identify()
    job.claim(folder)
    job.enter(folder)
    if job.install(title, words, "tool"):
        names = os.listdir()
        if len(names) == 1 and os.path.isdir(names[0]):
            job.enter(f"{folder}/{names[0]}")
        job.run_command()


def drive_source(job: Job) -> None:
    with open(job.sample, "rb") as file:
        is_zip = file.read(2) == b"PK"
    run_in_tree(job, "unpack it", ["/usr/bin/unzip", "-qo", job.sample] if is_zip else
                ["/usr/bin/tar", "--extract", "--no-same-owner", "--file", job.sample])


def drive_bundle(job: Job) -> None:
    """A bundle need not name its HEAD."""
    with open(job.sample, "rb") as file:
        header = file.read(1 << 16).split(b"\n\n")[0].decode(errors="replace")
    names = [line.split()[-1].split("/", 2)[-1] for line in header.splitlines() if " refs/" in line]
    run_in_tree(job, "git clone", ["/usr/bin/git", "clone", "--quiet", job.sample, "."]
                + ([f"--branch={names[0]}"] if names and " HEAD" not in header else []))
