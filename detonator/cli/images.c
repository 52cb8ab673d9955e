/* The commands that manage guest images. */
#include <stdio.h>
#include <stdlib.h>

#include "common/clock.h"
#include "common/limits.h"
#include "detonator/cli/commands.h"
#include "detonator/cli/terminal.h"
#include "detonator/settings/values.h"
#include "images/image.h"
#include "images/image_store.h"
#include "images/transfer.h"

static const struct progress to_terminal = {terminal_say};

static bool announce(struct stored *image)
{
    terminal_line(stdout, "%s %s", json_text(image->manifest, "label"), json_text(image->manifest, "digest"));
    stored_close(image);
    return true;
}

bool command_image_build(struct invocation *invocation, struct error *error)
{
    const struct options *options = &invocation->options;
    struct stored image = {0};

    return image_obtain(invocation->home,
                        options->operands.count ? options->operands.items[0] : values_main_image(options),
                        options_get(options, OPTION_FORCE) ? IMAGE_AFRESH : IMAGE_CURRENT, &to_terminal,
                        &image, error) &&
           announce(&image);
}

bool command_image_import(struct invocation *invocation, struct error *error)
{
    char *const *operands = invocation->options.operands.items;
    struct stored image = {0};

    return (transfer_recognise(operands[1]) ? transfer_read : image_import)(
               invocation->home, operands[0], operands[1], &to_terminal, &image, error) &&
           announce(&image);
}

bool command_image_export(struct invocation *invocation, struct error *error)
{
    char *const *operands = invocation->options.operands.items;
    struct stored image = {0};
    char *label = image_store_find(invocation->home, operands[0]);
    bool ok = (label || error_refuse(error, "there is no built image \"%s\"; see detonator image list",
                                     operands[0])) &&
              ((image_verify(invocation->home, label, &image, error) &&
                transfer_write(invocation->home, &image, operands[1], error)) ||
               error_prefix(error, "cannot export the image \"%s\"", label)) &&
              announce(&image);

    stored_close(&image);
    free(label);
    return ok;
}

bool command_image_remove(struct invocation *invocation, struct error *error)
{
    const struct strings *names = &invocation->options.operands;
    bool ok = true;

    for (size_t i = 0; ok && i < names->count; i++)
        ok = image_store_remove(invocation->home, names->items[i], error);
    return ok;
}

/* Returns a new string. */
static char *age_of(const char *text)
{
    int64_t date;

    if (!values_parse_date(text, &date))
        return xstrdup("-");

    int64_t minutes = (clock_read(CLOCK_REALTIME) - date) / SECOND / 60;

    return minutes < 120        ? xasprintf("%ld min ago", minutes)
           : minutes < 48 * 60L ? xasprintf("%ld h ago", minutes / 60)
                                : xasprintf("%ld days ago", minutes / 60 / 24);
}

static void print_row(json_object *row)
{
    const char *name = json_text(row, "name");
    char *built = age_of(json_text(row, "built")), *used = age_of(json_text(row, "last_run"));

    if (json_member(row, "digest"))
        terminal_line(stdout, "%-22s %.12s  %-13s %5ld MiB %7ld  %-13s %s", name, json_text(row, "digest"),
                      built, json_int(row, "bytes") / (int64_t)MIB, json_int(row, "runs"), used,
                      json_text(row, json_member(row, "imported") ? "imported" : "base"));
    else
        terminal_line(stdout, "%-22s not built; run: detonator image build %s", name, name);
    free(used);
    free(built);
}

bool command_image_list(struct invocation *invocation, struct error *error)
{
    json_object *rows = image_store_list(invocation->home);

    (void)error;
    if (options_get(&invocation->options, OPTION_JSON)) {
        puts(json_pretty(rows));
    } else {
        printf("%-22s %-12s  %-13s %9s %7s  %-13s %s\n", "Name", "Digest", "Built", "Size", "Runs",
               "Last run", "From");
        FOR_EACH_ROW (row, rows)
            print_row(row);
    }
    json_object_put(rows);
    return true;
}
