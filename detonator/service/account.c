#include <grp.h>
#include <pwd.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "detonator/service/service.h"

/* A process that has changed its identity is not dumpable, and could not set up its children's namespaces. */
bool service_leave_root(const char *home, struct error *error)
{
    struct stat folder;

    if (geteuid() != 0 || stat(home, &folder) < 0 || folder.st_uid == 0)
        return true;

    const struct passwd *account = getpwuid(folder.st_uid);
    gid_t group = account ? account->pw_gid : folder.st_gid;

    return ((account ? initgroups(account->pw_name, group) : setgroups(0, NULL)) == 0 && setgid(group) == 0 &&
            setuid(folder.st_uid) == 0 && prctl(PR_SET_DUMPABLE, 1) == 0) ||
           error_system(error, "cannot become the owner of %s", home);
}
