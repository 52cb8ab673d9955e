/* Everything that reads a run's report.json. An input is one report, or two with a NUL between them. */
#include "reports/comparison/compare.h"
#include "reports/exports/sandbox/sandbox.h"
#include "reports/output/index.h"
#include "tests/fuzz/fuzzing.h"

#define SAMPLE                                                                                               \
    "{\"runs\":[{\"net\":\"simulated\",\"status\":\"reported\"},{\"net\":\"full\",\"status\":\"reported\"}]" \
    "}"

static void compare(json_object *reports)
{
    json_object *pair = compare_pair(json_at(reports, 0), json_at(reports, 1));
    json_object *sample = json_parse_object(SAMPLE, strlen(SAMPLE));

    try_writer(compare_write_pair, pair);
    compare_modes(sample, reports);
    json_object_put(sample);
    json_object_put(pair);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static exporter *const writers[] = {export_stix,         export_misp,
                                        export_csv,          export_cuckoo_archive,
                                        export_cape_archive, export_cape_indicators,
                                        index_write};
    struct cursor input = {data, size}, first = take_text(&input);
    json_object *reports = json_object_new_array();
    json_object *report = json_append(reports, json_parse_object(first.data, first.left));

    for (size_t i = 0; json_member(report, "behaviour") && i < COUNT_OF(writers); i++)
        try_writer(writers[i], report);
    if (json_member(report, "behaviour") &&
        json_member(json_append(reports, json_parse_object(input.data, input.left)), "behaviour"))
        compare(reports);
    json_object_put(reports);
    return 0;
}
