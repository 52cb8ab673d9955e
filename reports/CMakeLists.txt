embed(page_html page/report.html)
embed(page_css page/report.css)
foreach(module parts network report)
    embed(${module}_js page/${module}.js)
    list(APPEND modules ${module}_js)
endforeach()

library(reports
    SOURCES model/actions.c model/behaviour.c model/causes.c model/contents.c model/files.c
            model/processes.c model/table.c
            network/connections.c network/contacts.c network/dns.c network/ftp.c network/http.c network/irc.c
            network/mail.c network/network.c network/talk.c network/tls.c
            output/lines.c output/page.c output/summary.c output/traffic.c
            static/diff.c static/facts.c static/tlsh.cc
            digest.c inspection.c members.c outcome.c report.c verdict.c yara.c
    USES binary decode introspection mime SYSTEM page_html page_css ${modules} fuzzy m magic tlsh yara)
helper_program(analysis SOURCES analysis/main.c USES reports jail)

share(rules)
share(report.schema.json)
