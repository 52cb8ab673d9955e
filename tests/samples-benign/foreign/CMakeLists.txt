set(output ${CMAKE_RUNTIME_OUTPUT_DIRECTORY})
set(here ${CMAKE_CURRENT_SOURCE_DIR})
set(cross clang -O1 -Wall -Wextra -Werror -ffreestanding -fno-stack-protector -nostdlib -fuse-ld=lld)

# Further arguments go to the compiler.
function(static_sample name target)
    add_custom_command(OUTPUT ${output}/bot.${name} DEPENDS bot.cross.c
        COMMAND ${cross} --target=${target} ${ARGN} -static -fno-pic -e enter -o ${output}/bot.${name} ${here}/bot.cross.c)
    add_custom_target(sample-bot-${name} ALL DEPENDS ${output}/bot.${name})
endfunction()

function(dynamic_sample name target)
    add_custom_command(OUTPUT ${output}/dynamic.${name} BYPRODUCTS ${name}.so DEPENDS dynamic.cross.c
        COMMAND ${cross} --target=${target} -shared -fPIC -DSTAND_IN -Wl,-soname,libc.so.6 -o ${name}.so
            ${here}/dynamic.cross.c
        COMMAND ${cross} --target=${target} -e enter -o ${output}/dynamic.${name} ${here}/dynamic.cross.c ${name}.so)
    add_custom_target(sample-dynamic-${name} ALL DEPENDS ${output}/dynamic.${name})
endfunction()

static_sample(arm armv7-linux-gnueabi -marm)
static_sample(aarch64 aarch64-linux-gnu)
static_sample(mips mips-linux-gnu -mno-abicalls -G0)
static_sample(mipsel mipsel-linux-gnu -mno-abicalls -G0)
static_sample(ppc powerpc-linux-gnu)
static_sample(riscv64 riscv64-linux-gnu -mno-relax)
dynamic_sample(arm armv7-linux-gnueabihf)
dynamic_sample(aarch64 aarch64-linux-gnu)
