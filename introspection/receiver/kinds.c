#include "introspection/receiver/kinds.h"

#include "common/memory.h"
#include "common/run_folder.h"

#define TEXT(name)                                                                                           \
    {                                                                                                        \
        name, PART_TEXT                                                                                      \
    }
#define PATH TEXT("path")
#define DRIVERS_PARTS                                                                                        \
    {                                                                                                        \
        TEXT("op"), TEXT("name"), TEXT("value"), TEXT("data")                                                \
    }
#define ADDRESS                                                                                              \
    {                                                                                                        \
        "address", PART_SOCKET                                                                               \
    }

static const struct kind kinds[KIND_END] = {
    [KIND_FORK] = {"fork", RANK_ACT, {"parent"}, {TEXT("name")}, NULL},
    [KIND_EXEC] = {"exec",
                   RANK_VITAL,
                   {"replaced"},
                   {TEXT("exe"), TEXT("invoked"), TEXT("cwd"), {"argv", PART_ARGUMENTS}},
                   NULL},
    [KIND_EXIT] = {"exit", RANK_ACT, {"status"}, {{0}}, NULL},
    [KIND_OPEN] = {"open", RANK_LOOK, {0}, {PATH}, NULL},
    [KIND_FIND] = {"find", RANK_LOOK, {0}, {PATH}, NULL},
    [KIND_WRITE] = {"write", RANK_ACT, {0}, {PATH}, NULL},
    [KIND_TRUNCATE] = {"truncate", RANK_ACT, {0}, {PATH}, NULL},
    [KIND_DELETE] = {"delete", RANK_ACT, {0}, {PATH}, NULL},
    [KIND_MAKE] = {"make", RANK_ACT, {"mode"}, {PATH}, NULL},
    [KIND_RENAME] = {"rename", RANK_ACT, {0}, {PATH, TEXT("to")}, NULL},
    [KIND_LINK] = {"link", RANK_ACT, {0}, {PATH, TEXT("target")}, NULL},
    [KIND_SYMLINK] = {"symlink", RANK_ACT, {0}, {PATH, TEXT("target")}, NULL},
    [KIND_CHMOD] = {"chmod", RANK_ACT, {"mode"}, {PATH}, NULL},
    [KIND_CHOWN] = {"chown", RANK_ACT, {"owner"}, {PATH}, NULL},
    [KIND_XATTR] = {"xattr", RANK_ACT, {0}, {PATH, TEXT("name")}, NULL},
    [KIND_CHATTR] = {"chattr", RANK_ACT, {"flags"}, {PATH}, NULL},
    [KIND_TIMES] = {"times", RANK_ACT, {0}, {PATH}, NULL},
    [KIND_CONNECT] = {"connect", RANK_VITAL, {0}, {ADDRESS}, NULL},
    [KIND_CONNECTED] = {"connected", RANK_ACT, {0}, {ADDRESS}, NULL},
    [KIND_SEND] = {"send", RANK_VITAL, {0}, {ADDRESS}, NULL},
    [KIND_LISTEN] = {"listen", RANK_VITAL, {0}, {ADDRESS}, NULL},
    [KIND_SOCKET] = {"socket", RANK_ACT, {"family", "type", "protocol"}, {{0}}, NULL},
    [KIND_UNIX_CONNECT] = {"unix_connect", RANK_LOOK, {0}, {PATH}, NULL},
    [KIND_UNIX_BIND] = {"unix_bind", RANK_ACT, {0}, {PATH}, NULL},
    [KIND_SIGNAL] = {"signal", RANK_ACT, {"target", "signal"}, {TEXT("name")}, NULL},
    [KIND_NAME] = {"name", RANK_ACT, {0}, {TEXT("name")}, NULL},
    [KIND_CREDENTIALS] = {"credentials", RANK_ACT, {"user", "group", "capabilities"}, {{0}}, NULL},
    [KIND_PTRACE] = {"ptrace", RANK_ACT, {"target"}, {TEXT("name")}, NULL},
    [KIND_INJECT] = {"inject", RANK_ACT, {"target", "start", "length"}, {{0}}, NULL},
    [KIND_CODE] = {"code", RANK_ACT, {"start", "length"}, {PATH}, NULL},
    [KIND_MODULE] = {"module", RANK_ACT, {0}, {TEXT("name")}, NULL},
    [KIND_BPF] = {"bpf", RANK_ACT, {"type"}, {{0}}, NULL},
    [KIND_MOUNT] = {"mount", RANK_ACT, {"flags"}, {PATH, TEXT("source"), TEXT("type")}, NULL},
    [KIND_UNMOUNT] = {"unmount", RANK_ACT, {0}, {PATH}, NULL},
    [KIND_NAMESPACE] = {"namespace", RANK_ACT, {"flags"}, {TEXT("call")}, NULL},
    [KIND_CHROOT] = {"chroot", RANK_ACT, {0}, {PATH}, NULL},
    [KIND_TAMPER] = {"tamper", RANK_ACT, {0}, {TEXT("how")}, NULL},
    [KIND_OUTPUT] = {"output", RANK_VITAL, {"fd"}, {TEXT("data")}, NULL},
    [KIND_USER] = {"user", RANK_VITAL, {"id"}, {TEXT("name")}, NULL},
    [KIND_SCHEDULE] = {"schedule", RANK_VITAL, {0}, {TEXT("line")}, NULL},
    [KIND_DROPPED] = {"dropped", RANK_VITAL, {"size"}, {PATH}, RUN_DROPPED},
    [KIND_ORIGINAL] = {"original", RANK_VITAL, {"size"}, {PATH}, RUN_ORIGINALS},
    [KIND_MEMORY] = {"memory", RANK_VITAL, {"size"}, {{"regions", PART_REGIONS}}, RUN_MEMORY},
    [KIND_TRIGGER] = {"trigger", RANK_VITAL, {"login", "ours"}, {PATH}, NULL},
    [KIND_LAUNCH] =
        {"launch", RANK_VITAL, {"parent", "windows_pid"}, {TEXT("exe"), TEXT("command"), TEXT("cwd")}, NULL},
    [KIND_REGISTRY] =
        {"registry", RANK_ACT, {"type"}, {TEXT("op"), TEXT("key"), TEXT("name"), TEXT("value")}, NULL},
    [KIND_MUTEX] = {"mutex", RANK_ACT, {"opened", "existed"}, {TEXT("name")}, NULL},
    [KIND_WINDOW] = {"window", RANK_ACT, {0}, {TEXT("title")}, NULL},
    [KIND_SCREEN] = {"screen", RANK_VITAL, {"size", "width", "height"}, {{0}}, RUN_SCREENS},
    [KIND_COMPLAINT] = {"complaint", RANK_LOOK, {0}, {TEXT("data")}, NULL},
    [KIND_QUESTION] = {"question", RANK_ACT, {0}, {{0}}, NULL},
    [KIND_SHORTAGE] = {"shortage", RANK_VITAL, {0}, {TEXT("of")}, NULL},
    [KIND_ASLEEP] = {"asleep", RANK_VITAL, {"left", "length", "earlier"}, {{0}}, NULL},
    [KIND_SCRIPT] = {"script", RANK_LOOK, {0}, {TEXT("how"), TEXT("data")}, NULL},
    [KIND_BUILTIN] = {"builtin", RANK_LOOK, {0}, {TEXT("name"), {"argv", PART_ARGUMENTS}}, NULL},
    [KIND_INQUIRY] = {"inquiry", RANK_LOOK, {0}, {TEXT("of")}, NULL},
    [KIND_DESKTOP] = {"desktop", RANK_VITAL, {"status"}, DRIVERS_PARTS, NULL},
    [KIND_PICTURE] = {"picture", RANK_VITAL, {"size"}, DRIVERS_PARTS, RUN_SCREENS},
    [KIND_OBTAINED] = {"obtained", RANK_VITAL, {"size"}, DRIVERS_PARTS, RUN_DROPPED},
    [KIND_NOTICE] = {"notice", RANK_VITAL, {0}, DRIVERS_PARTS, NULL},
    [KIND_CALL] = {"call",
                   RANK_LOOK,
                   {"id"},
                   {TEXT("op"), TEXT("name"), TEXT("value"), {"argv", PART_ARGUMENTS}},
                   NULL},
    [KIND_WINDOWS] =
        {"windows", RANK_ACT, {"target", "length"}, {TEXT("op"), TEXT("name"), TEXT("value")}, NULL},
    [KIND_LOADED] = {"loaded", RANK_VITAL, {"size"}, {TEXT("op")}, RUN_DROPPED},
};

const struct kind *kind_describe(unsigned number)
{
    return number < KIND_END && kinds[number].name ? &kinds[number] : NULL;
}

const char *flag_name(unsigned bit)
{
    static const char *const names[] = {"cut",        "sample", "read",    "write",  "create", "execute",
                                        "folder",     "script", "deleted", "memfd",  "remove", "input_socket",
                                        "input_pipe", "served", "more",    "analyst"};

    return bit < COUNT_OF(names) ? names[bit] : NULL;
}
