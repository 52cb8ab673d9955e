add_compile_definitions(DETONATOR_VERSION="${PROJECT_VERSION}")

library(launch SOURCES intake/launch.c intake/recognition.c intake/scripts.c intake/windows.c USES binary pattern)
helper_program(intake SOURCES intake/main.c USES launch jail magic)
library(archives
    SOURCES intake/archives/archive.c intake/archives/container.c intake/archives/inert.c
            intake/archives/layout.c intake/archives/layout_zip.c intake/archives/mail.c
            intake/archives/passwords.c intake/archives/seven_zip.c
            intake/archives/tnef.c intake/archives/unpacking.c
    USES launch mime SYSTEM archive ytnef z)
helper_program(unpacker SOURCES intake/archives/main.c USES archives jail magic)

library(run
    SOURCES run/choice.c run/contents.c run/detonate.c run/examination.c run/folder.c run/guest.c
            run/job.c run/network.c run/pacing.c run/record.c run/snapshot.c run/stage.c
            run/submission.c run/watch.c
    USES images internet_files modes pattern vmm wire)
library(results SOURCES results/analyse.c results/present.c results/ranking.c results/rule_plan.c USES run)
library(batch SOURCES batch/batch.c batch/jobs.c USES results)
library(settings
    SOURCES settings/configuration.c settings/lab.c settings/options.c settings/values.c
    USES modes settings_file)

add_subdirectory(service)

add_library(commands OBJECT
    cli/batch.c cli/commands.c cli/doctor.c cli/images.c cli/main.c cli/results.c cli/terminal.c)
helper_program(detonator-service
    SOURCES cli/applied.c cli/backup.c cli/client.c cli/hunt.c cli/serve.c
            cli/submit.c cli/task_table.c cli/tasks.c
    USES commands batch service sure_memory)
set_target_properties(detonator-service PROPERTIES OUTPUT_NAME detonator)

add_executable(detonator cli/forward.c)
target_link_libraries(detonator PRIVATE commands batch service sure_memory)
set_target_properties(detonator PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
