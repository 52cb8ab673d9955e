#include "reports/static/entropy.h"

#include <math.h>
#include <stdio.h>

double entropy_of(struct cursor file)
{
    size_t counts[256] = {0};
    double bits = 0;

    for (size_t i = 0; i < file.left; i++)
        counts[file.data[i]]++;
    for (size_t i = 0; i < COUNT_OF(counts); i++)
        if (counts[i])
            bits += (double)counts[i] / (double)file.left * log2((double)file.left / (double)counts[i]);
    return bits;
}

json_object *entropy_as_json(struct cursor file)
{
    double bits = entropy_of(file);
    char text[16];

    snprintf(text, sizeof text, "%.3f", bits);
    return json_object_new_double_s(bits, text);
}
