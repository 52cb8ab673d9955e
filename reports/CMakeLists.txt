embed(page_html page/report.html)
embed(page_css page/report.css)
embed(page_js page/report.js)

library(reports
    SOURCES model/behaviour.c model/files.c model/network.c model/processes.c model/table.c
            output/page.c output/summary.c digest.c outcome.c report.c verdict.c yara.c
    USES capture introspection SYSTEM page_html page_css page_js yara)
helper_program(analysis SOURCES analysis/main.c USES reports jail)

share(rules)
share(report.schema.json)
