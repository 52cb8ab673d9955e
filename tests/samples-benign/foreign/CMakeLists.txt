set(output ${CMAKE_RUNTIME_OUTPUT_DIRECTORY})
set(here ${CMAKE_CURRENT_SOURCE_DIR})
set(cross clang -O1 -Wall -Wextra -Werror -ffreestanding -fno-stack-protector -nostdlib -fuse-ld=lld)

# Further arguments of these two go to the compiler.
function(static_sample name target)
    add_custom_command(OUTPUT ${output}/bot.${name} DEPENDS bot.cross.c
        COMMAND ${cross} --target=${target} ${ARGN} -static -fno-pic -e enter -o ${output}/bot.${name} ${here}/bot.cross.c)
    add_custom_target(sample-bot-${name} ALL DEPENDS ${output}/bot.${name})
endfunction()

function(dynamic_sample name target library)
    add_custom_command(OUTPUT ${output}/${name} BYPRODUCTS ${name}.so DEPENDS dynamic.cross.c
        COMMAND ${cross} --target=${target} -shared -fPIC -DSTAND_IN -Wl,-soname,${library} -o ${name}.so
            ${here}/dynamic.cross.c
        COMMAND ${cross} --target=${target} ${ARGN} -e enter -o ${output}/${name} ${here}/dynamic.cross.c ${name}.so)
    add_custom_target(sample-${name} ALL DEPENDS ${output}/${name})
endfunction()

static_sample(arm armv7-linux-gnueabi -marm)
static_sample(aarch64 aarch64-linux-gnu)
static_sample(mips mips-linux-gnu -mno-abicalls -G0)
static_sample(mipsel mipsel-linux-gnu -mno-abicalls -G0)
static_sample(ppc powerpc-linux-gnu)
static_sample(riscv64 riscv64-linux-gnu -mno-relax)
dynamic_sample(dynamic.arm armv7-linux-gnueabihf libc.so.6)
dynamic_sample(dynamic.aarch64 aarch64-linux-gnu libc.so.6)
dynamic_sample(musl.arm armv7-linux-musleabihf libc.so)
dynamic_sample(musl.aarch64 aarch64-linux-musl libc.so)
dynamic_sample(musl.x86_64 x86_64-linux-musl libc.so -mstackrealign)
