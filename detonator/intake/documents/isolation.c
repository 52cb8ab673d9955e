#include "detonator/intake/documents/isolation.h"

#include <fcntl.h>
#include <signal.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include "common/limits.h"
#include "common/text.h"

#define LISTS "links", "active", "forms", "codes", "pictures", "unread"
#define MOST_CLAUSES 5

/* What comes through the pipe: this, a name with its NUL, and a file or the JSON of {name: fact}. */
struct item {
    size_t is_file, name_bytes, content_bytes;
};

static void send_item(int fd, bool is_file, const char *name, struct cursor content)
{
    if (!write_all(fd, &(struct item){is_file, strlen(name) + 1, content.left}, sizeof(struct item)) ||
        !write_all(fd, name, strlen(name) + 1) || !write_all(fd, content.data, content.left))
        _exit(EXIT_FAILURE);
}

static void send_fact(void *fd, const char *key, json_object *value)
{
    char *text = xasprintf("{\"%s\":%s}", key, json_compact(value));

    send_item(*(int *)fd, false, key, cursor_of_text(text));
    free(text);
}

static void send_file(void *fd, const char *name, struct cursor content)
{
    send_item(*(int *)fd, true, name, content);
}

static _Noreturn void become_reader(struct document document, const struct document_source *source, int fd)
{
    setrlimit(RLIMIT_CPU, &(struct rlimit){LIMIT_DOCUMENT_SECONDS, LIMIT_DOCUMENT_SECONDS + 1});
    close(STDERR_FILENO);
    document.tell = send_fact;
    document.embed = send_file;
    document.context = &fd;
    document_read(&document, source);
    _exit(EXIT_SUCCESS);
}

static void gather(json_object *facts, const char *key, json_object *value)
{
    json_object *list = json_member(facts, key);

    if (!json_object_is_type(list, json_type_array))
        json_set(facts, key, json_object_get(value));
    else if (!text_is(key, "unread") || json_count(list) < MOST_CLAUSES)
        json_append(list, json_object_get(value));
}

static bool read_exactly(int fd, void *bytes, size_t length)
{
    for (ssize_t count; length; length -= (size_t)count, bytes = (char *)bytes + count)
        if ((count = read(fd, bytes, length)) <= 0)
            return false;
    return true;
}

static bool receive_item(int fd, const struct document *document, json_object *facts)
{
    struct item item;
    char name[LIMIT_LABEL_BYTES + 1] = "";

    if (!read_exactly(fd, &item, sizeof item) || item.name_bytes > sizeof name ||
        item.content_bytes > LIMIT_UNPACKED_BYTES || !read_exactly(fd, name, item.name_bytes) ||
        name[sizeof name - 1])
        return false;

    uint8_t *content = xcalloc(item.content_bytes + 1, 1);
    bool ok = read_exactly(fd, content, item.content_bytes);
    json_object *fact = ok && !item.is_file ? json_parse_object(content, item.content_bytes) : NULL;

    if (ok && item.is_file)
        document->embed(document->context, name, (struct cursor){content, item.content_bytes});
    if (fact)
        gather(facts, name, json_member(fact, name));
    json_object_put(fact);
    free(content);
    return ok && (fact || item.is_file);
}

json_object *document_read_isolated(const struct document *document, const struct document_source *source)
{
    json_object *facts = json_object_new_object();
    int ends[2] = {-1, -1}, status = -1;
    pid_t child = pipe2(ends, O_CLOEXEC) == 0 ? fork() : -1;

    if (child == 0) {
        close(ends[0]);
        become_reader(*document, source, ends[1]);
    }
    close_fd(&ends[1]);
    FOR_EACH_WORD (key, LISTS)
        json_set_array(facts, key);
    while (child > 0 && receive_item(ends[0], document, facts))
        continue;
    close_fd(&ends[0]);
    if (child < 0 || waitpid(child, &status, 0) != child || status)
        json_append_text(json_member(facts, "unread"),
                         WIFSIGNALED(status) && WTERMSIG(status) == SIGXCPU
                             ? "reading it took more than " G_STRINGIFY(LIMIT_DOCUMENT_SECONDS) " s"
                             : "it is so damaged, large or deeply nested that its reader gave up");
    return facts;
}
