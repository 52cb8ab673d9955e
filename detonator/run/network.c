#include "detonator/run/network.h"

#include <arpa/inet.h>
#include <fcntl.h>
#include <net/if.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include "capture/internet/authority.h"
#include "capture/internet/role.h"
#include "capture/recorder/role.h"
#include "common/layout.h"
#include "common/text.h"
#include "detonator/run/replayed.h"
#include "detonator/run/sent_responses.h"

static bool read_certificate(struct network_plan *plan, struct error *error)
{
    struct cursor bytes;

    if (!map_file(plan->authority.fds[AUTHORITY_CERTIFICATE], &bytes, error))
        return false;
    buffer_add(&plan->certificate, bytes.data, bytes.left);
    unmap_file(bytes);
    return true;
}

/* A submitter's file takes the place of the operator's. */
static bool read_responses(const struct run_request *request, struct responses *responses,
                           struct error *error)
{
    if (request->sent_responses.count)
        return sent_responses_read(&request->sent_response_names, &request->sent_responses, responses, error);
    return !request->responses || responses_read(request->responses, responses, error);
}

bool network_plan_make(const struct run_request *request, const struct progress *progress,
                       struct network_plan *plan, struct error *error)
{
    *plan = (struct network_plan){.mode = request->net, .policy = &request->policy};
    if (net_mode_is_lab(plan->mode))
        return if_nametoindex(lab_bridge_name(plan->mode)) ||
               error_set(error, "the lab's %s network is down; run: detonator lab up",
                         net_mode_name(plan->mode));
    return plan->mode != NET_SIMULATED ||
           (read_responses(request, &plan->responses, error) &&
            (!request->replay || replayed_pack(request->replay, &plan->replayed, error)) &&
            authority_obtain(request->home, progress, &plan->authority, error) &&
            read_certificate(plan, error));
}

void network_plan_free(struct network_plan *plan)
{
    responses_free(&plan->responses);
    buffer_free(&plan->replayed);
    stored_close(&plan->authority);
    buffer_free(&plan->certificate);
}

static int receive_descriptor(struct role *recorder, uint32_t type, struct error *error)
{
    const struct message *message = role_receive(recorder, role_answer_deadline(), error);

    if (!message || ((message->type != type || message->fd < 0) && !role_misbehaved(recorder, error)))
        return -1;
    return message->fd;
}

/* Returns lab-link's wait status. After a success `said` is the run's address, and otherwise why it has none.
 */
static int run_lab_link(enum net_mode mode, int namespace, struct buffer *said)
{
    char *program = layout_program("lab-link");
    posix_spawn_file_actions_t actions;
    int ends[2], status = -1;
    pid_t child;

    if (pipe2(ends, O_CLOEXEC) < 0 || posix_spawn_file_actions_init(&actions) != 0 ||
        posix_spawn_file_actions_adddup2(&actions, namespace, STDIN_FILENO) != 0 ||
        posix_spawn_file_actions_adddup2(&actions, ends[1], STDOUT_FILENO) != 0)
        abort();

    int failure = posix_spawn(&child, program, &actions, NULL,
                              (char *[]){program, (char *)net_mode_name(mode), NULL}, (char *[]){NULL});

    close_fd(&ends[1]);
    if (failure)
        buffer_printf(said, "cannot start %s: %s", program, strerror(failure));
    else if (read_all(ends[0], 4 * KIB, said), waitpid(child, &status, 0) < 0)
        status = -1;
    close_fd(&ends[0]);
    posix_spawn_file_actions_destroy(&actions);
    free(program);
    return status;
}

static bool join_lab(const struct network_plan *plan, struct role *recorder, struct error *error)
{
    int namespace = receive_descriptor(recorder, RECORDER_NAMESPACE, error);
    struct recorder_link link = {.policy = *plan->policy};
    struct buffer said = {0};

    if (namespace < 0)
        return false;

    int status = run_lab_link(plan->mode, namespace, &said);
    char *line = text_last_line(buffer_text(&said));
    bool ok = status == 0 && inet_pton(AF_INET, line, &link.address) == 1
                  ? role_send(recorder, RECORDER_LINKED, &link, sizeof link, error)
                  : error_with_code(error,
                                    WEXITSTATUS(status) == EXIT_FAILURE + ERROR_FIREWALL ? ERROR_FIREWALL
                                                                                         : ERROR_FAILED,
                                    "cannot join the lab's %s network: %s", net_mode_name(plan->mode), line);

    free(line);
    buffer_free(&said);
    return ok;
}

static bool keep_descriptor(int *kept, int fd, struct error *error)
{
    return fd >= 0 &&
           ((*kept = fcntl(fd, F_DUPFD_CLOEXEC, 0)) >= 0 || error_system(error, "cannot keep a descriptor"));
}

static bool start_internet(const struct network_plan *plan, struct network_roles *roles, struct error *error)
{
    const struct buffer *bodies = &plan->responses.bodies;
    char *rules =
        xasprintf("{\"rules\":%s}", plan->responses.rules ? json_compact(plan->responses.rules) : "[]");
    int fds[INTERNET_FILES];

    memset(fds, -1, sizeof fds);

    bool ok = true;

    for (int i = 0; ok && i < INTERNET_AUTHORITY; i++)
        ok = keep_descriptor(
            &fds[i],
            receive_descriptor(roles->recorder, i % 2 ? RECORDER_DATAGRAMS : RECORDER_LISTENER, error),
            error);
    ok = ok && keep_descriptor(&fds[INTERNET_AUTHORITY], plan->authority.fds[AUTHORITY_KEYS], error) &&
         (fds[INTERNET_RESPONSES] = memory_file(rules, strlen(rules), error)) >= 0 &&
         (fds[INTERNET_BODIES] = memory_file(bodies->data, bodies->length, error)) >= 0 &&
         (fds[INTERNET_REPLAY] = memory_file(plan->replayed.data, plan->replayed.length, error)) >= 0 &&
         (roles->internet = role_spawn(ROLE_INTERNET, NULL, fds, INTERNET_FILES, error));

    for (size_t i = 0; i < INTERNET_FILES; i++)
        close_fd(&fds[i]);
    free(rules);
    return ok;
}

int network_start(const struct network_plan *plan, const char *mac, struct network_roles *roles,
                  struct error *error)
{
    roles->recorder = role_spawn(
        ROLE_RECORDER, (char *[]){(char *)net_mode_name(plan->mode), (char *)mac, NULL}, NULL, 0, error);

    bool ok = roles->recorder && (!net_mode_is_lab(plan->mode) || join_lab(plan, roles->recorder, error)) &&
              (plan->mode != NET_SIMULATED || start_internet(plan, roles, error));

    return ok ? receive_descriptor(roles->recorder, RECORDER_TAP, error) : -1;
}
