/* The report's `package`, and the phase of each act. */
#include "reports/document/sections.h"

/* clang-format off */
WRITER(step, struct package_step, IS(phase), IS(title), IS(process))
WRITER(request, struct web_request, IS(parameters), IS(fixed), IS(marker), IS(reached), IS(process), TIME("t", it->time))
WRITER(dependency, struct dependency, IS(name), IS(version), IS(source))
/* clang-format on */

json_object *section_package(const struct package *it)
{
    return !it->kind ? NULL
                     : OBJECT(IS(kind), AS("name", it->name ?: ""), AS("version", it->version ?: ""),
                              ROWS("steps", it->steps, step), ROWS("requests", it->requests, request));
}

json_object *section_dependencies(const struct package *it)
{
    return column_rows(it->dependencies.rows, dependency);
}

static const char *phase_of(const struct model *model, json_object *id)
{
    const struct process *process = list_at(model->tree.listed, (size_t)json_object_get_int64(id) - 1);

    return process ? process->phase : NULL;
}

static void mark_rows(const struct model *model, json_object *rows)
{
    FOR_EACH_ROW (row, rows)
        json_set_text(row, "phase", phase_of(model, json_member(row, "process")));
}

static void include_phase(json_object *phases, const char *phase)
{
    if (phase && *phase)
        json_include_text(phases, phase);
}

void section_add_phases(json_object *report, const struct model *model)
{
    FOR_EACH_WORD (key, "actions", "scripts", "dropped", "leaks")
        mark_rows(model, json_member(report, key));
    json_object_object_foreach (json_member(report, "network"), name, rows)
        if (*name)
            mark_rows(model, rows);
    FOR_EACH_ROW (file, json_member(report, "files")) {
        json_object *phases = json_set_array(file, "phases");

        FOR_EACH_ROW (id, json_member(file, "processes"))
            include_phase(phases, phase_of(model, id));
    }
    FOR_EACH_ROW (finding, json_member(report, "signatures")) {
        json_object *phases = json_set_array(finding, "phases");

        mark_rows(model, json_member(finding, "evidence"));
        FOR_EACH_ROW (citation, json_member(finding, "evidence"))
            include_phase(phases, json_text(citation, "phase"));
    }
}
