/* Where the package driver and what it works with lie in the guest. */
#pragma once

#define PACKAGE_DRIVER_FOLDER "/usr/local/lib/ci"
#define PACKAGE_DRIVER PACKAGE_DRIVER_FOLDER "/main.py"
#define PACKAGE_PYTHON "/usr/bin/python3"
#define PACKAGE_SUPPLIES "/var/cache/packages" /* the files from the operator's folder of dependencies */

/* Its command is Python, the flags, the driver, the kind and the sample. */
enum {
    PACKAGE_DRIVER_WORD = 2,
    PACKAGE_KIND_WORD,
    PACKAGE_SAMPLE_WORD
};
