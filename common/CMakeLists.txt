library(common SOURCES buffer.c error.c io.c layout.c memory.c text.c)
library(jail SOURCES jail/jail.c jail/message.c jail/roles.c jail/spawn.c USES common SYSTEM seccomp)
library(stored SOURCES stored/digest.c stored/json.c stored/store.c USES common SYSTEM crypto json-c)
library(binary SOURCES binary/elf.c binary/type.c USES common SYSTEM elf magic)
