embed(page_html page/report.html)
embed(page_css page/report.css)
embed_each(modules page/*.js)

library(reports.similarity SYSTEM tlsh)
library(reports.sites USES common.stored)
set(parts comparison ending exports judgement model network observation output sigma static views windows yara)
list(TRANSFORM parts PREPEND reports.)
foreach(part ${parts})
    library(${part} USES reports common.parsing)
    set_target_properties(${part} ${part}_checked PROPERTIES LINK_INTERFACE_MULTIPLICITY 5)
endforeach()
library(reports USES ${parts} common.binary capture.decode introspection.receiver reports.similarity reports.sites
    SYSTEM fuzzy m magic png yara z pcre2-8 yaml page_html page_css ${modules})
helper_program(analysis SOURCES analysis/main.c USES reports common.jail common.allocator)
helper_program(presenter SOURCES presenter/main.c USES reports common.jail common.allocator)

share(rules)
share(report.schema.json)
