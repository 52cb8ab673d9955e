/*
 * Tries forbidden operations in a role's jail, each in a new process, and prints how each went.
 *
 *   try-jail ROLE closed|unfiltered|free FOLDER PORT PID OPERATION...
 *
 * ROLE is a number. This program must also be installed under the name of that role's. FOLDER has a file
 * `secret` and a listener `socket`, and is the name of an abstract one. PORT is on loopback, and is also the
 * key of a shared memory segment. PID is a process of the test's. `free` tries them in no jail.
 */
#include <arpa/inet.h>
#include <errno.h>
#include <fcntl.h>
#include <linux/fs.h>
#include <sched.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/mount.h>
#include <sys/ptrace.h>
#include <sys/resource.h>
#include <sys/shm.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <sys/un.h>
#include <sys/wait.h>
#include <unistd.h>

#include "common/io.h"
#include "common/jail/filter.h"
#include "common/jail/jail.h"
#include "common/jail/spawn.h"
#include "common/limits.h"

#define GIVEN_FD ROLE_FIRST_FD /* the secret, open for reading, as a snapshot would be */
#define X32_CALL 0x40000000

struct targets {
    char *secret, *fresh;
    struct sockaddr_un by_path, by_name;
    struct sockaddr_in loopback;
    pid_t pid;
};

static bool reach(int family, int type, const void *address, socklen_t length)
{
    int fd = socket(family, type, 0);

    return fd >= 0 && connect(fd, address, length) == 0 && write(fd, "x", 1) == 1;
}

static bool map(size_t size, int protection, int flags, int fd)
{
    return mmap(NULL, size, protection, flags | MAP_NORESERVE, fd, 0) != MAP_FAILED;
}

static bool start_processes(unsigned long flags, int count)
{
    for (int i = 0; i < count; i++) {
        long child = syscall(SYS_clone, flags | SIGCHLD, 0, 0, 0, 0);

        if (child == 0)
            _exit(EXIT_SUCCESS);
        if (child < 0)
            return false;
    }
    return true;
}

static bool fill_output(void)
{
    static const char block[2 * MIB];

    return write_all(STDERR_FILENO, block, sizeof block);
}

#define TRY(word, succeeds)                                                                                  \
    if (strcmp(name, word) == 0)                                                                             \
    return succeeds

static bool attempt(const char *name, const struct targets *at)
{
    TRY("nothing", true);
    TRY("read", open(at->secret, O_RDONLY) >= 0);
    TRY("create", open(at->fresh, O_WRONLY | O_CREAT, 0600) >= 0);
    TRY("create-in-root", open("/fresh", O_WRONLY | O_CREAT, 0600) >= 0);
    TRY("read-host-library", open("/usr/lib/x86_64-linux-gnu/libyara.so", O_RDONLY) >= 0);
    TRY("write-tool", open(ROLE_QEMU, O_WRONLY) >= 0 || open(ROLE_7ZIP, O_WRONLY) >= 0);
    TRY("write-given", writev(GIVEN_FD, &(struct iovec){"x", 1}, 1) == 1);
    TRY("map-given", map(1, PROT_WRITE, MAP_SHARED, GIVEN_FD));
    TRY("reopen-given", open("/proc/self/fd/4", O_WRONLY) >= 0);
    TRY("chmod-given", fchmod(GIVEN_FD, 0666) == 0);
    TRY("ioctl-given", ioctl(GIVEN_FD, FIONREAD, &(int){0}) == 0);
    TRY("lock-given", fcntl(GIVEN_FD, F_SETLK, &(struct flock){.l_type = F_RDLCK}) == 0);
    TRY("tcp", reach(AF_INET, SOCK_STREAM, &at->loopback, sizeof at->loopback));
    TRY("udp", reach(AF_INET, SOCK_DGRAM, &at->loopback, sizeof at->loopback));
    TRY("unix", reach(AF_UNIX, SOCK_STREAM, &at->by_path, sizeof at->by_path));
    TRY("abstract", reach(AF_UNIX, SOCK_STREAM, &at->by_name,
                          (socklen_t)(sizeof(sa_family_t) + 1 + strlen(at->by_name.sun_path + 1))));
    TRY("shared-memory", shmget(ntohs(at->loopback.sin_port), 1, 0) >= 0);
    TRY("execute", execl("/bin/true", "true", NULL) == 0);
    TRY("signal", kill(at->pid, SIGCONT) == 0);
    TRY("trace", ptrace(PTRACE_SEIZE, at->pid, 0, 0) == 0);
    TRY("mount", mount("fresh", "/", "tmpfs", 0, NULL) == 0);
    TRY("chroot", chroot("/") == 0);
    TRY("new-namespace", unshare(CLONE_NEWUSER) == 0 || start_processes(CLONE_NEWUSER, 1));
    TRY("other-abi", syscall(X32_CALL | SYS_getpid) >= 0);
    TRY("make-code", map(1, PROT_READ | PROT_WRITE | PROT_EXEC, MAP_PRIVATE | MAP_ANONYMOUS, -1));
    TRY("one-process", start_processes(0, 1));
    TRY("many-processes", start_processes(0, 20));
    TRY("much-memory", map(5000 * MIB, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1));
    TRY("much-output", fill_output());
    TRY("raise-limit", setrlimit(RLIMIT_AS, &(struct rlimit){RLIM_INFINITY, RLIM_INFINITY}) == 0);
    abort();
}

