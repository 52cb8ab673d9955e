find_program(IASL iasl REQUIRED)
add_custom_command(OUTPUT dsdt.aml
    COMMAND ${CMAKE_C_COMPILER} -E -P -x c -I ${PROJECT_SOURCE_DIR} -o dsdt.asl
            ${CMAKE_CURRENT_SOURCE_DIR}/kvm/boot/dsdt.asl
    COMMAND ${IASL} -vs -we -p dsdt dsdt.asl > dsdt.log
    DEPENDS kvm/boot/dsdt.asl kvm/layout.h)
embed(acpi_dsdt ${CMAKE_CURRENT_BINARY_DIR}/dsdt.aml)

library(vmm SOURCES engine.c host.c role.c USES jail stored)
library(board
    SOURCES kvm/boot/acpi.c kvm/boot/loader.c kvm/boot/smbios.c kvm/state_file.c
            kvm/devices/block.c kvm/devices/board.c kvm/devices/console.c kvm/devices/entropy.c
            kvm/devices/net.c kvm/devices/pci.c kvm/devices/serial.c kvm/devices/virtio.c
            kvm/devices/virtqueue.c
    USES common SYSTEM acpi_dsdt)

library(kvm SOURCES kvm/clocks.c kvm/cpu.c kvm/msr.c kvm/skipper.c kvm/snapshot.c kvm/vm.c USES board vmm)

helper_program(machine-kvm SOURCES kvm/main.c USES kvm)
helper_program(machine-emulated SOURCES emulated/main.c emulated/monitor.c emulated/qemu.c USES vmm)
