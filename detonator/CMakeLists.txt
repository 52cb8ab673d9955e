add_compile_definitions(DETONATOR_VERSION="${PROJECT_VERSION}")

library(detonator.intake USES common.binary common.parsing)
helper_program(intake SOURCES intake/main.c USES detonator.intake common.jail)
library(detonator.intake.archives USES detonator.intake common.jail SYSTEM archive ytnef z)
helper_program(unpacker SOURCES intake/archives/main.c USES detonator.intake.archives common.jail)

library(detonator.run USES capture.internet images introspection vmm)
library(detonator.results USES detonator.run)
library(detonator.batch USES detonator.results)
library(detonator.settings USES capture common.parsing)

add_subdirectory(service)

# The commands that need the service's libraries are in a second program, so that the rest start quickly.
add_library(detonator.cli OBJECT
    cli/batch.c cli/commands.c cli/doctor.c cli/images.c cli/main.c cli/results.c cli/self_test.c
    cli/terminal.c)
share(self-test)
set(commands detonator.cli detonator.batch detonator.service.work detonator.service.transfer common.allocator)
helper_program(detonator-service
    SOURCES cli/applied.c cli/backup.c cli/client.c cli/hunt.c cli/serve.c cli/submit.c cli/task_table.c cli/tasks.c
    USES ${commands})
set_target_properties(detonator-service PROPERTIES OUTPUT_NAME detonator)

add_executable(detonator cli/forward.c)
target_link_libraries(detonator PRIVATE ${commands})
set_target_properties(detonator PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
