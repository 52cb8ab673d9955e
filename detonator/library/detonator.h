/*
 * libdetonator: runs and live guests, with no service. Build with `pkg-config --cflags --libs detonator`.
 *
 * Each call starts the `detonator` program and waits for it, so nothing of a sample's is read in your
 * process. The library never exits, prints, or handles or blocks a signal. Threads may share a handle.
 *
 * `options` are those of the command with the same name, as in {"--net", "air-gapped", NULL}; NULL is none.
 * Whatever a result says of a sample is the sample's own text: do not trust it.
 */
#ifndef DETONATOR_H
#define DETONATOR_H

#include <stddef.h>

#ifdef __cplusplus
extern "C" {
#endif

struct detonator;
struct detonator_result;

enum detonator_status {
    DETONATOR_OK = 0,      /* whatever the verdict */
    DETONATOR_REFUSED = 2, /* the arguments are at fault */
    DETONATOR_FAILED = 3
};

/* `home` is the state folder, and `program` the path of `detonator`. NULL is the usual one. NULL if memory is
 * short. */
struct detonator *detonator_open(const char *home, const char *program);
void detonator_close(struct detonator *detonator);

/* These three give report.json as their output, and have a folder. A sample's arguments follow "--" in
 * `options`. */
struct detonator_result *detonator_run(const struct detonator *detonator, const char *sample,
                                       const char *const *options);
struct detonator_result *detonator_guest_report(const struct detonator *detonator, const char *id,
                                                const char *const *options);
struct detonator_result *detonator_guest_end(const struct detonator *detonator, const char *id,
                                             const char *const *options);

/* These two give the new guest's id. `sample` may be NULL. The guest outlasts the handle and your process. */
struct detonator_result *detonator_guest_start(const struct detonator *detonator, const char *sample,
                                               const char *const *options);
struct detonator_result *detonator_guest_fork(const struct detonator *detonator, const char *id,
                                              const char *const *options);

/* `command` ends with NULL. The result has its output, errors and exit code. */
struct detonator_result *detonator_guest_exec(const struct detonator *detonator, const char *id,
                                              const char *const *command, const char *const *options,
                                              const void *input, size_t input_length);
struct detonator_result *detonator_guest_put(const struct detonator *detonator, const char *id,
                                             const char *path, const void *bytes, size_t length);
/* The file is the output. */
struct detonator_result *detonator_guest_get(const struct detonator *detonator, const char *id,
                                             const char *path);

struct detonator_result *detonator_guest_pause(const struct detonator *detonator, const char *id);
struct detonator_result *detonator_guest_resume(const struct detonator *detonator, const char *id);
struct detonator_result *detonator_guest_wait(const struct detonator *detonator, const char *id,
                                              const char *const *options);
struct detonator_result *detonator_guest_checkpoint(const struct detonator *detonator, const char *id,
                                                    const char *name);
struct detonator_result *detonator_guest_restore(const struct detonator *detonator, const char *id,
                                                 const char *name, const char *const *options);
/* The output is a JSON array. */
struct detonator_result *detonator_guest_list(const struct detonator *detonator);

/*
 * Any other command, as in {"diff", "a", "b", "--json", NULL}. After `milliseconds`, unless that is negative,
 * it is ended and has failed. So it is after 512 MiB of output.
 */
struct detonator_result *detonator_call(const struct detonator *detonator, const char *const *words,
                                        const void *input, size_t input_length, int milliseconds);

/* A call returns NULL only if memory is short. All of these accept that, and none returns NULL. */
enum detonator_status detonator_result_status(const struct detonator_result *result);
/* Why it failed, or "". */
const char *detonator_result_message(const struct detonator_result *result);
/* A NUL follows the last byte. `length` may be NULL. */
const char *detonator_result_output(const struct detonator_result *result, size_t *length);
const char *detonator_result_errors(const struct detonator_result *result, size_t *length);
int detonator_result_exit_code(const struct detonator_result *result);
const char *detonator_result_folder(const struct detonator_result *result);
void detonator_result_free(struct detonator_result *result);

#ifdef __cplusplus
}
#endif

#endif
