/* The doctor command: tries each thing that a run needs, and says how to mend what fails. */
#include <fcntl.h>
#include <string.h>
#include <unistd.h>

#include "common/jail/audit.h"
#include "common/jail/cgroups.h"
#include "common/layout.h"
#include "detonator/cli/self_test.h"
#include "detonator/cli/terminal.h"
#include "detonator/run/network.h"
#include "detonator/run/snapshot.h"
#include "detonator/service/queue/queue.h"
#include "detonator/service/storage/storage.h"
#include "detonator/settings/values.h"
#include "images/image.h"
#include "introspection/frames.h"

enum finding {
    FINE,
    NOTABLE,
    BROKEN
};

struct result {
    enum finding finding;
    struct error text;
    const char *remedy;
};

struct checkup {
    const struct invocation *invocation;
    struct run_request request;
    const struct engine *engine;
    struct stored image;
    struct result servers;
    struct error apparmor_remedy;
    struct strings details; /* lines to print below the latest result */
    size_t checks, broken;
    bool settings_work, jail_works, tap_works;
};

static void check_settings(struct checkup *checkup, struct result *result)
{
    const char *file = checkup->invocation->configuration;

    if (values_make_request(&checkup->invocation->options, &checkup->request, &result->text))
        error_set(&result->text, "%s", file ? file : "no detonator.conf, so the defaults apply");
    else
        *result = (struct result){BROKEN, result->text, "correct that setting"};
    checkup->settings_work = result->finding != BROKEN;
    if (!checkup->settings_work)
        checkup->request.engine = "auto";
}

static void check_state(struct checkup *checkup, struct result *result)
{
    const char *home = checkup->invocation->home;

    if (make_folders(home, &result->text) &&
        (access(home, W_OK | X_OK) == 0 || error_system(&result->text, "cannot write in %s", home)))
        error_set(&result->text, "%s", home);
    else
        *result = (struct result){BROKEN, result->text, "export DETONATOR_HOME=/a/folder/of/yours"};
}

static void note_if_missing(struct strings *missing, const char *path)
{
    if (access(path, X_OK) < 0)
        strings_add(missing, "%s: %m", path);
}

static void check_programs(struct checkup *checkup, struct result *result)
{
    for (enum role_id id = 0; id < ROLES; id++) {
        const struct role_description *role = role_describe(id);
        char *program = layout_program(role->program);

        if (id != ROLE_MACHINE_KVM_BOOT)
            note_if_missing(&checkup->details, program);
        if (role->tool)
            note_if_missing(&checkup->details, role_tool(role));
        free(program);
    }
    if (checkup->details.count)
        *result = (struct result){BROKEN,
                                  {.message = "a jail cannot start these:"},
                                  "install the package again, or run ./detonate --set-up in the checkout"};
    else
        error_set(&result->text, "all that the jails start are installed");
}

static void check_engine(struct checkup *checkup, struct result *result)
{
    const struct engine *best = engine_at(0);
    const char *wanted = checkup->request.engine;

    checkup->engine = engine_choose(wanted, &result->text);
    if (!checkup->engine) {
        result->finding = BROKEN;
        for (size_t i = 0; engine_at(i); i++)
            if (strcmp(wanted, "auto") == 0 || strcmp(wanted, engine_at(i)->name) == 0)
                result->remedy = engine_at(i)->remedy;
    } else if (!best->usable(&result->text)) {
        error_prefix(&result->text, "%s, which is slower and a weaker boundary; %s cannot run here",
                     checkup->engine->name, best->name);
        *result = (struct result){NOTABLE, result->text, best->remedy};
    } else {
        error_set(&result->text, "%s", checkup->engine->name);
    }
}

static const char *apparmor_remedy(struct checkup *checkup)
{
    char *script = layout_data("apparmor-profile.sh");

    error_set(&checkup->apparmor_remedy,
              "%s | sudo tee /etc/apparmor.d/detonator && sudo apparmor_parser -r /etc/apparmor.d/detonator",
              script);
    free(script);
    return checkup->apparmor_remedy.message;
}

