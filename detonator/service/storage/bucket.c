#include "detonator/service/storage/bucket.h"

#include <ctype.h>
#include <curl/curl.h>
#include <errno.h>
#include <fcntl.h>
#include <libxml/parser.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "common/limits.h"
#include "common/memory.h"
#include "common/stored/digest.h"
#include "common/text.h"

#define SCHEME "s3://"
#define BUCKET_LETTERS "abcdefghijklmnopqrstuvwxyz0123456789.-"
#define PREFIX_BYTES 500
#define TRIES 4
#define FIRST_PAUSE_MICROSECONDS 250000
#define SILENT_SECONDS 30L
#define ANSWER_BYTES (8 * MIB)
#define OBJECT_BYTES (5120 * MIB) /* the most that S3 takes in one request */
#define NOT_FOUND 404

struct bucket {
    CURL *curl;
    char *name, *address; /* its s3 URL, and its http one */
    char *prefix;         /* empty, or ends with a slash */
    char *signing, *token_header;
};

struct request {
    const char *method, *key; /* with no key, it is about the bucket */
    const char *query;
    const char *sha256; /* of the file that is sent, or that is to come; or NULL */
    int sent, received; /* files, or 0 */

    CURL *curl;
    long status;
    size_t length;
    struct buffer answer; /* unless it went to the file */
};

static const char *variable(const char *name, const char *otherwise)
{
    const char *value = getenv(name);

    return value && *value ? value : otherwise;
}

bool bucket_takes(const char *url)
{
    size_t length = text_fits(url, SCHEME "*") ? strspn(url += strlen(SCHEME), BUCKET_LETTERS) : 0;

    return length && strchr("/", url[length]) && strlen(url) <= PREFIX_BYTES &&
           !text_fits_any(url, "*/. */./* */.. */../*");
}

/* As the signature wants it. libcurl 7.88 signs a URL as it stands, so a query must also come sorted. */
static void add_escaped(struct buffer *url, const char *text, const char *spared)
{
    for (const unsigned char *letter = (const unsigned char *)text; *letter; letter++)
        buffer_printf(
            url, isalnum(*letter) || strchr("-._~", *letter) || strchr(spared, *letter) ? "%c" : "%%%02X",
            *letter);
}

/* Amazon has the bucket in the host's name, unless a dot in it would not fit the certificate. */
static char *make_address(const char *name, const char *endpoint, const char *region)
{
    size_t length = endpoint ? strlen(endpoint) : 0;

    while (length && endpoint[length - 1] == '/')
        length--;
    return endpoint            ? xasprintf("%.*s/%s", (int)length, endpoint, name)
           : strchr(name, '.') ? xasprintf("https://s3.%s.amazonaws.com/%s", region, name)
                               : xasprintf("https://%s.s3.%s.amazonaws.com", name, region);
}

struct bucket *bucket_open(const char *url, const char *endpoint, struct error *error)
{
    const char *region = variable("AWS_REGION", variable("AWS_DEFAULT_REGION", "us-east-1"));
    struct strings parts = {0};
    struct buffer prefix = {0};

    if (!variable("AWS_ACCESS_KEY_ID", NULL) || !variable("AWS_SECRET_ACCESS_KEY", NULL)) {
        error_refuse(error, "the store needs the variables AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY");
        return NULL;
    }

    struct bucket *bucket = xcalloc(1, sizeof *bucket);

    strings_split(&parts, url + strlen(SCHEME), "/");
    for (size_t i = 1; i < parts.count; i++)
        buffer_printf(&prefix, "%s/", parts.items[i]);
    bucket->prefix = xstrdup(buffer_text(&prefix));
    bucket->name = xasprintf(SCHEME "%s/%s", parts.items[0], bucket->prefix);
    bucket->address = make_address(
        parts.items[0],
        endpoint ? endpoint : variable("AWS_ENDPOINT_URL_S3", variable("AWS_ENDPOINT_URL", NULL)), region);
    bucket->signing = xasprintf("aws:amz:%s:s3", region);
    if (variable("AWS_SESSION_TOKEN", NULL))
        bucket->token_header = xasprintf("x-amz-security-token: %s", variable("AWS_SESSION_TOKEN", NULL));
    bucket->curl = curl_easy_init();
    xmlInitParser();
    buffer_free(&prefix);
    strings_free(&parts);
    return bucket;
}

