#include "capture/decode/web/inflation.h"

#include "common/limits.h"

bool inflation_add(z_stream *stream, struct cursor bytes, size_t most, struct buffer *plain)
{
    uint8_t block[16 * KIB];

    stream->next_in = (uint8_t *)bytes.data;
    stream->avail_in = (uInt)bytes.left;
    for (;;) {
        stream->next_out = block;
        stream->avail_out = sizeof block;

        int result = inflate(stream, Z_SYNC_FLUSH);
        struct cursor part = {block, sizeof block - stream->avail_out},
                      kept = cursor_first(part, most > plain->length ? most - plain->length : 0);

        buffer_add(plain, kept.data, kept.left);
        if (kept.left < part.left || result != Z_OK)
            return kept.left == part.left && (result == Z_STREAM_END || result == Z_BUF_ERROR);
    }
}