static const char *namespace_remedy(struct checkup *checkup)
{
    const struct {
        const char *path, *forbidding, *remedy;
    } switches[] = {
        {"/proc/sys/kernel/unprivileged_userns_clone", "0\n",
         "sudo sysctl kernel.unprivileged_userns_clone=1"},
        {"/proc/sys/kernel/apparmor_restrict_unprivileged_userns", "1\n", apparmor_remedy(checkup)},
        {"/proc/sys/user/max_user_namespaces", "0\n", "sudo sysctl user.max_user_namespaces=15000"},
    };
    const char *remedy = "allow user namespaces and mounts; a container needs --privileged for that";

    for (size_t i = 0; i < COUNT_OF(switches); i++) {
        struct buffer value = {0};
        struct error absent;

        if (read_file(AT_FDCWD, switches[i].path, 64, &value, &absent) &&
            strcmp(buffer_text(&value), switches[i].forbidding) == 0)
            remedy = switches[i].remedy;
        buffer_free(&value);
    }
    return remedy;
}

/* A receiver answers a greeting from inside its jail, and then waits there to be looked at. */
static bool try_jail(struct strings *layers, struct error *error)
{
    struct buffer greeting = {0};
    int ends[2] = {-1, -1};

    frame_add(&greeting, WIRE_HELLO, &(uint32_t){WIRE_VERSION}, sizeof(uint32_t), NULL, 0);

    bool piped = (pipe2(ends, O_CLOEXEC) == 0 && write_all(ends[1], greeting.data, greeting.length)) ||
                 error_system(error, "cannot make a pipe");
    struct role *role = piped ? role_spawn(ROLE_RECEIVER, NULL, ends, 1, error) : NULL;
    bool ok = role && role_receive(role, role_answer_deadline(), error) &&
              audit_process(role_pid(role), layers, error);

    role_end(role);
    close_fd(&ends[0]);
    close_fd(&ends[1]);
    buffer_free(&greeting);
    return ok;
}

static void check_jail(struct checkup *checkup, struct result *result)
{
    checkup->jail_works = try_jail(&checkup->details, &result->text);
    if (checkup->jail_works)
        error_set(&result->text, "these layers are in force, as the kernel reports them:");
    else
        *result = (struct result){BROKEN, result->text, namespace_remedy(checkup)};
}

static void check_cgroups(struct checkup *checkup, struct result *result)
{
    const char *remedy =
        "systemd-run --user --scope -p Delegate=yes detonator ...; for a service, Delegate=yes";

    if (!command_adopt_cgroups(checkup->invocation, &result->text)) {
        *result = (struct result){BROKEN, result->text, remedy};
    } else if (cgroups_adopt(&result->text) == CGROUPS_IN_USE) {
        error_set(&result->text,
                  "each jail has its own, which limits its memory, threads and processor time");
    } else {
        error_prefix(&result->text, "not in use, so resource limits alone bound a jail");
        *result = (struct result){NOTABLE, result->text, remedy};
    }
}

static void check_account(struct checkup *checkup, struct result *result)
{
    (void)checkup;
    if (geteuid() != 0)
        error_set(&result->text, "user %u, not root", geteuid());
    else
        *result = (struct result){NOTABLE,
                                  {.message = "root, which only setting up the lab needs"},
                                  "use an account of its own; SECURITY.md says how"};
}

static bool try_network(const struct run_request *request, struct error *error)
{
    struct network_plan plan;
    struct network_roles roles = {0};
    bool ok = network_plan_make(request, &(struct progress){0}, &plan, error) &&
              network_start(&plan, profile_make(USUAL_MACHINE).shape.texts[MACHINE_MAC], &roles, error) >= 0;

    role_end(roles.internet);
    role_end(roles.recorder);
    network_plan_free(&plan);
    return ok;
}

static void check_tap(struct checkup *checkup, struct result *result)
{
    if (!checkup->jail_works)
        *result = (struct result){NOTABLE, {.message = "not tried, since it needs the jail"}, NULL};
    else if ((checkup->tap_works = try_network(&(struct run_request){.net = NET_AIR_GAPPED}, &result->text)))
        error_set(&result->text, "it can be made and recorded");
    else
        *result = (struct result){BROKEN, result->text,
                                  access("/dev/net/tun", F_OK) == 0 ? "sudo chmod 666 /dev/net/tun"
                                                                    : "sudo modprobe tun"};
}

static void check_network(struct checkup *checkup, struct result *result)
{
    checkup->request.home = checkup->invocation->home;
    if (!checkup->tap_works || !checkup->settings_work)
        *result =
            (struct result){NOTABLE, {.message = "not tried, since it needs the settings and the tap"}, NULL};
    else if (try_network(&checkup->request, &result->text))
        error_set(&result->text, "the %s mode can be set up", net_mode_name(checkup->request.net));
    else
        *result = (struct result){BROKEN, result->text,
                                  result->text.code == ERROR_FIREWALL
                                      ? "sudo modprobe -a nf_tables nft_tproxy nft_socket nft_masq veth"
                                      : NULL};
}

