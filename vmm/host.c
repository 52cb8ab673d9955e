#include "vmm/host.h"

#include <fcntl.h>
#include <string.h>
#include <unistd.h>

#include "common/io.h"
#include "common/limits.h"

/* The first processor's value for a key, as a new string with a space at each end. */
static char *cpu_field(const char *cpuinfo, const char *key)
{
    size_t length = strlen(key);

    for (const char *line = cpuinfo; *line; line += strcspn(line, "\n"), line += *line != '\0') {
        if (strncmp(line, key, length) != 0)
            continue;

        const char *colon = line + length + strspn(line + length, " \t");

        if (*colon == ':')
            return xasprintf(" %.*s ", (int)strcspn(colon + 1, "\n"), colon + 1);
    }
    return xstrdup(" ");
}

bool host_flags_allow_kvm(const char *cpuinfo)
{
    char *flags = cpu_field(cpuinfo, "flags");
    bool allowed = strstr(flags, " vmx ") || strstr(flags, " svm ");

    free(flags);
    return allowed;
}

static bool check_processor(struct error *error)
{
    struct buffer cpuinfo = {0};
    bool ok = read_file(AT_FDCWD, "/proc/cpuinfo", 16 * MIB, &cpuinfo, error) &&
              (host_flags_allow_kvm(buffer_text(&cpuinfo)) ||
               error_set(error, "this processor shows neither the vmx nor the svm flag")) &&
              (access("/sys/module/kvm_pvm", F_OK) < 0 ||
               error_set(error, "/dev/kvm here is PVM, which cannot run a stock kernel"));

    buffer_free(&cpuinfo);
    return ok;
}

int host_open_kvm(struct error *error)
{
    if (!check_processor(error))
        return -1;

    int fd = open("/dev/kvm", O_RDWR | O_CLOEXEC);

    if (fd < 0)
        error_system(error, "cannot open /dev/kvm");
    return fd;
}

char *host_describe_cpu(void)
{
    static const char *const keys[] = {"model name", "cpu family", "model", "stepping", "flags"};
    struct buffer cpuinfo = {0}, description = {0};
    struct error ignored;

    read_file(AT_FDCWD, "/proc/cpuinfo", 16 * MIB, &cpuinfo, &ignored);
    for (size_t i = 0; i < COUNT_OF(keys); i++) {
        char *value = cpu_field(buffer_text(&cpuinfo), keys[i]);

        buffer_add_text(&description, value);
        free(value);
    }
    buffer_free(&cpuinfo);
    return buffer_release(&description);
}
