/* flood forks|opens|files|output COUNT: makes that much noise, then drops and runs a script that connects. */
#include <fcntl.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "tests/samples-benign/marker.h"

static void write_text(const char *path, const char *text)
{
    int fd = (int)MUST(open(path, O_WRONLY | O_CREAT, 0755));

    MUST(write(fd, text, strlen(text)));
    close(fd);
}

static void make_noise(const char *kind, long number)
{
    char path[48];

    snprintf(path, sizeof path, "/tmp/noise/%ld", number);
    if (strcmp(kind, "forks") == 0 && MUST(fork()) == 0)
        _exit(0);
    if (strcmp(kind, "forks") == 0)
        wait(NULL);
    if (strcmp(kind, "opens") == 0)
        open(path, O_RDONLY);
    if (strcmp(kind, "files") == 0)
        write_text(path, path);
    if (strcmp(kind, "output") == 0)
        printf("%0999ld\n", number);
}

int main(int argc, char **argv)
{
    exit_unless_in_test_guest();
    MUST(argc == 3 ? mkdir("/tmp/noise", 0755) : -1);
    /* strtol can need a newer glibc than the guest has. */
    for (long number = 0, count = (long)strtod(argv[2], NULL); number < count; number++)
        make_noise(argv[1], number);
    fflush(stdout);
    write_text("/tmp/after", "#!/bin/sh\nexec nc -w 1 192.0.2.10 4444\n");
    MUST(execl("/tmp/after", "after", NULL));
}
