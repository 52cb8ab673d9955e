/* Bits are named as in Intel's SDM, volume 2A, "CPUID", and AMD's APM, volume 3, appendix E. */
#include "vmm/kvm/boot/cpuid.h"

#include <asm/kvm_para.h>
#include <cpuid.h>
#include <string.h>
#include <sys/param.h>

#include "common/memory.h"
#include "vmm/machine.h"

#define BIT(number) (1U << (number))
#define BITS(first, last) ((UINT32_MAX >> (31 - (last))) & ~(BIT(first) - 1))
#define ALL UINT32_MAX

#define XSAVE_LEAF 0xd
#define FIRST_NAME_LEAF 0x80000002
#define LAST_EXTENDED_LEAF 0x80000021
#define LEGACY_XSAVE_BYTES 576
#define VIRTUAL_ADDRESS_BITS 48

/* The bits that a guest may see. A leaf with no row is left out, and reads as zeros. */
static const struct allowed {
    uint32_t leaf, first_subleaf, last_subleaf;
    uint32_t eax, ebx, ecx, edx;
} allowed[] = {
    {0, 0, 0, ALL, ALL, ALL, ALL},
    {1, 0, 0, ALL, BITS(0, 15),
     /* SSE3, PCLMULQDQ; SSSE3; FMA, CX16; PCID; SSE4.1 to POPCNT; AES, XSAVE; AVX, F16C, RDRAND */
     BITS(0, 1) | BIT(9) | BITS(12, 13) | BIT(17) | BITS(19, 23) | BITS(25, 26) | BITS(28, 30),
     /* FPU to APIC; SEP to PSE36; CLFLUSH; MMX to self-snoop */
     BITS(0, 9) | BITS(11, 17) | BIT(19) | BITS(23, 27)},
    {2, 0, 0, ALL, ALL, ALL, ALL},
    {4, 0, 7, BITS(0, 13), ALL, ALL, ALL}, /* the caches, none of them shared */
    {6, 0, 0, .eax = BIT(2)},              /* ARAT */
    {7, 0, 0, ALL,
     /* FSGSBASE, TSC_ADJUST; BMI1; AVX2 to INVPCID; no FPU CS or DS; AVX512F to AVX512_IFMA; CLFLUSHOPT,
        CLWB; AVX512CD, SHA, AVX512BW, AVX512VL */
     BITS(0, 1) | BIT(3) | BITS(5, 10) | BIT(13) | BITS(16, 21) | BITS(23, 24) | BITS(28, 31),
     /* AVX512_VBMI, UMIP; AVX512_VBMI2; GFNI to AVX512_BITALG; AVX512_VPOPCNTDQ; RDPID */
     BITS(1, 2) | BIT(6) | BITS(8, 12) | BIT(14) | BIT(22),
     /* FSRM; MD_CLEAR; SERIALIZE; IBRS, STIBP, L1D_FLUSH, ARCH_CAPABILITIES; SSBD */
     BIT(4) | BIT(10) | BIT(14) | BITS(26, 29) | BIT(31)},
    {7, 1, 1, .eax = BITS(4, 5) | BITS(10, 12)}, /* AVX-VNNI, AVX512_BF16; fast string instructions */
    {7, 2, 2, .edx = BITS(0, 5)},                /* controls of speculation */
    /* Saved state: x87, SSE, AVX, and the three parts of AVX-512. Then XSAVEOPT to XSAVES. */
    {XSAVE_LEAF, 0, 0, .eax = BITS(0, 2) | BITS(5, 7)},
    {XSAVE_LEAF, 1, 1, .eax = BITS(0, 3)},
    {XSAVE_LEAF, 2, 2, ALL, ALL, .ecx = BITS(0, 1)},
    {XSAVE_LEAF, 5, 7, ALL, ALL, .ecx = BITS(0, 1)},
    {KVM_CPUID_SIGNATURE, 0, 0, ALL, ALL, ALL, ALL},
    {KVM_CPUID_FEATURES, 0, 0,
     .eax = BIT(KVM_FEATURE_NOP_IO_DELAY) | BIT(KVM_FEATURE_CLOCKSOURCE2) |
            BIT(KVM_FEATURE_CLOCKSOURCE_STABLE_BIT)},
    {0x80000000, 0, 0, ALL, ALL, ALL, ALL},
    {0x80000001, 0, 0, ALL, 0,
     /* LAHF; CR8, LZCNT, SSE4A, misaligned SSE, PREFETCHW, OSVW */
     BIT(0) | BITS(4, 9),
     /* AMD's copies of leaf 1, with SYSCALL; NX; MMXEXT to RDTSCP; long mode */
     BITS(0, 9) | BITS(11, 17) | BIT(20) | BITS(22, 27) | BIT(29)},
    {FIRST_NAME_LEAF, 0, 0, .eax = 0},
    {FIRST_NAME_LEAF + 1, 0, 0, .eax = 0},
    {FIRST_NAME_LEAF + 2, 0, 0, .eax = 0},
    {0x80000005, 0, 0, ALL, ALL, ALL, ALL},
    {0x80000006, 0, 0, ALL, ALL, ALL, ALL},
    {0x80000007, 0, 0, .edx = BIT(8)}, /* invariant TSC */
    /* Physical address bits. Then CLZERO; XSAVEERPTR; and the controls of speculation. */
    {0x80000008, 0, 0, BITS(0, 7),
     .ebx = BIT(0) | BIT(2) | BIT(12) | BITS(14, 15) | BITS(17, 19) | BITS(24, 26) | BITS(28, 30)},
    {0x8000001d, 0, 7, BITS(0, 13), ALL, ALL, ALL},
    /* No nested data breakpoints; LFENCE serialises; VERW clears, null selectors clear; automatic IBRS;
       SBPB to SRSO_USER_KERNEL_NO. Then the two kinds of TSA_NO. */
    {LAST_EXTENDED_LEAF, 0, 0, BIT(0) | BIT(2) | BITS(5, 6) | BIT(8) | BITS(27, 30), .ecx = BITS(1, 2)},
};

