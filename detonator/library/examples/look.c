/*
 * Starts a sample in a live guest, lists /tmp once it has settled, and says where the reports are.
 *
 *     cc look.c $(pkg-config --cflags --libs detonator) -o look && ./look SAMPLE
 */
#include <detonator.h>
#include <stdio.h>
#include <stdlib.h>

static struct detonator_result *checked(struct detonator_result *result)
{
    if (detonator_result_status(result) != DETONATOR_OK) {
        fprintf(stderr, "look: %s\n", detonator_result_message(result));
        exit(EXIT_FAILURE);
    }
    return result;
}

int main(int argc, char **argv)
{
    struct detonator *detonator = detonator_open(NULL, NULL);
    const char *options[] = {"--net", "air-gapped", NULL}, *command[] = {"ls", "-Ab", "/tmp", NULL};
    struct detonator_result *started =
        checked(detonator_guest_start(detonator, argc > 1 ? argv[1] : NULL, options));
    const char *id = detonator_result_output(started, NULL);

    detonator_result_free(checked(detonator_guest_wait(detonator, id, NULL)));

    struct detonator_result *listing = checked(detonator_guest_exec(detonator, id, command, NULL, NULL, 0));
    struct detonator_result *ended = checked(detonator_guest_end(detonator, id, NULL));

    printf("%sThe reports are in %s\n", detonator_result_output(listing, NULL),
           detonator_result_folder(ended));
    detonator_result_free(ended);
    detonator_result_free(listing);
    detonator_result_free(started);
    detonator_close(detonator);
    return EXIT_SUCCESS;
}
