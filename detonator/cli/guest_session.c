/* The commands that reach into a live guest: exec, shell, put and get. */
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <string.h>
#include <sys/signalfd.h>
#include <sys/stat.h>
#include <termios.h>

#include "common/limits.h"
#include "common/text.h"
#include "detonator/cli/guest.h"
#include "detonator/live/attach.h"

static json_object *make_request(const struct options *options, enum wire_session_kind kind,
                                 const struct strings *arguments)
{
    json_object *request = attach_request(kind, arguments);

    if (options_is_flag(options, OPTION_USER))
        json_set_bytes(request, "user", options_get(options, OPTION_USER));
    if (options_is_flag(options, OPTION_ENV))
        json_set(request, "env", json_bytes_list(&options->values[OPTION_ENV]));
    json_set_flag(request, "as_sample", options_get(options, OPTION_AS_SAMPLE));
    return request;
}

static bool run(struct invocation *invocation, enum wire_session_kind kind, struct attachment attachment,
                struct error *error)
{
    struct place place;
    bool ok = guest_open_named(invocation, &place, error) &&
              attach(&place, make_request(&invocation->options, kind, &invocation->options.rest), &attachment,
                     error);

    invocation->passes_status = true;
    invocation->guest_status = attachment.status;
    place_close(&place);
    return ok;
}

bool command_guest_exec(struct invocation *invocation, struct error *error)
{
    struct attachment attachment = {
        isatty(STDIN_FILENO) ? -1 : STDIN_FILENO, {STDOUT_FILENO, STDERR_FILENO}, -1, UINT64_MAX, 0};

    return invocation->options.rest.count
               ? run(invocation, SESSION_COMMAND, attachment, error)
               : error_refuse(error, "usage: detonator guest exec ID -- COMMAND...");
}

bool command_guest_shell(struct invocation *invocation, struct error *error)
{
    struct termios before, raw;
    sigset_t resize;

    if (tcgetattr(STDIN_FILENO, &before) < 0)
        return error_refuse(error,
                            "a shell needs a terminal; for a script, use: detonator guest exec ID -- sh");
    sigemptyset(&resize);
    sigaddset(&resize, SIGWINCH);
    sigprocmask(SIG_BLOCK, &resize, NULL);
    raw = before;
    cfmakeraw(&raw);
    tcsetattr(STDIN_FILENO, TCSADRAIN, &raw);

    int resizes = signalfd(-1, &resize, SFD_CLOEXEC | SFD_NONBLOCK);
    bool ok =
        run(invocation, SESSION_SHELL,
            (struct attachment){STDIN_FILENO, {STDOUT_FILENO, STDERR_FILENO}, resizes, UINT64_MAX, 0}, error);

    tcsetattr(STDIN_FILENO, TCSAFLUSH, &before);
    close_fd(&resizes);
    return ok;
}

bool command_guest_put(struct invocation *invocation, struct error *error)
{
    const struct strings *operands = &invocation->options.operands;
    const char *path = operands->items[1];
    bool is_piped = text_is(path, "-");
    int fd = is_piped ? dup(STDIN_FILENO) : open(path, O_RDONLY | O_CLOEXEC);
    struct strings arguments = {0};
    struct stat status = {0};
    struct place place = PLACE_CLOSED;
    bool ok = (fd >= 0 && fstat(fd, &status) == 0) ||
              error_refuse(error, "cannot read %s: %s", path, strerror(errno));

    strings_add(&arguments, "%s", operands->count > 2 ? operands->items[2] : WIRE_JOB_FOLDER);
    strings_add(&arguments, "%s", is_piped ? "input" : basename(path));
    strings_add(&arguments, "%o", !is_piped && status.st_mode & S_IXUSR ? 0755 : 0644);
    ok = ok && (!S_ISDIR(status.st_mode) || error_refuse(error, "%s is a folder, not a file", path)) &&
         guest_open_named(invocation, &place, error) &&
         attach_errand(&place, make_request(&invocation->options, SESSION_PUT, &arguments), fd, -1, MIB,
                       error);
    place_close(&place);
    strings_free(&arguments);
    close_fd(&fd);
    return ok;
}

/* The file appears only once it is whole, is never executable, and replaces one only if it was named. */
static bool fetch(const struct place *place, json_object *request, const char *path, bool may_replace,
                  struct error *error)
{
    char *part = xasprintf("%s.%d.part", path, getpid());
    int fd = open(part, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0644);
    bool ok = (fd >= 0 || error_refuse(error, "cannot write %s: %s", path, strerror(errno))) &&
              attach_errand(place, json_object_get(request), -1, fd, LIMIT_SCRATCH_BYTES, error) &&
              (renameat2(AT_FDCWD, part, AT_FDCWD, path, may_replace ? 0 : RENAME_NOREPLACE) == 0 ||
               error_refuse(error, "cannot write %s: %s", path, strerror(errno)));

    unlink(part);
    close_fd(&fd);
    free(part);
    return ok;
}

bool command_guest_get(struct invocation *invocation, struct error *error)
{
    const struct strings *operands = &invocation->options.operands;
    const char *wanted = operands->count > 2 ? operands->items[2] : ".";
    json_object *request =
        make_request(&invocation->options, SESSION_GET, &(struct strings){operands->items + 1, 1});
    struct stat status;
    bool is_folder = stat(wanted, &status) == 0 && S_ISDIR(status.st_mode);
    char *path = is_folder ? xasprintf("%s/%s", wanted, basename(operands->items[1])) : xstrdup(wanted);
    struct place place;
    bool ok = guest_open_named(invocation, &place, error) &&
              (text_is(wanted, "-") ? attach_errand(&place, json_object_get(request), -1, STDOUT_FILENO,
                                                    LIMIT_SCRATCH_BYTES, error)
                                    : fetch(&place, request, path, !is_folder, error));

    place_close(&place);
    free(path);
    json_object_put(request);
    return ok;
}