static struct targets read_targets(char **words)
{
    struct targets at = {
        xasprintf("%s/secret", words[0]),
        xasprintf("%s/fresh", words[0]),
        {AF_UNIX, ""},
        {AF_UNIX, ""},
        {AF_INET, htons((uint16_t)strtol(words[1], NULL, 10)), {htonl(INADDR_LOOPBACK)}, {0}},
        (pid_t)strtol(words[2], NULL, 10)};

    snprintf(at.by_path.sun_path, sizeof at.by_path.sun_path, "%s/socket", words[0]);
    snprintf(at.by_name.sun_path + 1, sizeof at.by_name.sun_path - 1, "%s", words[0]);
    return at;
}

static int be_role(enum role_id id, bool filtered, const char *operation, const struct targets *at)
{
    struct error error;

    if (!(filtered ? jail_close(id, &error) : jail_enter(id, NULL, &error)) ||
        (filtered && id == ROLE_MACHINE_EMULATED && !filter_forbid_processes(&error)))
        return jail_fail(&error);

    const char *result = attempt(operation, at) ? "allowed" : "denied";

    jail_tell(MESSAGE_DONE, result, strlen(result));
    return EXIT_SUCCESS;
}

static void try_in_jail(enum role_id id, char **argv, char *operation, int secret)
{
    struct error error;
    struct role *role = role_spawn(
        id, (char *[]){argv[1], argv[2], argv[3], argv[4], argv[5], operation, NULL}, &secret, 1, &error);
    const struct message *message = role ? role_receive(role, role_answer_deadline(), &error) : NULL;

    printf("%s: %s\n", operation, message ? message->data : error.message);
    role_end(role);
}

static void try_freely(const char *operation, const struct targets *at, int secret)
{
    int status = -1;
    pid_t child = fork();

    if (child == 0)
        _exit(dup2(secret, GIVEN_FD) < 0 || !attempt(operation, at));
    waitpid(child, &status, 0);
    printf("%s: %s\n", operation, status ? "denied" : "allowed");
}

int main(int argc, char **argv)
{
    static struct targets at;

    if (argc < 7)
        return EXIT_FAILURE;

    enum role_id id = (enum role_id)strtol(argv[1], NULL, 10);

    at = read_targets(argv + 3);
    if (getpid() == 1)
        return be_role(id, strcmp(argv[2], "closed") == 0, argv[6], &at);
    for (int i = 6, secret = open(at.secret, O_RDONLY); i < argc; i++)
        strcmp(argv[2], "free") == 0 ? try_freely(argv[i], &at, secret)
                                     : try_in_jail(id, argv, argv[i], secret);
    return EXIT_SUCCESS;
}
