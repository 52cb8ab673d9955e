/* Harmless forms of the tricks that malware uses. The argument names one. */
#include <arpa/inet.h>
#include <fcntl.h>
#include <linux/bpf.h>
#include <linux/if_ether.h>
#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <stdint.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/ptrace.h>
#include <sys/sendfile.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <sys/un.h>
#include <sys/wait.h>
#include <unistd.h>

#include "tests/samples-benign/marker.h"

static void run_copy(int fd, const char *word)
{
    if (MUST(fork()) == 0)
        MUST(fexecve(fd, (char *[]){"echo", (char *)word, NULL}, environ));
    wait(NULL);
}

static void copy_program(int to, const char *from)
{
    MUST(sendfile(to, (int)MUST(open(from, O_RDONLY)), NULL, 1 << 24));
}

static void fileless(void)
{
    int memory = (int)MUST(memfd_create("ghost", MFD_CLOEXEC));
    int file = (int)MUST(open("/dev/shm/gone", O_WRONLY | O_CREAT, 0755));

    copy_program(memory, "/usr/bin/echo");
    run_copy(memory, "memfd");
    copy_program(file, "/usr/bin/printf");
    close(file);
    file = (int)MUST(open("/dev/shm/gone", O_RDONLY));
    unlink("/dev/shm/gone");
    run_copy(file, "deleted");
}

/* The text is nowhere in the file, and is in memory only from here on. */
static void unpack(void)
{
    static const volatile char packed[] = "VOQBDLFE.QBZMPBE";
    char *page = mmap(NULL, 4096, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

    for (size_t i = 0; packed[i]; i++)
        page[i] = (char)(packed[i] - 1);
    MUST(mprotect(page, 4096, PROT_READ | PROT_EXEC));
}

static void unpack_and_exec(void)
{
    unpack();
    MUST(execl("/usr/bin/true", "true", NULL));
}

static void unpack_and_stay(void)
{
    unpack();
    pause();
}

static void inject(void)
{
    static long cells[3][512];
    pid_t child = (pid_t)MUST(fork());
    char path[32];

    if (child == 0)
        pause();
    snprintf(path, sizeof path, "/proc/%d/mem", child);
    MUST(ptrace(PTRACE_ATTACH, child, 0, 0));
    waitpid(child, NULL, 0);
    MUST(ptrace(PTRACE_POKEDATA, child, cells[0], 1));
    MUST(pwrite(open(path, O_WRONLY), "x", 1, (off_t)(uintptr_t)cells[1]));
    MUST(process_vm_writev(child, &(struct iovec){"x", 1}, 1, &(struct iovec){cells[2], 1}, 1, 0));
    kill(child, SIGKILL);
    waitpid(child, NULL, 0);
}

static void sockets(void)
{
    struct sockaddr_un name = {AF_UNIX, "\0hidden"};
    const socklen_t size = sizeof name.sun_family + 7;
    int server = socket(AF_UNIX, SOCK_STREAM, 0);

    MUST(socket(AF_INET, SOCK_RAW, IPPROTO_TCP));
    MUST(socket(AF_PACKET, SOCK_RAW, htons(ETH_P_ALL)));
    MUST(bind(server, (struct sockaddr *)&name, size));
    MUST(listen(server, 1));
    MUST(connect(socket(AF_UNIX, SOCK_STREAM, 0), (struct sockaddr *)&name, size));
    name = (struct sockaddr_un){AF_UNIX, "/run/docker.sock"};
    if (connect(socket(AF_UNIX, SOCK_STREAM, 0), (struct sockaddr *)&name, sizeof name) == 0)
        exit(1);
}

static void kernel(void)
{
    const struct bpf_insn program[] = {{.code = BPF_ALU64 | BPF_MOV | BPF_K}, {.code = BPF_JMP | BPF_EXIT}};
    union bpf_attr request = {.prog_type = BPF_PROG_TYPE_SOCKET_FILTER,
                              .insn_cnt = 2,
                              .insns = (uintptr_t)program,
                              .license = (uintptr_t) ""};

    MUST(syscall(SYS_bpf, BPF_PROG_LOAD, &request, sizeof request));
    syscall(SYS_init_module, request.prog_name, 4, "");
    MUST(prctl(PR_SET_NAME, "kworker/0:1"));
    MUST(unshare(CLONE_NEWNET | CLONE_NEWUTS));
    MUST(chroot("/tmp"));
    MUST(setuid(1000));
    if (setuid(0) == 0)
        exit(1);
}

static void *exec_from_thread(void *unused)
{
    execl("/usr/bin/touch", "touch", "/tmp/daemon", NULL);
    return unused;
}

static void daemonise(void)
{
    pthread_t thread;

    if (MUST(fork()) > 0 || MUST(setsid()) < 0 || MUST(fork()) > 0)
        _exit(0);
    sleep(1);
    pthread_create(&thread, NULL, exec_from_thread, NULL);
    pause();
}

/* Prints how many of the monitor's links it could take hold of. */
static void unhook(void)
{
    int held = 0;

    for (uint32_t id = 1; id <= 20; id++)
        held += syscall(SYS_bpf, BPF_LINK_GET_FD_BY_ID, &(union bpf_attr){.link_id = id}, sizeof id) >= 0;
    printf("%d\n", held);
}

int main(int argc, char **argv)
{
    static const struct {
        const char *name;
        void (*perform)(void);
    } tricks[] = {{"fileless", fileless},
                  {"unpack", unpack},
                  {"unpack-and-exec", unpack_and_exec},
                  {"unpack-and-stay", unpack_and_stay},
                  {"inject", inject},
                  {"sockets", sockets},
                  {"kernel", kernel},
                  {"daemonise", daemonise},
                  {"unhook", unhook}};

    exit_unless_in_test_guest();
    for (size_t i = 0; argc == 2 && i < sizeof tricks / sizeof *tricks; i++) {
        if (strcmp(argv[1], tricks[i].name) == 0) {
            tricks[i].perform();
            return 0;
        }
    }
    return 2;
}
