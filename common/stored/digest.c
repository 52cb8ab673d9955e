#include "common/stored/digest.h"

#include <errno.h>
#include <fcntl.h>
#include <openssl/evp.h>
#include <stdio.h>
#include <string.h>
#include <sys/random.h>
#include <sys/stat.h>
#include <unistd.h>

#include "common/io.h"
#include "common/memory.h"
#include "common/stored/pages.h"

static EVP_MD_CTX *begin(const char *algorithm)
{
    EVP_MD_CTX *context = EVP_MD_CTX_new();

    if (!context || !EVP_DigestInit_ex(context, EVP_get_digestbyname(algorithm), NULL))
        abort();
    return context;
}

static struct digest finish(EVP_MD_CTX *context)
{
    unsigned char raw[EVP_MAX_MD_SIZE];
    unsigned length = 0;
    struct digest digest = {""};

    EVP_DigestFinal_ex(context, raw, &length);
    EVP_MD_CTX_free(context);
    for (size_t i = 0; i < length && i < sizeof digest.hex / 2; i++)
        snprintf(digest.hex + 2 * i, 3, "%02x", raw[i]);
    return digest;
}

struct digest digest_with(const char *algorithm, const void *bytes, size_t length)
{
    EVP_MD_CTX *context = begin(algorithm);

    EVP_DigestUpdate(context, bytes, length);
    return finish(context);
}

struct digest digest_of_text(const char *text)
{
    return digest_with("SHA256", text, strlen(text));
}

struct digest digest_random(void)
{
    unsigned char seed[32];

    if (getrandom(seed, sizeof seed, 0) != sizeof seed)
        abort();
    return digest_with("SHA256", seed, sizeof seed);
}

bool digest_of_extent(struct extent extent, struct digest *digest, struct error *error)
{
    EVP_MD_CTX *context = begin("SHA256");
    char block[65536];
    ptrdiff_t count;

    for (size_t at = 0; (count = extent_read(extent, at, block, sizeof block)) > 0; at += (size_t)count)
        EVP_DigestUpdate(context, block, (size_t)count);
    if (count < 0)
        error_system(error, "cannot read a file to hash it");
    *digest = finish(context);
    return count == 0;
}

bool digest_of_fd(int fd, struct digest *digest, struct error *error)
{
    struct stat status;

    return (fstat(fd, &status) == 0 || error_system(error, "cannot read a file to hash it")) &&
           digest_of_extent((struct extent){fd, 0, (size_t)status.st_size}, digest, error);
}

static bool add_pages(void *context, uint64_t offset, struct cursor bytes)
{
    for (; bytes.left; offset += PAGE_BYTES, bytes = cursor_from(bytes, PAGE_BYTES)) {
        EVP_DigestUpdate(context, &offset, sizeof offset);
        EVP_DigestUpdate(context, bytes.data, cursor_first(bytes, PAGE_BYTES).left);
    }
    return true;
}

bool digest_of_pages(int fd, struct digest *digest, struct error *error)
{
    EVP_MD_CTX *context = begin("SHA256");
    bool ok = pages_read(fd, (struct page_sink){add_pages, context}) ||
              error_system(error, "cannot read a file to hash it");

    *digest = finish(context);
    return ok;
}

bool digest_of_program(const char *path, struct digest *digest, struct error *error)
{
    char start[4096];
    int fd = open(path, O_RDONLY | O_CLOEXEC);
    ssize_t count = fd >= 0 ? read(fd, start, sizeof start) : -1;

    if (count < 0)
        error_system(error, "cannot read %s", path);
    else
        *digest = digest_with("SHA256", start, (size_t)count);
    close_fd(&fd);
    return count >= 0;
}

bool digest_of_file(const char *path, struct digest *digest, struct error *error)
{
    int fd = open(path, O_RDONLY | O_CLOEXEC);
    bool ok = fd >= 0 ? digest_of_fd(fd, digest, error) : error_system(error, "cannot read %s", path);

    close_fd(&fd);
    return ok;
}

static bool list_digest(struct buffer *listing, const char *path, const char *name, struct error *error)
{
    struct digest digest;
    bool ok = digest_of_file(path, &digest, error);

    if (ok)
        buffer_printf(listing, "%s %s\n", digest.hex, name);
    return ok;
}

bool digest_of_path(const char *path, struct digest *digest, struct error *error)
{
    struct strings files = {0};
    struct buffer listing = {0};
    bool ok = list_files(path, &files, error);

    for (size_t i = 0; ok && i < files.count; i++)
        ok = list_digest(&listing, files.items[i], files.items[i] + strlen(path), error);
    *digest = digest_of_text(buffer_text(&listing));
    buffer_free(&listing);
    strings_free(&files);
    return ok;
}
