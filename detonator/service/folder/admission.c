#include "detonator/service/folder/admission.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "detonator/service/fields.h"
#include "detonator/service/log.h"
#include "detonator/service/order.h"
#include "detonator/service/storage/staging.h"
#include "detonator/service/storage/storage.h"

#define SUBMITTER "watched folder"
#define OPTIONS_FORMAT 1

/* O_PATH opens nothing, and pins what the name means while its kind is checked. */
int admission_open(int folder, const char *name, struct error *error)
{
    int handle = openat(folder, name, O_PATH | O_NOFOLLOW | O_CLOEXEC), fd = -1;
    char *path = xasprintf("/proc/self/fd/%d", handle);
    struct stat status;

    if (handle < 0 || fstat(handle, &status) < 0)
        error_system(error, "cannot examine %s", name);
    else if (!S_ISREG(status.st_mode))
        error_refuse(error, "%s is %s, not a regular file", name,
                     S_ISLNK(status.st_mode)    ? "a link"
                     : S_ISDIR(status.st_mode)  ? "a folder"
                     : S_ISFIFO(status.st_mode) ? "a pipe"
                                                : "a device or a socket");
    else if ((fd = open(path, O_RDONLY | O_CLOEXEC)) < 0 && !error_system(error, "cannot read %s", name))
        error->code = errno == EACCES ? ERROR_REFUSED : ERROR_FAILED;
    close_fd(&handle);
    free(path);
    return fd;
}

static bool read_options(const struct admission *admission, json_object *fields, struct error *error)
{
    int fd = admission_open(admission->folder, admission->options, error);
    struct buffer text = {0};
    bool ok = fd >= 0 &&
              (read_all(fd, LIMIT_FIELD_BYTES, &text) ||
               (errno == EFBIG ? error_refuse(error, "it is larger than %lu KiB", LIMIT_FIELD_BYTES / KIB)
                               : error_system(error, "cannot read it"))) &&
              fields_add_json(fields, &text, error);

    close_fd(&fd);
    buffer_free(&text);
    return ok;
}

static bool take_options(const struct service *service, const struct admission *admission, json_object *order,
                         struct error *error)
{
    json_object *fields = json_object_new_object();
    int64_t format = OPTIONS_FORMAT;

    if (*admission->key != '.')
        fields_add(fields, "net", admission->key, strcspn(admission->key, "/"), error);

    bool ok = (!admission->options || read_options(admission, fields, error)) &&
              order_take_fields(service, order, fields, error) &&
              fields_check_known(fields, ORDER_FIELDS " format", error) &&
              fields_number(fields, "format", 1, OPTIONS_FORMAT, &format, error);

    if (!ok && admission->options)
        error_prefix(error, "%s", admission->options);
    json_object_put(fields);
    return ok;
}

static bool copy(const struct service *service, int fd, const char *name, struct staging *staging,
                 struct error *error)
{
    char block[65536];
    struct stat status = {0};
    ssize_t count = 0;
    bool ok = fstat(fd, &status) == 0 || error_system(error, "cannot read %s", name);

    ok = ok &&
         (status.st_size > service->max_upload || (service_check_accepting(service, status.st_size, error) &&
                                                   staging_begin(staging, service->home, error)));
    while (ok && status.st_size <= service->max_upload && staging->size <= service->max_upload &&
           (count = read(fd, block, sizeof block)) > 0)
        ok = staging_add(staging, block, (size_t)count, error);
    return ok && (count >= 0 || error_system(error, "cannot read %s", name)) &&
           ((status.st_size <= service->max_upload && staging->size <= service->max_upload) ||
            error_refuse(error, "%s is too large: max-upload is %s", name,
                         options_get(service->options, OPTION_MAX_UPLOAD)));
}

static bool take_file(const struct service *service, const struct admission *admission, json_object *order,
                      struct error *error)
{
    int fd = admission_open(admission->folder, admission->file, error);
    struct staging staging = {0};
    json_object *file = NULL;
    bool ok = fd >= 0 && copy(service, fd, admission->file, &staging, error) &&
              (file = staging_finish(&staging, error)) &&
              order_add_file(order, "sample", admission->file, file, error);

    json_object_put(file);
    staging_abandon(&staging);
    close_fd(&fd);
    return ok;
}

/* What was wrong with its options must not be stored as if it had been checked. */
static void refuse(const struct service *service, json_object *order, const char *reason)
{
    json_object *plain = order_begin(service);

    json_share_each(order, plain, "options", "net");
    if (json_count(json_member(order, "tags")) > LIMIT_TAGS)
        json_share(order, "tags", plain);
    json_set_text(order, "refusal", reason);
    json_object_put(plain);
}

bool admission_submit(const struct inbox *inbox, const struct admission *admission, struct error *error)
{
    const struct service *service = inbox->service;
    json_object *orders = json_object_new_array(), *order = order_begin(service), *receipt = NULL;
    struct error of_file = {0}, of_options = {0};
    bool has_file = take_file(service, admission, order, &of_file),
         has_options = take_options(service, admission, order, &of_options);

    *error = has_file ? of_options : of_file;
    json_set_bytes(order, "name", admission->file);
    json_set_text(order, "input", admission->key);
    json_set_text(order, "folder", digest_of_text(service->watch).hex);
    json_append(orders, json_object_get(order));
    if (error->code == ERROR_REFUSED)
        refuse(service, order, error->message);
    if ((has_file && has_options) || error->code == ERROR_REFUSED)
        receipt =
            queue_submit(inbox->queue, &(struct submitting){.orders = orders, .submitter = SUBMITTER}, error);

    bool ok = receipt != NULL;

    if (ok) {
        LOG(json_member(order, "refusal") ? "refused" : "submitted",
            {"task", NUMBER(json_int(receipt, "task"))}, {"by", TEXT(SUBMITTER)},
            {"name", TEXT(admission->file)},
            {"sha256", TEXT(json_text(json_at(json_member(order, "files"), 0), "sha256"))},
            {"reason", TEXT(json_text(order, "refusal"))});
        service_ring(service);
    }
    json_object_put(receipt);
    json_object_put(orders);
    order_free(order);
    return ok;
}
