library(common SOURCES buffer.c error.c io.c layout.c memory.c text.c windows_text.c)
library(jail
    SOURCES jail/audit.c jail/cgroups.c jail/filter.c jail/jail.c jail/message.c jail/roles.c jail/root.c jail/spawn.c
    USES common SYSTEM seccomp)
add_library(sure_memory OBJECT sure_memory.c)
library(stored SOURCES stored/digest.c stored/json.c stored/store.c USES common SYSTEM crypto json-c)
library(pattern SOURCES code_pages.c pattern.c USES common SYSTEM pcre2-8)
library(settings_file SOURCES settings_file.c USES common SYSTEM inih)
library(binary SOURCES binary/elf.c binary/pe.c binary/shortcut.c binary/type.c USES common SYSTEM elf magic)

find_package(PkgConfig REQUIRED)
pkg_check_modules(GMIME REQUIRED IMPORTED_TARGET GLOBAL gmime-3.0)
library(mime SOURCES mime.c USES common SYSTEM PkgConfig::GMIME)
