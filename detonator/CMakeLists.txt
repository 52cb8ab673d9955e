add_compile_definitions(DETONATOR_VERSION="${PROJECT_VERSION}")

library(detonator.intake USES common.binary common.parsing)
helper_program(intake SOURCES intake/main.c USES detonator.intake common.jail)

# Debian 12's MuPDF is static, so it needs its own libraries named.
find_package(LibXml2 REQUIRED)
pkg_check_modules(GSF REQUIRED IMPORTED_TARGET GLOBAL libgsf-1)
find_library(MUPDF_THIRD mupdf-third)
set(mupdf mupdf $<$<BOOL:${MUPDF_THIRD}>:mupdf-third> mujs openjp2 jbig2dec jpeg harfbuzz freetype gumbo z m)
library(detonator.intake.documents.parts USES common.parsing common.stored SYSTEM ${mupdf} LibXml2::LibXml2 png webp zbar)
library(detonator.intake.documents.office USES detonator.intake.documents.parts detonator.intake SYSTEM PkgConfig::GSF ytnef)
library(detonator.intake.documents USES detonator.intake.documents.office)
library(detonator.intake.archives USES detonator.intake.documents common.jail SYSTEM archive ytnef z)
helper_program(unpacker SOURCES intake/archives/main.c USES detonator.intake.archives common.jail)

find_program(PYTHON python3 REQUIRED)
add_custom_command(OUTPUT chrome-logins.db
    COMMAND ${CMAKE_COMMAND} -E rm -f chrome-logins.db
    COMMAND ${PYTHON} -c "import sqlite3, sys; sqlite3.connect(sys.argv[1]).executescript(open(sys.argv[2]).read())"
            chrome-logins.db ${CMAKE_CURRENT_SOURCE_DIR}/run/chrome-logins.sql
    DEPENDS run/chrome-logins.sql VERBATIM)
embed(chrome_logins ${CMAKE_CURRENT_BINARY_DIR}/chrome-logins.db)
embed(fetch_url_py run/fetch-url.py)
embed_each(bait run/bait/*)
embed_each(driver ${PROJECT_SOURCE_DIR}/introspection/packages/*.* driver_)
library(detonator.run USES capture.internet images introspection vmm SYSTEM chrome_logins fetch_url_py ${bait} ${driver})
library(detonator.results USES detonator.run)
library(detonator.batch USES detonator.results)
library(detonator.settings USES capture common.parsing)
library(detonator.live USES detonator.run common.parsing)
add_subdirectory(library)
embed(mcp_tools mcp/tools.json)
library(detonator.mcp USES detonator.library detonator.results detonator.settings SYSTEM mcp_tools)

add_subdirectory(service)

# The commands that need the service's libraries are in a second program, so that the rest start quickly.
add_library(detonator.cli OBJECT
    cli/batch.c cli/commands.c cli/doctor.c cli/guest.c cli/guest_session.c cli/guest_start.c cli/images.c
    cli/main.c cli/results.c cli/self_test.c
    cli/terminal.c)
share(self-test)
set(commands detonator.cli detonator.live detonator.mcp detonator.batch detonator.service.work detonator.service.transfer common.allocator)
helper_program(detonator-service
    SOURCES cli/applied.c cli/backup.c cli/client.c cli/hunt.c cli/serve.c cli/shared_images.c cli/submit.c
            cli/task_table.c cli/tasks.c
    USES ${commands})
set_target_properties(detonator-service PROPERTIES OUTPUT_NAME detonator)

add_executable(detonator cli/forward.c)
target_link_libraries(detonator PRIVATE ${commands})
set_target_properties(detonator PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
