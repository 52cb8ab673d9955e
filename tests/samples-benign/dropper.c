/* A harmless imitation of a dropper. 192.0.2.0/24 is reserved for documentation, so no host has it. */
#include <arpa/inet.h>
#include <spawn.h>
#include <stdio.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

static void call_home(void)
{
    struct sockaddr_in home = {.sin_family = AF_INET, .sin_port = htons(4444)};
    int fd = socket(AF_INET, SOCK_STREAM, 0);

    inet_pton(AF_INET, "192.0.2.10", &home.sin_addr);
    setsockopt(fd, SOL_SOCKET, SO_SNDTIMEO, &(struct timeval){.tv_sec = 1}, sizeof(struct timeval));
    if (connect(fd, (struct sockaddr *)&home, sizeof home) == 0)
        puts("connected");
}

int main(int argc, char **argv)
{
    char *command[] = {"stage/payload", "two words", argc > 1 ? argv[1] : NULL, NULL};
    FILE *part = mkdir("stage", 0755) == 0 ? fopen("stage/part", "w") : NULL;
    pid_t child;

    if (!part || fputs("#!/bin/sh\necho \"second stage: $*\"\n", part) < 0 || fclose(part) != 0 ||
        rename("stage/part", command[0]) < 0 || chmod(command[0], 0755) < 0 ||
        posix_spawn(&child, command[0], NULL, NULL, command, environ) != 0 || waitpid(child, NULL, 0) < 0)
        return 1;
    unlink(command[0]);
    call_home();
    return 7;
}
