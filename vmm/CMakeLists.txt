find_program(IASL iasl REQUIRED)
add_custom_command(OUTPUT dsdt.aml
    COMMAND ${CMAKE_C_COMPILER} -E -P -x c -I ${PROJECT_SOURCE_DIR} -o dsdt.asl
            ${CMAKE_CURRENT_SOURCE_DIR}/kvm/boot/dsdt.asl
    COMMAND ${IASL} -vs -we -p dsdt dsdt.asl > dsdt.log
    DEPENDS kvm/boot/dsdt.asl kvm/state/layout.h)
embed(acpi_dsdt ${CMAKE_CURRENT_BINARY_DIR}/dsdt.aml)

library(vmm USES common.jail common.stored)
library(vmm.kvm.state USES common)
library(vmm.kvm.boot USES vmm.kvm.state SYSTEM acpi_dsdt)
library(vmm.kvm.devices USES vmm.kvm.state)
library(vmm.kvm USES vmm vmm.kvm.boot vmm.kvm.devices)
library(vmm.emulated USES vmm)

helper_program(machine-kvm SOURCES kvm/main.c USES vmm.kvm)
helper_program(machine-emulated SOURCES emulated/main.c USES vmm.emulated)