void bucket_close(struct bucket *bucket)
{
    if (!bucket)
        return;
    curl_easy_cleanup(bucket->curl);
    free(bucket->token_header);
    free(bucket->signing);
    free(bucket->address);
    free(bucket->name);
    free(bucket->prefix);
    free(bucket);
}

const char *bucket_name(const struct bucket *bucket)
{
    return bucket->name;
}

static size_t give_bytes(char *bytes, size_t size, size_t count, void *context)
{
    ssize_t length = read(((const struct request *)context)->sent, bytes, size * count);

    return length < 0 ? CURL_READFUNC_ABORT : (size_t)length;
}

static size_t take_bytes(const char *bytes, size_t size, size_t count, void *context)
{
    struct request *request = context;

    curl_easy_getinfo(request->curl, CURLINFO_RESPONSE_CODE, &request->status);
    request->length += size * count;
    if (request->received && request->status / 100 == 2)
        return request->length <= OBJECT_BYTES && write_all(request->received, bytes, size * count)
                   ? size * count
                   : 0;
    buffer_add(&request->answer, bytes, size * count);
    return request->length <= ANSWER_BYTES ? size * count : 0;
}

static void describe_transfer(CURL *curl, struct request *request)
{
    struct stat file;

    curl_easy_setopt(curl, CURLOPT_CUSTOMREQUEST, request->method);
    curl_easy_setopt(curl, CURLOPT_NOBODY, (long)(strcmp(request->method, "HEAD") == 0));
    curl_easy_setopt(curl, CURLOPT_WRITEFUNCTION, take_bytes);
    curl_easy_setopt(curl, CURLOPT_WRITEDATA, request);
    if (request->sent && fstat(request->sent, &file) == 0 && lseek(request->sent, 0, SEEK_SET) == 0) {
        curl_easy_setopt(curl, CURLOPT_UPLOAD, 1L);
        curl_easy_setopt(curl, CURLOPT_INFILESIZE_LARGE, (curl_off_t)file.st_size);
        curl_easy_setopt(curl, CURLOPT_READFUNCTION, give_bytes);
        curl_easy_setopt(curl, CURLOPT_READDATA, request);
    }
    if (request->received && ftruncate(request->received, 0) == 0)
        lseek(request->received, 0, SEEK_SET);
}

/* The hash is signed, so the server refuses a body that does not have it. */
static CURLcode send_once(const struct bucket *bucket, const char *url, struct request *request)
{
    char *hash =
        xasprintf("x-amz-content-sha256: %s", request->sent ? request->sha256 : digest_of_text("").hex);
    struct curl_slist *headers = curl_slist_append(NULL, hash);
    CURL *curl = request->curl = bucket->curl;

    if (bucket->token_header)
        headers = curl_slist_append(headers, bucket->token_header);
    curl_easy_reset(curl);
    curl_easy_setopt(curl, CURLOPT_URL, url);
    curl_easy_setopt(curl, CURLOPT_PROTOCOLS_STR, "http,https");
    curl_easy_setopt(curl, CURLOPT_HTTPHEADER, headers);
    curl_easy_setopt(curl, CURLOPT_AWS_SIGV4, bucket->signing);
    curl_easy_setopt(curl, CURLOPT_USERNAME, variable("AWS_ACCESS_KEY_ID", ""));
    curl_easy_setopt(curl, CURLOPT_PASSWORD, variable("AWS_SECRET_ACCESS_KEY", ""));
    curl_easy_setopt(curl, CURLOPT_NOSIGNAL, 1L);
    curl_easy_setopt(curl, CURLOPT_CONNECTTIMEOUT, SILENT_SECONDS / 3);
    curl_easy_setopt(curl, CURLOPT_LOW_SPEED_LIMIT, 1L);
    curl_easy_setopt(curl, CURLOPT_LOW_SPEED_TIME, SILENT_SECONDS);
    if (variable("AWS_CA_BUNDLE", NULL))
        curl_easy_setopt(curl, CURLOPT_CAINFO, variable("AWS_CA_BUNDLE", NULL));
    describe_transfer(curl, request);
    buffer_clear(&request->answer);
    request->length = 0;

    CURLcode result = curl_easy_perform(curl);

    curl_easy_getinfo(curl, CURLINFO_RESPONSE_CODE, &request->status);
    curl_slist_free_all(headers);
    free(hash);
    return result;
}

