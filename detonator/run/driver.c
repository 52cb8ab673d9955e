#include "detonator/run/driver.h"

#include <string.h>

#include "common/embed.h"
#include "common/packages.h"
#include "introspection/frames.h"

extern const struct embedded driver_activate_js, driver_call_py, driver_gems_py, driver_java_py,
    driver_job_py, driver_load_js, driver_load_py, driver_load_rb, driver_main_py, driver_npm_py,
    driver_php_py, driver_programs_py, driver_pypi_py, driver_router_php;

static const struct {
    const char *name;
    const struct embedded *file;
} files[] = {{"activate.js", &driver_activate_js}, {"call.py", &driver_call_py},
             {"gems.py", &driver_gems_py},         {"java.py", &driver_java_py},
             {"job.py", &driver_job_py},           {"load.js", &driver_load_js},
             {"load.py", &driver_load_py},         {"load.rb", &driver_load_rb},
             {"main.py", &driver_main_py},         {"npm.py", &driver_npm_py},
             {"php.py", &driver_php_py},           {"programs.py", &driver_programs_py},
             {"pypi.py", &driver_pypi_py},         {"router.php", &driver_router_php}};

static void begin_file(struct buffer *frames, const char *folder, const char *name)
{
    char *path = xasprintf("%s/%s", folder, name);

    frame_add(frames, WIRE_FILE, &(struct wire_file){0644, USE_COMPANION}, sizeof(struct wire_file), path,
              strlen(path));
    free(path);
}

void driver_deliver(struct delivery *delivery, const struct execution *execution, struct strings *variables)
{
    const struct examination *examination = execution->examination;

    for (size_t i = 0; i < COUNT_OF(files); i++) {
        begin_file(&delivery->frames, PACKAGE_DRIVER_FOLDER, files[i].name);
        frame_add(&delivery->frames, WIRE_DATA, files[i].file->data, files[i].file->size, NULL, 0);
    }
    for (size_t i = 0; i < examination->supply_count; i++) {
        begin_file(&delivery->frames, PACKAGE_SUPPLIES, examination->supplies[i].name);
        delivery_add_content(delivery, examination->supplies[i].content);
    }
    strings_add(variables, "JOB_NETWORK=%s", net_mode_name(execution->request->net));
    strings_add(variables, "JOB_COMMAND=%s", execution->request->command ?: "");
}
