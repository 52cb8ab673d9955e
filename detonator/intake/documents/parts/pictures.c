#include "detonator/intake/documents/parts/pictures.h"

#include <glib.h>
#include <png.h>
#include <webp/decode.h>
#include <zbar.h>

#include "common/limits.h"
#include "common/parsing/pattern.h"
#include "common/text.h"
#include "detonator/intake/documents/parts/links.h"

#define SHOWN_SIDE 800.0F    /* pixels */
#define SCANNED_SIDE 2400.0F /* the most; a page gets two pixels for each point */
#define SMALLEST_CODE 21     /* modules */
#define FEWEST_SHAPES 30     /* that can draw a QR code */
#define MOST_PIXELS (100 * MIB)
#define BODY_AREA ((fz_rect){16, 16, 624, 784})
#define BODY_STYLE "@page{margin:0} body{font-family:sans-serif;margin:0} pre{white-space:pre-wrap}"
#define PNG_START "\x89PNG\r\n"
#define JPEG_START "\xff\xd8\xff"

fz_context *pictures_context(struct document *document)
{
    if (document->painter)
        return document->painter;
    if (!(document->painter = fz_new_context(NULL, NULL, FZ_STORE_DEFAULT)))
        memory_exhausted();
    fz_set_error_callback(document->painter, NULL, NULL);
    fz_set_warning_callback(document->painter, NULL, NULL);
    fz_disable_icc(document->painter);
    return document->painter;
}

void pictures_finish(struct document *document)
{
    fz_drop_context(document->painter);
    document->painter = NULL;
}

/* A phone opens a bare host's name too. */
static void take_code(struct document *document, const char *text)
{
    bool is_bare =
        pattern_is_in("(?i)^[a-z0-9-]+(?:\\.[a-z0-9-]+)*\\.[a-z]{2,}(?:/\\S*)?$", cursor_of_text(text), NULL);
    char *url = xasprintf("%s%s", is_bare ? "http://" : "", text);

    if (text_fits_any(url, "http:* https:*"))
        links_add(document, "qr", url, NULL);
    else
        links_find(document, "qr", cursor_of_text(url));
    document_tell_text(document, "codes", text);
    free(url);
}

static void scan(struct document *document, const fz_pixmap *grey)
{
    zbar_image_scanner_t *scanner = zbar_image_scanner_create();
    zbar_image_t *image = zbar_image_create();

    zbar_image_scanner_set_config(scanner, 0, ZBAR_CFG_ENABLE, 0);
    zbar_image_scanner_set_config(scanner, ZBAR_QRCODE, ZBAR_CFG_ENABLE, 1);
    zbar_image_scanner_set_config(scanner, 0, ZBAR_CFG_TEST_INVERTED, 1);
    zbar_image_scanner_set_config(scanner, 0, ZBAR_CFG_X_DENSITY, grey->w > 600 ? 2 : 1);
    zbar_image_scanner_set_config(scanner, 0, ZBAR_CFG_Y_DENSITY, grey->w > 600 ? 2 : 1);
    zbar_image_set_format(image, zbar_fourcc('Y', '8', '0', '0'));
    zbar_image_set_size(image, (unsigned)grey->w, (unsigned)grey->h);
    zbar_image_set_data(image, grey->samples, (unsigned long)grey->w * (unsigned long)grey->h, NULL);
    zbar_scan_image(scanner, image);
    for (const zbar_symbol_t *code = zbar_image_first_symbol(image); code; code = zbar_symbol_next(code))
        take_code(document, zbar_symbol_get_data(code));
    zbar_image_destroy(image);
    zbar_image_scanner_destroy(scanner);
}

static void show(struct document *document, const fz_pixmap *colours)
{
    png_image image = {.version = PNG_IMAGE_VERSION,
                       .width = (uint32_t)colours->w,
                       .height = (uint32_t)colours->h,
                       .format = PNG_FORMAT_RGB,
                       .flags = PNG_IMAGE_FLAG_FAST};
    png_alloc_size_t size = PNG_IMAGE_PNG_SIZE_MAX(image);
    uint8_t *png = xcalloc(size, 1);

    if (png_image_write_to_memory(&image, png, &size, 0, colours->samples, 0, NULL)) {
        char *text = g_base64_encode(png, size);

        document_tell(document, "pictures", json_object_new_string(text));
        g_free(text);
    }
    document->pictures++;
    free(png);
}

