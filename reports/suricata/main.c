/* The intrusion detector: has Suricata read one capture, in a jail that shows only its libraries and the
 * rules. */
#include <fcntl.h>
#include <sys/wait.h>

#include "common/embed.h"
#include "common/io.h"
#include "common/jail/filter.h"
#include "common/jail/jail.h"
#include "common/limits.h"
#include "reports/suricata/role.h"

#define SETTINGS "/suricata.yaml"
#define RULES "/all.rules"
#define CAPTURE "/capture.pcap"

extern const struct embedded suricata_yaml;

static bool run(const char *program, struct error *error)
{
    int status = -1;
    pid_t pid = fork();

    if (pid < 0)
        return error_system(error, "cannot start Suricata");
    if (pid == 0) {
        close_range(ROLE_CONTROL_FD, ~0U, 0);
        execle(program, program, "-c", SETTINGS, "-S", RULES, "-r", CAPTURE, "-l", ROLE_SCRATCH, "-k", "none",
               NULL, (char *[]){NULL});
        _exit(127);
    }
    waitpid(pid, &status, 0);
    return status == 0 || error_set(error, "Suricata ended with status %d",
                                    WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status));
}

/* A file that is cut ends in part of a line, which the analysis notices. */
static bool pass_on(const char *path, struct error *error)
{
    int fd = open(path, O_RDONLY | O_CLOEXEC);
    struct cursor lines;

    if (fd < 0)
        return error_system(error, "Suricata wrote no %s", path);
    if (!map_file(fd, &lines, error))
        return false;
    jail_tell_stream(DETECTOR_LINES, lines.data, cursor_first(lines, LIMIT_ALERTS_BYTES / 2).left);
    return true;
}

int main(int argc, char **argv)
{
    struct error error = {.message = "this program is started by detonator, not by hand"};
    struct role_description role = *role_describe(ROLE_DETECTOR);
    int settings = argc == 2 ? memory_file(suricata_yaml.data, suricata_yaml.size, &error) : -1;

    role.tool = argv[argc - 1];
    if (settings < 0 ||
        !jail_enter_as(&role,
                       (struct root_file[]){{SETTINGS, settings},
                                            {RULES, ROLE_FIRST_FD + DETECTOR_RULES},
                                            {CAPTURE, ROLE_FIRST_FD + DETECTOR_CAPTURE},
                                            {NULL, -1}},
                       &error) ||
        !filter_apply(&role, &error) || !run(role.tool, &error) ||
        !pass_on(ROLE_SCRATCH "/log.json", &error) || !pass_on(ROLE_SCRATCH "/alerts.json", &error))
        return jail_fail(&error);
    jail_tell(MESSAGE_DONE, NULL, 0);
    return EXIT_SUCCESS;
}