static bool keep_allowed_bits(struct kvm_cpuid_entry2 *leaf)
{
    for (const struct allowed *row = allowed; row < allowed + COUNT_OF(allowed); row++)
        if (row->leaf == leaf->function && leaf->index >= row->first_subleaf &&
            leaf->index <= row->last_subleaf) {
            leaf->eax &= row->eax;
            leaf->ebx &= row->ebx;
            leaf->ecx &= row->ecx;
            leaf->edx &= row->edx;
            return true;
        }
    return false;
}

static void set_name(struct kvm_cpuid_entry2 *leaf, const char name[MACHINE_TEXT_BYTES])
{
    uint32_t words[3][4] = {0};

    memcpy(words, name, strnlen(name, sizeof words - 1));

    const uint32_t *part = words[leaf->function - FIRST_NAME_LEAF];

    leaf->eax = part[0];
    leaf->ebx = part[1];
    leaf->ecx = part[2];
    leaf->edx = part[3];
}

/* The values that are ours rather than the host's. */
static void complete_leaf(struct kvm_cpuid_entry2 *leaf, const struct machine_shape *shape, bool intel,
                          uint32_t xsave_bytes)
{
    switch (leaf->function) {
    case 0:
        leaf->eax = MIN(leaf->eax, XSAVE_LEAF);
        break;
    case 1:
        leaf->ebx |= shape->cpus << 16;
        leaf->edx |= shape->cpus > 1 ? BIT(28) : 0; /* that count is valid */
        leaf->ecx |= BIT(24) | BIT(31);             /* TSC deadline, hypervisor */
        break;
    case 4:
        leaf->eax |= leaf->eax ? (shape->cpus - 1) << 26 : 0;
        break;
    case 7:
        leaf->eax = leaf->index ? leaf->eax : MIN(leaf->eax, 2);
        break;
    case XSAVE_LEAF: /* KVM keeps EBX, the size of what is enabled, up to date. */
        if (leaf->index == 0)
            leaf->ecx = xsave_bytes;
        break;
    case 0x80000000:
        leaf->eax = MIN(leaf->eax, LAST_EXTENDED_LEAF);
        break;
    case FIRST_NAME_LEAF ... FIRST_NAME_LEAF + 2:
        set_name(leaf, shape->texts[intel ? MACHINE_INTEL_CPU : MACHINE_AMD_CPU]);
        break;
    case 0x80000008:
        leaf->eax |= VIRTUAL_ADDRESS_BITS << 8;
        leaf->ecx = intel ? 0 : shape->cpus - 1;
        break;
    default:
        break;
    }
}

uint32_t cpuid_make_table(struct kvm_cpuid_entry2 *leaves, uint32_t count, const struct machine_shape *shape)
{
    uint32_t kept = 0, xsave_bytes = LEGACY_XSAVE_BYTES;
    bool intel = false;

    for (struct kvm_cpuid_entry2 *leaf = leaves; leaf < leaves + count; leaf++) {
        if (!keep_allowed_bits(leaf))
            continue;
        if (leaf->function == 0)
            intel = leaf->ebx == signature_INTEL_ebx;
        if (leaf->function == XSAVE_LEAF && leaf->index >= 2)
            xsave_bytes = MAX(xsave_bytes, leaf->ebx + leaf->eax);
        leaves[kept++] = *leaf;
    }
    for (uint32_t i = 0; i < kept; i++)
        complete_leaf(&leaves[i], shape, intel, xsave_bytes);
    return kept;
}