/* Draws the area on white, in grey to scan it or else in colour to show it. */
static void paint(struct document *document, fz_display_list *drawing, fz_rect area, float zoom, bool is_scan)
{
    fz_context *context = document->painter;
    float side = fz_max(area.x1 - area.x0, area.y1 - area.y0);
    float scale = fz_min(zoom, (is_scan ? SCANNED_SIDE : SHOWN_SIDE) / fz_max(side, 1));
    fz_matrix matrix = fz_scale(scale, scale);
    fz_pixmap *pixels =
        fz_new_pixmap_with_bbox(context, is_scan ? fz_device_gray(context) : fz_device_rgb(context),
                                fz_round_rect(fz_transform_rect(area, matrix)), NULL, 0);
    fz_device *volatile device = NULL;

    fz_try (context) {
        fz_clear_pixmap_with_value(context, pixels, 255);
        device = fz_new_draw_device(context, matrix, pixels);
        fz_run_display_list(context, drawing, device, fz_identity, area, NULL);
        fz_close_device(context, device);
        if (pixels->w > 0 && pixels->h > 0)
            (is_scan ? scan : show)(document, pixels);
    }
    fz_always (context) {
        fz_drop_device(context, device);
        fz_drop_pixmap(context, pixels);
    }
    fz_catch (context)
        fz_rethrow(context);
}

/* Finds where a drawing has what a QR code can be made of: pictures, many shapes, or letters that are blocks.
 */
struct survey {
    fz_device device;
    fz_rect pictures, shapes;
    size_t shape_count;
    float zoom; /* at which its finest picture has all its pixels */
};

static void survey_shape(fz_device *device, fz_rect bounds, size_t count)
{
    struct survey *survey = (struct survey *)device;

    survey->shapes = fz_union_rect(survey->shapes, bounds);
    survey->shape_count += count;
}

static void count_shape(fz_context *context, void *count, float x, float y)
{
    (void)context, (void)x, (void)y;
    ++*(size_t *)count;
}

static void skip_line(fz_context *context, void *count, float x, float y)
{
    (void)context, (void)count, (void)x, (void)y;
}

static void skip_curve(fz_context *context, void *count, float x1, float y1, float x2, float y2, float x3,
                       float y3)
{
    (void)context, (void)count, (void)x1, (void)y1, (void)x2, (void)y2, (void)x3, (void)y3;
}

#define PAINT_PARAMETERS fz_colorspace *space, const float *colour, float alpha, fz_color_params parameters
#define IGNORE_PAINT (void)space, (void)colour, (void)alpha, (void)parameters

static void survey_fill(fz_context *context, fz_device *device, const fz_path *path, int even_odd,
                        fz_matrix matrix, PAINT_PARAMETERS)
{
    size_t count = 0;

    IGNORE_PAINT, (void)even_odd;
    fz_walk_path(context, path,
                 &(fz_path_walker){.moveto = count_shape, .lineto = skip_line, .curveto = skip_curve},
                 &count);
    survey_shape(device, fz_bound_path(context, path, NULL, matrix), count);
}

static void survey_stroke(fz_context *context, fz_device *device, const fz_path *path,
                          const fz_stroke_state *stroke, fz_matrix matrix, PAINT_PARAMETERS)
{
    (void)stroke;
    survey_fill(context, device, path, 0, matrix, space, colour, alpha, parameters);
}

static void survey_text(fz_context *context, fz_device *device, const fz_text *text, fz_matrix matrix,
                        PAINT_PARAMETERS)
{
    size_t blocks = 0;

    IGNORE_PAINT;
    for (const fz_text_span *span = text->head; span; span = span->next)
        for (int i = 0; i < span->len; i++)
            blocks += span->items[i].ucs >= 0x2580 && span->items[i].ucs <= 0x2b1c;
    if (blocks)
        survey_shape(device, fz_bound_text(context, text, NULL, matrix), blocks);
}

