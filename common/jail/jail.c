#include "common/jail/jail.h"

#include <errno.h>
#include <grp.h>
#include <linux/capability.h>
#include <poll.h>
#include <signal.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "common/io.h"
#include "common/jail/filter.h"

/* Only a namespace that root made has nobody in it. In any other, the role is an ordinary user already. */
static bool leave_root(void)
{
    if (setgid(ROLE_NOBODY) < 0)
        return errno == EINVAL;
    return setgroups(0, NULL) == 0 && setuid(ROLE_NOBODY) == 0;
}

static bool drop_privileges(struct error *error)
{
    struct __user_cap_header_struct header = {_LINUX_CAPABILITY_VERSION_3, 0};
    struct __user_cap_data_struct none[_LINUX_CAPABILITY_U32S_3] = {0};
    struct pollfd supervisor = {ROLE_CONTROL_FD, 0, 0};

    for (int capability = 0; prctl(PR_CAPBSET_DROP, capability) == 0;)
        capability++;
    if (errno != EINVAL)
        return error_system(error, "cannot drop capabilities");
    if (!leave_root())
        return error_system(error, "cannot give up the root identity");
    if (syscall(SYS_capset, &header, none) < 0 || prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) < 0)
        return error_system(error, "cannot drop privileges");
    /* A change of identity disarms the signal, and the supervisor may have died in between. */
    if (prctl(PR_SET_PDEATHSIG, SIGKILL) < 0 || poll(&supervisor, 1, 0) != 0)
        return error_set(error, "the supervisor has gone");
    return true;
}

bool jail_enter_as(const struct role_description *role, const struct root_file *files, struct error *error)
{
    /* Started by hand, the mounts would change the caller's own namespace. */
    if (getpid() != 1)
        return error_set(error, "%s is started by detonator, not by hand", role->program);
    return root_enter(role, files, error) && drop_privileges(error);
}

bool jail_enter(enum role_id id, const struct root_file *files, struct error *error)
{
    return jail_enter_as(role_describe(id), files, error);
}

bool jail_close(enum role_id id, struct error *error)
{
    return jail_enter(id, NULL, error) && filter_apply(role_describe(id), error);
}

int jail_fail(const struct error *error)
{
    size_t length = strlen(error->message);
    char words[sizeof error->message + 1];

    stpcpy(words, error->message)[1] = (char)error->code;
    if (!message_send(ROLE_CONTROL_FD, MESSAGE_FAILED, words, length + 2) &&
        write_all(STDERR_FILENO, error->message, length))
        write_all(STDERR_FILENO, "\n", 1);
    return EXIT_FAILURE;
}

static void require_sent(bool sent)
{
    struct error error;

    if (sent)
        return;
    error_system(&error, "cannot send to the supervisor");
    _exit(jail_fail(&error));
}

void jail_tell(uint32_t type, const void *data, size_t length)
{
    require_sent(message_send(ROLE_CONTROL_FD, type, data, length));
}

void jail_tell_stream(uint32_t type, const void *data, size_t length)
{
    require_sent(message_send_stream(ROLE_CONTROL_FD, type, data, length));
}

void jail_tell_content(const char *folder, const void *data, size_t length)
{
    jail_tell_stream(MESSAGE_CONTENT, data, length);
    jail_tell(MESSAGE_KEEP, folder, strlen(folder));
}
