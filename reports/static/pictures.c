#include "reports/static/pictures.h"

#include "common/limits.h"
#include "introspection/wire.h"

#include <png.h>
#include <stdlib.h>
#include <string.h>
#include <zlib.h>

#define COLOURS 3

static const char *encode(struct arena *arena, png_image *image, const uint8_t *pixels)
{
    png_alloc_size_t size = PNG_IMAGE_PNG_SIZE_MAX(*image);
    uint8_t *png = xcalloc(size, 1);
    char *text =
        png_image_write_to_memory(image, png, &size, 0, pixels, 0, NULL) ? g_base64_encode(png, size) : NULL;

    free(png);
    return arena_own(arena, text);
}

const char *screenshot_encode(struct arena *arena, struct cursor packed, int64_t width, int64_t height)
{
    if (width < 1 || width > LIMIT_SCREEN_SIDE || height < 1 || height > LIMIT_SCREEN_SIDE)
        return NULL;

    png_image image = {.version = PNG_IMAGE_VERSION,
                       .width = (uint32_t)width,
                       .height = (uint32_t)height,
                       .format = PNG_FORMAT_BGR};
    size_t count = (size_t)(width * height), size = count * WIRE_PIXEL_BYTES;
    uint8_t *pixels = xcalloc(size, 1);
    bool whole =
        uncompress(pixels, &size, packed.data, packed.left) == Z_OK && size == count * WIRE_PIXEL_BYTES;

    for (size_t i = 0; i < count; i++)
        memmove(pixels + i * COLOURS, pixels + i * WIRE_PIXEL_BYTES, COLOURS);

    const char *text = whole ? encode(arena, &image, pixels) : NULL;

    free(pixels);
    return text;
}

const char *screenshot_recode(struct arena *arena, struct cursor png)
{
    png_image image = {.version = PNG_IMAGE_VERSION};

    if (!png_image_begin_read_from_memory(&image, png.data, png.left) || image.width > LIMIT_SCREEN_SIDE ||
        image.height > LIMIT_SCREEN_SIDE) {
        png_image_free(&image);
        return NULL;
    }
    image.format = PNG_FORMAT_RGB;

    uint8_t *pixels = xcalloc(PNG_IMAGE_SIZE(image), 1);
    const char *text = png_image_finish_read(&image, &(png_color){255, 255, 255}, pixels, 0, NULL)
                           ? encode(arena, &image, pixels)
                           : NULL;

    free(pixels);
    return text;
}
