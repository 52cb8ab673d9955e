library(adapt SOURCES intake/script.c USES common)
helper_program(intake SOURCES intake/main.c USES adapt jail magic)

library(run
    SOURCES run/analyse.c run/detonate.c run/folder.c run/guest.c run/job.c run/snapshot.c
            run/submission.c run/watch.c
    USES images vmm wire)
library(settings SOURCES cli/configuration.c cli/options.c cli/values.c USES common SYSTEM inih)

add_executable(detonator cli/commands.c cli/doctor.c cli/main.c cli/terminal.c)
target_link_libraries(detonator PRIVATE run settings)
set_target_properties(detonator PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
set_source_files_properties(cli/main.c run/detonate.c
    PROPERTIES COMPILE_DEFINITIONS DETONATOR_VERSION="${PROJECT_VERSION}")