static xmlDoc *parse(const struct buffer *answer)
{
    return xmlReadMemory(buffer_text(answer), (int)answer->length, NULL, NULL,
                         XML_PARSE_NONET | XML_PARSE_NOERROR | XML_PARSE_NOWARNING);
}

/* The text of the first child with this name, or "". */
static const char *text_of(const xmlNode *parent, const char *name)
{
    for (const xmlNode *child = parent ? parent->children : NULL; child; child = child->next)
        if (xmlStrEqual(child->name, BAD_CAST name) && child->children && child->children->content)
            return (const char *)child->children->content;
    return "";
}

static bool has_right_hash(const struct request *request, struct error *error)
{
    struct digest digest;

    return !request->received || !request->sha256 ||
           (digest_of_fd(request->received, &digest, error) &&
            (strcmp(digest.hex, request->sha256) == 0 || error_refuse(error, "it is damaged")));
}

/* Sets `again` if another try may fare better. */
static bool judge(const struct request *request, CURLcode result, bool *again, struct error *error)
{
    *again = true;
    if (result != CURLE_OK)
        return error_set(error, "%s", curl_easy_strerror(result));
    if (request->status / 100 == 2)
        return has_right_hash(request, error);

    xmlDoc *document = parse(&request->answer);
    const char *code = text_of(xmlDocGetRootElement(document), "Code");

    *again = request->status >= 500 || request->status == 429 || strcmp(code, "RequestTimeout") == 0;
    error_set(error, "it answered with status %ld%s%.60s", request->status, *code ? ", " : "", code);
    error->code = request->status == NOT_FOUND && request->key && strcmp(code, "NoSuchBucket") != 0
                      ? ERROR_REFUSED
                      : ERROR_FAILED;
    xmlFreeDoc(document);
    return false;
}

static bool perform(const struct bucket *bucket, struct request *request, struct error *error)
{
    struct buffer url = {0};
    bool ok = false, again = true;

    buffer_printf(&url, "%s/%s", bucket->address, request->key ? "" : request->query);
    add_escaped(&url, request->key ? bucket->prefix : "", "/");
    add_escaped(&url, request->key ? request->key : "", "/");
    for (unsigned try = 0; !ok && again && try < TRIES; try++) {
        usleep(try ? FIRST_PAUSE_MICROSECONDS << (2 * try - 2) : 0);
        ok = judge(request, send_once(bucket, buffer_text(&url), request), &again, error);
    }
    buffer_free(&url);
    if (!ok) {
        buffer_free(&request->answer);
        error_prefix(error, "the store failed on %s%s", bucket->name, request->key ? request->key : "");
    }
    return ok;
}

static bool perform_only(const struct bucket *bucket, struct request request, struct error *error)
{
    bool ok = perform(bucket, &request, error);

    buffer_free(&request.answer);
    return ok;
}

bool bucket_put(struct bucket *bucket, const char *key, const char *path, const char *sha256,
                struct error *error)
{
    int fd = open(path, O_RDONLY | O_CLOEXEC);
    bool ok =
        (fd >= 0 || error_system(error, "cannot read %s", path)) &&
        (lseek(fd, 0, SEEK_END) <= (off_t)OBJECT_BYTES ||
         error_refuse(error, "%s%s would be over 5 GiB, the most that a bucket takes", bucket->name, key)) &&
        perform_only(bucket, (struct request){"PUT", key, .sha256 = sha256, .sent = fd}, error);

    close_fd(&fd);
    return ok;
}

