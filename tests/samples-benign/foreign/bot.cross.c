/*
 * For several processors, with no C library. It writes a file, starts itself and a program of the guest's,
 * and sends a line to an address. Given "child", it only says so.
 */
#if defined(__arm__)
enum {
    EXIT = 1,
    CLONE = 120,
    WRITE = 4,
    OPENAT = 322,
    EXECVE = 11,
    WAIT4 = 114,
    SOCKET = 281,
    CONNECT = 283
};
#define ENTRY "mov r0, sp; bl start"
#define TRAP "svc 0"
#define REGISTERS(x) x("r7", "r0", "r1", "r2", "r3", "r0")
#elif defined(__mips__)
enum {
    EXIT = 4001,
    CLONE = 4120,
    WRITE = 4004,
    OPENAT = 4288,
    EXECVE = 4011,
    WAIT4 = 4114,
    SOCKET = 4183,
    CONNECT = 4170
};
#define ENTRY "move $4, $sp; addiu $sp, $sp, -32; jal start; nop"
#define TRAP "syscall"
#define REGISTERS(x) x("$2", "$4", "$5", "$6", "$7", "$2")
#elif defined(__powerpc__)
enum {
    EXIT = 1,
    CLONE = 120,
    WRITE = 4,
    OPENAT = 286,
    EXECVE = 11,
    WAIT4 = 114,
    SOCKET = 326,
    CONNECT = 328
};
#define ENTRY "mr 3, 1; addi 1, 1, -32; bl start"
#define TRAP "sc"
#define REGISTERS(x) x("r0", "r3", "r4", "r5", "r6", "r3")
#else
enum {
    EXIT = 93,
    CLONE = 220,
    WRITE = 64,
    OPENAT = 56,
    EXECVE = 221,
    WAIT4 = 260,
    SOCKET = 198,
    CONNECT = 203
};
#ifdef __riscv
#define ENTRY "mv a0, sp; call start"
#define TRAP "ecall"
#define REGISTERS(x) x("a7", "a0", "a1", "a2", "a3", "a0")
#else
#define ENTRY "mov x0, sp; bl start"
#define TRAP "svc 0"
#define REGISTERS(x) x("x8", "x0", "x1", "x2", "x3", "x0")
#endif
#endif

#ifdef __mips__
enum {
    CHILD_SIGNAL = 18,
    CREATE_TO_WRITE = 0x101,
    STREAM = 2
};
#else
enum {
    CHILD_SIGNAL = 17,
    CREATE_TO_WRITE = 0x41,
    STREAM = 1
};
#endif

#define PLACE(for_number, for_a, for_b, for_c, for_d, for_result)                                            \
    register long n __asm__(for_number) = number, w __asm__(for_a) = a, x __asm__(for_b) = b,                \
                    y __asm__(for_c) = c, z __asm__(for_d) = d, result __asm__(for_result)

__asm__(".globl enter; enter: " ENTRY);
void start(long *stack);

/* It is never inlined, since the kernel may change any register that a call may. */
__attribute__((noinline)) static long call(long number, long a, long b, long c, long d)
{
    REGISTERS(PLACE);

    __asm__ volatile(TRAP : "=r"(result) : "r"(n), "r"(w), "r"(x), "r"(y), "r"(z) : "memory");
    return result;
}

static int is_same(const char *one, const char *other)
{
    while (*one && *one == *other)
        one++, other++;
    return *one == *other;
}

static void run(const char *program, const char *argument, char **variables)
{
    const char *arguments[] = {program, argument, 0};

    if (call(CLONE, CHILD_SIGNAL, 0, 0, 0) == 0)
        call(EXIT, call(EXECVE, (long)program, (long)arguments, (long)variables, 0), 0, 0, 0);
    call(WAIT4, -1, 0, 0, 0);
}

static void report_in(void)
{
    static const struct {
        unsigned short family;
        unsigned char port[2], address[4], rest[8];
    } gate = {2, {0, 48}, {192, 0, 2, 23}, {0}};
    long socket = call(SOCKET, 2, STREAM, 0, 0);

    call(CONNECT, socket, (long)&gate, sizeof gate, 0);
    call(WRITE, socket, (long)"here\n", 5, 0);
}

void start(long *stack)
{
    char **argv = (char **)stack + 1, **variables = argv + *stack + 1, **marker = variables;

    while (*marker && !is_same(*marker, "SAMPLE_IN_TEST_GUEST=1"))
        marker++;
    if (!*marker)
        call(EXIT, 99, 0, 0, 0);
    if (argv[1] && is_same(argv[1], "child")) {
        call(WRITE, 1, (long)"child\n", 6, 0);
        call(EXIT, 0, 0, 0, 0);
    }
    call(WRITE, call(OPENAT, -100, (long)"/tmp/bot.pid", CREATE_TO_WRITE, 0644), (long)"1\n", 2, 0);
    run(argv[0], "child", variables);
    run("/usr/bin/uname", "-s", variables);
    report_in();
    call(EXIT, 5, 0, 0, 0);
}