static void check_image(struct checkup *checkup, struct result *result)
{
    const char *name = checkup->request.image;

    if (image_verify(checkup->invocation->home, name, &checkup->image, &result->text)) {
        error_set(&result->text, "%s %s", name, json_text(checkup->image.manifest, "digest"));
    } else {
        error_prefix(&result->text, "%s", name);
        *result = (struct result){BROKEN, result->text, "detonator image build"};
    }
}

static void check_snapshot(struct checkup *checkup, struct result *result)
{
    struct snapshot_choice choice = {checkup->invocation->home, checkup->engine, &checkup->image,
                                     USUAL_MACHINE, false};

    if (!checkup->engine || !checkup->image.manifest) {
        *result =
            (struct result){NOTABLE, {.message = "not tried, since it needs an engine and the image"}, NULL};
    } else if (values_take_machine(&checkup->invocation->options, &choice.machine, &result->text) &&
               snapshot_verify(&choice, &result->text)) {
        error_set(&result->text, "its hashes are right");
    } else {
        error_prefix(&result->text, "the next run will take a new one");
        result->finding = NOTABLE;
    }
}

/* Opening a shared queue starts the command again in the second program, so it precedes any output. */
static struct result try_servers(const struct invocation *invocation)
{
    struct result result = {FINE, {.message = "in the state folder"}, NULL};

    if (!options_get(&invocation->options, OPTION_QUEUE) && !options_get(&invocation->options, OPTION_STORE))
        return result;

    struct queue *queue = command_open_queue(invocation, &result.text);
    struct storage *storage = queue ? queue_storage(queue) : NULL;

    if (storage && storage->fetch_rules(storage, &result.text))
        error_set(&result.text, "it answers, and so does its store, %s", storage->name);
    else
        result = (struct result){BROKEN, result.text, "start that server, or correct the setting"};
    queue_close(queue);
    return result;
}

static void check_queue(struct checkup *checkup, struct result *result)
{
    *result = checkup->servers;
}

static void report(struct checkup *checkup, const char *name, const struct result *result)
{
    static const char *const marks[] = {[FINE] = "ok", [NOTABLE] = "note", [BROKEN] = "FAIL"};

    terminal_line(stdout, "%-5s %-9s %s", marks[result->finding], name, result->text.message);
    for (size_t line = 0; line < checkup->details.count; line++)
        terminal_line(stdout, "%15s %s", "", checkup->details.items[line]);
    strings_free(&checkup->details);
    if (result->remedy)
        terminal_line(stdout, "%15s to mend: %s", "", result->remedy);
    fflush(stdout);
    checkup->checks++;
    checkup->broken += result->finding == BROKEN;
}

static void run_self_test(struct checkup *checkup)
{
    bool can_run = checkup->engine && checkup->image.manifest && checkup->tap_works;

    self_test_describe_host(&checkup->details);
    report(checkup, "self-test",
           can_run
               ? &(struct result){.text.message = "it runs on this computer:"}
               : &(struct result){BROKEN,
                                  {.message = "not tried, since it needs an engine, the tap and the image"},
                                  NULL});
    for (size_t step = 0; can_run && self_test_step_name(step); step++) {
        struct result result = {.finding = FINE};

        if (!self_test_run_step(checkup->invocation, step, &result.text))
            result.finding = BROKEN;
        report(checkup, self_test_step_name(step), &result);
    }
}

bool command_doctor(struct invocation *invocation, struct error *error)
{
    static const struct {
        const char *name;
        void (*check)(struct checkup *, struct result *);
    } checks[] = {{"settings", check_settings}, {"state", check_state},       {"programs", check_programs},
                  {"engine", check_engine},     {"account", check_account},   {"cgroups", check_cgroups},
                  {"jail", check_jail},         {"tap", check_tap},           {"network", check_network},
                  {"image", check_image},       {"snapshot", check_snapshot}, {"queue", check_queue}};
    struct checkup checkup = {.invocation = invocation, .servers = try_servers(invocation)};

    for (size_t i = 0; i < COUNT_OF(checks); i++) {
        struct result result = {.finding = FINE};

        checks[i].check(&checkup, &result);
        report(&checkup, checks[i].name, &result);
    }
    if (options_get(&invocation->options, OPTION_SELF_TEST))
        run_self_test(&checkup);
    stored_close(&checkup.image);
    return !checkup.broken || error_set(error, "%zu of %zu checks failed", checkup.broken, checkup.checks);
}
