/*
 * first-reply HOME ENGINE
 *
 * Prints the seconds from starting an engine's program, jail and all, to the restored agent's first reply.
 */
#include <stdio.h>

#include "detonator/run/restore_time.h"
#include "images/image.h"

int main(int argc, char **argv)
{
    struct stored image = {0};
    struct error error = {.message = "wrong usage"};
    const struct engine *engine = argc == 3 ? engine_choose(argv[2], &error) : NULL;
    double seconds;

    if (engine &&
        image_obtain(argv[1], IMAGE_DEFAULT, IMAGE_AS_BUILT, &(struct progress){0}, &image, &error) &&
        restore_time_measure(argv[1], engine, &image, &seconds, &error)) {
        printf("%f\n", seconds);
        return EXIT_SUCCESS;
    }
    fprintf(stderr, "%s\n", error.message);
    return EXIT_FAILURE;
}
