"""The package driver: installs a sample, loads it and runs it, as a developer or a build would.

    main.py KIND[:DETAIL] PATH [ARGUMENT...]

It is the job's first process. The supervisor delivers this folder with each such job.
"""
import os
import sys

from job import Job

KINDS = {"npm": "npm.drive", "vsix": "npm.drive_extension", "wheel": "pypi.drive", "sdist": "pypi.drive",
         "gem": "gems.drive", "jar": "java.drive", "class": "java.drive_class", "php": "php.drive",
         "rpm": "programs.drive_rpm", "appimage": "programs.drive_appimage", "library": "programs.drive_library",
         "source": "programs.drive_source", "bundle": "programs.drive_bundle"}
CI_VARIABLES = "CI", "CONTINUOUS_INTEGRATION", "GITHUB_ACTIONS"


def main() -> int:
    kind, _, detail = sys.argv[1].partition(":")
    module, function = KINDS[kind].split(".")
    drive = getattr(__import__(module), function)
    job = Job(kind, detail, sys.argv[2], sys.argv[3:])

    drive(job)
    # Some packages strike only on a build machine, and others keep quiet there.
    if os.environ.get("CI") and job.installed_mentions(CI_VARIABLES):
        for name in CI_VARIABLES:
            os.environ.pop(name, None)
        job.start_over(", with CI unset")
        drive(job)
    return job.status


sys.exit(main())
