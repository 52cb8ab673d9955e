/* The readers of documents. An input is a byte that picks the format, then a file. */
#include <locale.h>

#include "detonator/intake/documents/isolation.h"
#include "detonator/intake/documents/parts/links.h"
#include "tests/fuzz/fuzzing.h"

/* These reach our parsers without a compound file around the bytes. */
enum {
    AS_WORKBOOK = DOCUMENT_FORMATS,
    AS_PRESENTATION,
    AS_PACKED_SOURCE,
    AS_PACKAGED,
    AS_URL,
    CHOICES
};

/* The libraries lose memory on damaged files. The process that reads a document ends with it. */
int __lsan_is_turned_off(void) // NOLINT(bugprone-reserved-identifier)
{
    return 1;
}

int LLVMFuzzerInitialize(int *argc, char ***argv)
{
    setlocale(LC_CTYPE, "C.UTF-8");
    documents_prepare();
    return 0;
}

static void take_fact(void *context, const char *key, json_object *value)
{
    json_object *fact = json_object_new_object();

    json_set(fact, key, json_object_get(value));
    require_valid_json(fact);
    json_object_put(fact);
}

static void take_file(void *context, const char *name, struct cursor content)
{
    require(*name && !strpbrk(name, "/\\") && strcmp(name, "..") != 0, "an embedded file has a plain name");
    free((void *)copy_exactly(content).data);
}

static void read_stream(struct document *document, size_t choice, struct cursor bytes)
{
    struct buffer plain = {0};

    document->told = json_object_new_object();
    if (choice == AS_WORKBOOK)
        office_read_excel(document, bytes);
    else if (choice == AS_PRESENTATION)
        office_read_powerpoint(document, bytes, office_read_part);
    else if (choice == AS_PACKED_SOURCE)
        vba_decompress(&plain, bytes);
    else if (choice == AS_PACKAGED)
        office_read_packaged(document, bytes);
    else
        links_find(document, "text", bytes);
    buffer_free(&plain);
    document_finish(document);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct cursor input = {data, size};
    size_t choice = take_number(&input, 1) % CHOICES;
    struct cursor file = copy_exactly(input);
    struct document document = {"sample", (char *[]){NULL}, false, take_fact, take_file};
    struct package_part part = {"xl/part.bin", file};

    if (choice == DOCUMENT_NONE)
        recognise_document(&(struct candidate){file, "text/plain", "sample", ""}, &(struct launch){0});
    else if (choice < DOCUMENT_FORMATS)
        document_read(&document, &(struct document_source){choice, file, &part, choice == DOCUMENT_PACKAGE});
    else
        read_stream(&document, choice, file);
    free((void *)file.data);
    return 0;
}