static void survey_image(fz_context *context, fz_device *device, fz_image *image, fz_matrix matrix,
                         float alpha, fz_color_params parameters)
{
    struct survey *survey = (struct survey *)device;
    fz_rect bounds = fz_transform_rect(fz_unit_rect, matrix);

    (void)context, (void)alpha, (void)parameters;
    survey->pictures = fz_union_rect(survey->pictures, bounds);
    survey->zoom = fz_max(survey->zoom, fz_min(4, (float)image->w / fz_max(bounds.x1 - bounds.x0, 1)));
}

static void survey_mask(fz_context *context, fz_device *device, fz_image *image, fz_matrix matrix,
                        PAINT_PARAMETERS)
{
    IGNORE_PAINT;
    survey_image(context, device, image, matrix, alpha, parameters);
}

void picture_read_drawing(struct document *document, fz_display_list *drawing, fz_rect area, bool is_shown)
{
    struct survey survey = {{.refs = 1,
                             .fill_path = survey_fill,
                             .stroke_path = survey_stroke,
                             .fill_text = survey_text,
                             .fill_image = survey_image,
                             .fill_image_mask = survey_mask},
                            fz_empty_rect,
                            fz_empty_rect,
                            0,
                            2};

    fz_run_display_list(document->painter, drawing, &survey.device, fz_identity, area, NULL);
    fz_free(document->painter, survey.device.container);

    fz_rect suspect =
        survey.shape_count < FEWEST_SHAPES ? survey.pictures : fz_union_rect(survey.pictures, survey.shapes);

    suspect = fz_intersect_rect(suspect, area);
    if (!fz_is_empty_rect(suspect))
        paint(document, drawing, fz_expand_rect(suspect, 12), survey.zoom, true);
    if (is_shown && document->wants_pictures && document->pictures < LIMIT_DOCUMENT_PICTURES)
        paint(document, drawing, area, 1, false);
}

static bool is_webp(struct cursor bytes)
{
    return cursor_starts_with(bytes, "RIFF") && cursor_starts_with(cursor_from(bytes, 8), "WEBP");
}

bool picture_is_known(struct cursor bytes)
{
    FOR_EACH_WORD (start, PNG_START, JPEG_START, "GIF87a", "GIF89a", "II*")
        if (cursor_starts_with(bytes, start))
            return true;
    return is_webp(bytes) || cursor_little(bytes, 0, 4) == 0x2a004d4d ||
           (cursor_starts_with(bytes, "BM") && cursor_little(bytes, 2, 4) == bytes.left);
}

static fz_image *decode_webp(fz_context *context, struct cursor bytes)
{
    int width = 0, height = 0;

    if (!WebPGetInfo(bytes.data, bytes.left, &width, &height) || (size_t)width * (size_t)height > MOST_PIXELS)
        return NULL;

    fz_pixmap *pixels = fz_new_pixmap(context, fz_device_rgb(context), width, height, NULL, 1);
    WebPDecoderConfig choices;

    (void)!WebPInitDecoderConfig(&choices);
    choices.output.colorspace = MODE_rgbA;
    choices.output.is_external_memory = true;
    choices.output.u.RGBA =
        (WebPRGBABuffer){pixels->samples, (int)pixels->stride, (size_t)(pixels->stride * height)};

    fz_image *image = WebPDecode(bytes.data, bytes.left, &choices) == VP8_STATUS_OK
                          ? fz_new_image_from_pixmap(context, pixels, NULL)
                          : NULL;

    fz_drop_pixmap(context, pixels);
    return image;
}

/* What one drawing needs until it is done. */
struct easel {
    fz_buffer *source;
    fz_image *image;
    fz_archive *archive;
    fz_story *story;
    fz_device *device;
    fz_display_list *drawing;
};

static void clear_easel(fz_context *context, struct easel *easel)
{
    fz_drop_device(context, easel->device);
    fz_drop_display_list(context, easel->drawing);
    fz_drop_story(context, easel->story);
    fz_drop_archive(context, easel->archive);
    fz_drop_image(context, easel->image);
    fz_drop_buffer(context, easel->source);
    free(easel);
}

