embed(page_html page/report.html)
embed(page_css page/report.css)
foreach(module batch drawings events files findings frame members modes network parts processes report run techniques windows)
    embed(${module}_js page/${module}.js)
    list(APPEND modules ${module}_js)
endforeach()

library(model
    SOURCES model/actions.c model/causes.c model/contents.c model/files.c model/hindrances.c
            model/processes.c model/programs.c model/table.c model/tree.c judgement/levels.c
    USES stored)
library(views SOURCES views/emulator.c views/views.c views/wine.c views/wine_noise.c USES introspection)
library(sigma
    SOURCES sigma/correlation.c sigma/detection.c sigma/matching.c sigma/rules.c sigma/sources.c sigma/criterion.c
            sigma/value.c sigma/yaml.c
    USES model SYSTEM pcre2-8 yaml)
library(presentation
    SOURCES comparison/compare.c comparison/masks.c comparison/normal_form.c
            exports/csv.c exports/cuckoo.c exports/exports.c exports/misp.c exports/stix.c
            output/index.c output/lines.c output/live.c output/page.c output/summary.c output/traffic.c
    USES model pattern views SYSTEM page_html page_css ${modules})
library(well_known SOURCES judgement/well_known.c USES stored)
library(likeness SOURCES static/tlsh.cc SYSTEM tlsh)
library(reports
    SOURCES ending/ending.c ending/errors.c ending/survivors.c
            judgement/indicators.c judgement/stages.c judgement/story.c judgement/verdict.c
            model/behaviour.c model/persistence.c
            network/beacons.c network/connections.c network/contacts.c network/dns.c network/ftp.c network/http.c network/irc.c
            network/mail.c network/network.c network/talk.c network/tls.c
            observation/files.c observation/network.c observation/observe.c observation/observer.c
            observation/windows.c
            output/catalogue.c output/explanation.c
            static/commands.c static/diff.c static/facts.c static/program_for_windows.c
            windows/acts.c windows/autostart.c windows/obstacles.c windows/screenshot.c
            yara/cache.c yara/compile.c yara/sources.c yara/yara.c
            inspection.c instruments.c members.c outcome.c report.c revision.c
    USES binary decode introspection mime likeness presentation sigma well_known SYSTEM fuzzy m magic png yara z)
helper_program(analysis SOURCES analysis/main.c USES reports jail sure_memory)
helper_program(presenter SOURCES presenter/main.c USES presentation jail sure_memory)

share(rules)
share(report.schema.json)
