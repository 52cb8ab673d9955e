/* Bytes that a sample sent or held in memory, as the searches for markers and for indicators take them. */
#include "reports/static/values.h"
#include "reports/support/unwrap.h"
#include "tests/fuzz/fuzzing.h"

static void take_value(void *context, const char *type, const char *value)
{
    if (!*value)
        abort();
}

static void visit(void *context, struct cursor bytes, const char *encoding)
{
    if (!*encoding)
        values_find(bytes, (enum value_search)(bytes.left % 3), take_value, NULL);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    unwrap((struct cursor){data, size}, &(size_t){1 << 20}, visit, NULL);
    return 0;
}
