"""Ruby's gems."""
import glob
import gzip
import os
import re
import tarfile

from job import HERE, Job, write

RUBY = "/usr/bin/ruby"
IMAGE_GEMS = "/usr/lib/ruby/gems/*", "/usr/share/rubygems-integration/*"


class Gem:
    """What its metadata says. That is YAML, which RubyGems always writes in one layout."""

    def __init__(self, path: str) -> None:
        with tarfile.open(path) as archive:
            file = archive.extractfile("metadata.gz")
            self.text = gzip.decompress(file.read() if file else b"").decode(errors="replace")
        self.path, self.name, self.version = path, self.field("name"), self.field("  version")
        self.wants = [name for part in self.text.split("- !ruby/object:Gem::Dependency")[1:]
                      if "type: :runtime" in part for name in re.findall(r"(?m)^  name: ([\w.-]+)", part)[:1]]

    def field(self, key: str) -> str:
        return "".join(re.findall(rf"(?m)^{key}: ['\"]?([\w./-]+)", self.text)[:1])

    def items(self, key: str) -> list[str]:
        return re.findall(r"- ['\"]?([\w./-]+)", "".join(re.findall(rf"(?m)^{key}:\n((?:- .*\n)*)", self.text)))

    def folder(self, home: str) -> str:
        return (glob.glob(f"{home}/gems/{self.name}-{self.version}*") or [home])[0]

    def libraries(self, home: str) -> list[str]:
        return [f"{self.folder(home)}/{name}" for name in self.items("require_paths")]


def resolve(job: Job, sample: Gem, stand_ins: str) -> list[Gem]:
    """Returns the supplied gems that it needs."""
    supplied = {gem.name: gem for gem in map(Gem, job.supplied(".gem") if sample.wants else [])}
    in_image = {name: version for place in IMAGE_GEMS
                for path in glob.glob(f"{place}/specifications/**/*.gemspec", recursive=True)
                for name, version in re.findall(r"([^/]+?)-(\d[^/]*)\.gemspec", path)}
    gems, needed = [], list(sample.wants)
    for name in needed:
        if gem := supplied.get(name):
            gems.append(gem)
            needed += [other for other in gem.wants if other not in needed and other != sample.name]
        elif name not in in_image:
            for file in name, name.replace("-", "/"):
                write(f"{stand_ins}/{file}.rb", "")
        job.note_dependency(name, gem.version if gem else in_image.get(name, ""),
                            "supplied" if gem else "image" if name in in_image else "stand-in")
    return gems


def drive(job: Job) -> None:
    home, sample = f"{job.project}/vendor/ruby", Gem(job.sample)
    job.identify(sample.name, sample.version)
    job.enter(job.project)
    job.claim(home, os.path.expanduser("~/.cache/gem"), os.path.expanduser("~/.local/share/gem"))
    os.environ["GEM_HOME"] = home
    gems = resolve(job, sample, f"{home}/empty")
    job.install("gem install", [RUBY, "/usr/bin/gem", "install", "--local", "--force", "--ignore-dependencies",
                                "--no-document", "--quiet", "--no-wrappers", "--bindir", f"{home}/bin",
                                *(gem.path for gem in gems), job.link_sample("package.gem")])
    job.installed = sample.folder(home)
    os.environ["PATH"] = f"{home}/bin:{os.environ['PATH']}"
    os.environ["RUBYLIB"] = ":".join([*(path for gem in (sample, *gems) for path in gem.libraries(home)),
                                      f"{home}/empty"])
    if job.run_command():
        return
    names = sorted({path[len(folder) + 1:-len(".rb")] for folder in sample.libraries(home)
                    for pattern in ("*", sample.name.replace("-", "/"))
                    for path in glob.glob(f"{folder}/{pattern}.rb")})
    if names:
        job.step("import", "sample", f"require {', '.join(names)}", [RUBY, f"{HERE}/load.rb", *names])
    programs = f"{job.installed}/{sample.field('bindir')}"
    job.run_programs([[RUBY, f"{programs}/{name}"] for name in sample.items("executables")])