/* The file has no name until it is whole, so nothing that lists its folder meets a part of it. */
bool bucket_get(struct bucket *bucket, const char *key, const char *path, const char *sha256,
                struct error *error)
{
    char *folder = path_beside(path, ".");
    int fd = open(folder, O_TMPFILE | O_RDWR | O_CLOEXEC, 0600);
    char *own = xasprintf("/proc/self/fd/%d", fd);
    bool ok =
        fd >= 0 ? perform_only(bucket, (struct request){"GET", key, .sha256 = sha256, .received = fd}, error)
                : error_system(error, "cannot write in %s", folder);

    if (ok && !sha256)
        unlink(path);
    ok = ok && ((fsync(fd) == 0 && linkat(AT_FDCWD, own, AT_FDCWD, path, AT_SYMLINK_FOLLOW) == 0) ||
                errno == EEXIST || error_system(error, "cannot write %s", path));
    close_fd(&fd);
    free(own);
    free(folder);
    return ok;
}

bool bucket_has(struct bucket *bucket, const char *key, bool *has, struct error *error)
{
    *has = perform_only(bucket, (struct request){"HEAD", key, .sent = 0}, error);
    return *has || error->code == ERROR_REFUSED;
}

bool bucket_remove(struct bucket *bucket, const char *key, struct error *error)
{
    return perform_only(bucket, (struct request){"DELETE", key, .sent = 0}, error) ||
           error->code == ERROR_REFUSED;
}

/* Cut before a "+", a key only makes the next page repeat a few. It is used whole if that gains no ground. */
static size_t length_to_resume_from(const char *key, const char *before)
{
    size_t length = strcspn(key, "+");

    return strncmp(key, before, length) > 0 ? length : strlen(key);
}

/* Moves `after` on to the page's last key, or empties it if no page follows. */
static bool take_page(const struct buffer *answer, const char *prefix, json_object *found,
                      struct buffer *after, struct error *error)
{
    xmlDoc *document = parse(answer);
    const xmlNode *root = xmlDocGetRootElement(document);
    bool ok = root && xmlStrEqual(root->name, BAD_CAST "ListBucketResult");
    const char *last = NULL;

    for (const xmlNode *item = ok ? root->children : NULL; item; item = item->next) {
        const char *key = text_of(item, xmlStrEqual(item->name, BAD_CAST "Contents") ? "Key" : "Prefix");

        if (text_starts_with(key, prefix) && key[strlen(prefix)])
            json_set_text(found, key + strlen(prefix), text_of(item, "ETag"));
        if (strcmp(key, last ? last : buffer_text(after)) > 0)
            last = key;
    }

    bool goes_on = strcmp(text_of(root, "IsTruncated"), "true") == 0;
    size_t length = goes_on && last ? length_to_resume_from(last, buffer_text(after)) : 0;

    ok = ok && (length || !goes_on);
    buffer_clear(after);
    buffer_add(after, last ? last : "", length);
    xmlFreeDoc(document);
    return ok || error_set(error, "the store's answer is no list of objects");
}

/* Continuation tokens hold "+", which libcurl 8.14 to 8.18 signs wrongly. So a page starts after a key. */
json_object *bucket_list(struct bucket *bucket, const char *prefix, bool folders, struct error *error)
{
    char *whole = xasprintf("%s%s", bucket->prefix, prefix);
    json_object *found = json_object_new_object();
    struct buffer after = {0};
    bool ok;

    do {
        struct buffer query = {0};

        buffer_printf(&query, "?%slist-type=2&max-keys=1000&prefix=", folders ? "delimiter=%2F&" : "");
        add_escaped(&query, whole, "");
        buffer_add_text(&query, after.length ? "&start-after=" : "");
        add_escaped(&query, buffer_text(&after), "");

        struct request request = {"GET", .query = buffer_text(&query)};

        ok = perform(bucket, &request, error) && take_page(&request.answer, whole, found, &after, error);
        buffer_free(&request.answer);
        buffer_free(&query);
    } while (ok && after.length);
    buffer_free(&after);
    free(whole);
    if (!ok)
        json_object_put(found);
    return ok ? found : NULL;
}
