/* Where Wine is in an image that runs Windows programs. The recipe, agent and analysis share it. */
#pragma once

#define WINDOWS_USER "user"
#define WINDOWS_DRIVE "/c"
#define WINDOWS_PREFIX "/home/user/.wine"
#define WINDOWS_SERVER_FOLDER "/run/user/1000/wine/"
#define WINDOWS_JOB_FOLDER WINDOWS_DRIVE "/users/user/Downloads"
#define WINDOWS_JOB_FOLDER_AS_SEEN "C:\\users\\user\\Downloads\\"
#define WINDOWS_LOADERS "/usr/lib/wine/"
#define WINDOWS_LOADER WINDOWS_LOADERS "wine64"
#define WINDOWS_SCREEN "/run/screen/Xvfb_screen0"

/* Our program that starts the command in this variable, as it stands, and waits for it. */
#define WINDOWS_LAUNCHER "C:\\windows\\system32\\userinit.exe"
#define WINDOWS_LAUNCHER_FILE WINDOWS_DRIVE "/windows/system32/userinit.exe"
#define WINDOWS_COMMAND "START_COMMAND"
#define WINDOWS_CANNOT_START "userinit: cannot start it: error "

/* What a login runs, as patterns for text_fits. */
#define WINDOWS_RUN_KEYS                                                                                     \
    "*\\Microsoft\\Windows\\CurrentVersion\\Run *\\Microsoft\\Windows\\CurrentVersion\\RunOnce "             \
    "*\\Microsoft\\Windows\\CurrentVersion\\RunServices* *\\Policies\\Explorer\\Run"

/* The image's service that has no program. A sample that is a service is given its place. */
#define WINDOWS_SERVICE "AppReadiness"
#define WINDOWS_SERVICE_FILE WINDOWS_DRIVE "/ProgramData/service.exe"

#define WINDOWS_SERVICE_KEYS "HKLM\\System\\*ControlSet*\\Services\\*"
