embed(page_html page/report.html)
embed(page_css page/report.css)
embed(page_js page/report.js)

library(reports
    SOURCES model/actions.c model/behaviour.c model/causes.c model/contents.c model/files.c model/network.c
            model/processes.c model/table.c output/page.c output/summary.c
            static/diff.c static/facts.c static/tlsh.cc
            digest.c inspection.c members.c outcome.c report.c verdict.c yara.c
    USES binary capture introspection SYSTEM page_html page_css page_js fuzzy m magic tlsh yara)
helper_program(analysis SOURCES analysis/main.c USES reports jail)

share(rules)
share(report.schema.json)