/* A small picture is enlarged, since ZBar needs more than one pixel for each module. */
static void draw_image(struct document *document, struct easel *easel, bool is_shown)
{
    fz_context *context = document->painter;
    fz_rect area = {0, 0, (float)easel->image->w, (float)easel->image->h};

    easel->drawing = fz_new_display_list(context, area);
    easel->device = fz_new_list_device(context, easel->drawing);
    easel->image->interpolate = false;
    fz_fill_image(context, easel->device, easel->image, fz_scale(area.x1, area.y1), 1,
                  fz_default_color_params);
    fz_close_device(context, easel->device);
    if (fz_min(area.x1, area.y1) >= SMALLEST_CODE)
        paint(document, easel->drawing, fz_expand_rect(area, 8), area.x1 < 150 ? 3 : 1, true);
    if (is_shown && document->wants_pictures)
        paint(document, easel->drawing, area, 1, false);
}

bool picture_read(struct document *document, struct cursor bytes, bool is_shown)
{
    fz_context *context = pictures_context(document);
    struct easel *volatile easel = xcalloc(1, sizeof *easel);
    volatile bool ok = false;

    fz_try (context) {
        easel->source = fz_new_buffer_from_shared_data(context, bytes.data, bytes.left);
        easel->image =
            is_webp(bytes) ? decode_webp(context, bytes) : fz_new_image_from_buffer(context, easel->source);
        if (easel->image && (size_t)easel->image->w * (size_t)easel->image->h <= MOST_PIXELS) {
            draw_image(document, easel, is_shown);
            ok = true;
        }
    }
    fz_catch (context)
        ok = false;
    clear_easel(context, easel);
    return ok;
}

void pictures_find(struct document *document, struct cursor bytes)
{
    FOR_EACH_WORD (start, PNG_START, JPEG_START "\xe0", JPEG_START "\xe1", JPEG_START "\xdb")
        for (struct cursor rest = bytes; (rest = bytes_find(rest, start, strlen(start))).left;
             cursor_take(&rest, 1))
            picture_read(document, rest, false);
}

void picture_draw_html(struct document *document, struct cursor html, const struct inline_picture *pictures,
                       size_t count)
{
    fz_context *context = pictures_context(document);
    struct easel *volatile easel = xcalloc(1, sizeof *easel);

    fz_try (context) {
        fz_rect filled = fz_empty_rect;

        easel->source = fz_new_buffer_from_copied_data(context, html.data, MIN(html.left, MIB));
        easel->archive = fz_new_tree_archive(context, NULL);
        for (size_t i = 0; i < count; i++)
            fz_tree_archive_add_data(context, easel->archive, pictures[i].url,
                                     buffer_text(&pictures[i].content), pictures[i].content.length);
        easel->story = fz_new_story(context, easel->source, BODY_STYLE, 13, easel->archive);
        fz_place_story(context, easel->story, BODY_AREA, &filled);
        easel->drawing = fz_new_display_list(context, BODY_AREA);
        easel->device = fz_new_list_device(context, easel->drawing);
        fz_draw_story(context, easel->story, easel->device, fz_identity);
        fz_close_device(context, easel->device);
        picture_read_drawing(document, easel->drawing,
                             (fz_rect){0, 0, 640, fz_clamp(filled.y1 + 16, 160, 800)}, true);
    }
    fz_catch (context)
        fz_warn(context, "no picture");
    clear_easel(context, easel);
}

void picture_draw_svg(struct document *document, struct cursor svg)
{
    fz_context *context = pictures_context(document);
    struct easel *volatile easel = xcalloc(1, sizeof *easel);

    fz_try (context) {
        easel->source = fz_new_buffer_from_copied_data(context, svg.data, svg.left);
        easel->image = fz_new_image_from_svg(context, easel->source, "", NULL);
        draw_image(document, easel, true);
    }
    fz_catch (context)
        fz_warn(context, "no picture");
    clear_easel(context, easel);
}
