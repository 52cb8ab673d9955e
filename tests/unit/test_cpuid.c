/* The guest's CPUID table, made from what KVM offers on several generations of processor. */
#include "tests/unit/testing.h"

#include <cpuid.h>

#include "vmm/kvm/boot/cpuid.h"

#define BIT(number) (1U << (number))
#define AVX512 (BIT(16) | BIT(17) | BIT(28) | BIT(30) | BIT(31))
#define AMX (BIT(22) | BIT(24) | BIT(25))
#define LEAF7_EBX 0x009c07abU /* AVX2 and its companions */

struct table {
    struct kvm_cpuid_entry2 leaves[64];
    uint32_t count;
};

/* Only what tells the generations apart. Every other bit of the host's table is set. */
static const struct host {
    const char *name;
    bool intel;
    uint32_t highest, highest_extended, offered_state, leaf7_ebx, leaf7_edx, guest_state, xsave_bytes;
} hosts[] = {
    {"Westmere", true, 0xb, 0x80000008, 0, 0, 0, 0, 0},
    {"Broadwell", true, 0xd, 0x80000008, 0x7, LEAF7_EBX, 0, 0x7, 832},
    {"Skylake", true, 0x16, 0x80000008, 0x2ff, LEAF7_EBX | AVX512 | BIT(14), 0, 0xe7, 2688},
    {"Ice Lake", true, 0x1b, 0x80000008, 0x2e7, LEAF7_EBX | AVX512, BIT(4), 0xe7, 2688},
    {"Sapphire Rapids, Linux 6.1", true, 0x1f, 0x80000008, 0x202e7, LEAF7_EBX | AVX512, AMX, 0xe7, 2688},
    {"Granite Rapids", true, 0x24, 0x80000008, 0x602e7, LEAF7_EBX | AVX512, AMX | BIT(20), 0xe7, 2688},
    {"Zen 2", false, 0x10, 0x8000001f, 0x7, LEAF7_EBX, 0, 0x7, 832},
    {"Zen 3", false, 0x10, 0x80000021, 0x207, LEAF7_EBX, BIT(4), 0x7, 832},
    {"Zen 4", false, 0x10, 0x80000022, 0x2e7, LEAF7_EBX | AVX512, BIT(4), 0xe7, 2432},
};

static void add(struct table *table, uint32_t leaf, uint32_t subleaf, uint32_t eax, uint32_t ebx,
                uint32_t edx)
{
    table->leaves[table->count++] = (struct kvm_cpuid_entry2){leaf, subleaf, 0, eax, ebx, ~0U, edx};
}

static struct table guest_on(const struct host *host)
{
    /* The size of each part of the saved state, and its offset on Intel and on AMD. */
    static const uint32_t parts[19][3] = {
        [2] = {256, 576, 576}, [3] = {64, 960},        [4] = {64, 1024},
        [5] = {64, 1088, 832}, [6] = {512, 1152, 896}, [7] = {1024, 1664, 1408},
        [9] = {8, 2688, 2432}, [17] = {64, 2752},      [18] = {8192, 2816}};
    static const uint32_t plain[] = {1,          2,          4,          5,          6,          0xa,
                                     0xb,        0x12,       0x14,       0x1d,       0x1e,       0x1f,
                                     0x24,       0x80000001, 0x80000002, 0x80000003, 0x80000004, 0x80000008,
                                     0x8000000a, 0x8000001e, 0x8000001f, 0x80000022};
    struct table table = {0};

    add(&table, 0, 0, host->highest, host->intel ? signature_INTEL_ebx : signature_AMD_ebx, 0);
    add(&table, 0x80000000, 0, host->highest_extended, 0, 0);
    add(&table, 7, 0, 2, host->leaf7_ebx, host->leaf7_edx);
    for (size_t i = 0; i < COUNT_OF(plain); i++)
        if (plain[i] <= (plain[i] >> 31 ? host->highest_extended : host->highest))
            add(&table, plain[i], 0, ~0U, ~0U, ~0U);
    if (host->offered_state) {
        add(&table, 0xd, 0, host->offered_state, 0, 0);
        add(&table, 0xd, 1, ~0U, 0, ~0U);
    }
    for (uint32_t part = 2; part < COUNT_OF(parts); part++)
        if (host->offered_state & BIT(part))
            add(&table, 0xd, part, parts[part][0], parts[part][host->intel ? 1 : 2], 0);
    table.count = cpuid_make_table(
        table.leaves, table.count,
        &(struct machine_shape){
            .cpus = 1,
            .texts = {[MACHINE_AMD_CPU] = "AMD EPYC 7282", [MACHINE_INTEL_CPU] = "Intel(R) Xeon(R)"}});
    return table;
}

static struct kvm_cpuid_entry2 read_leaf(const struct table *table, uint32_t leaf, uint32_t subleaf)
{
    for (uint32_t i = 0; i < table->count; i++)
        if (table->leaves[i].function == leaf && table->leaves[i].index == subleaf)
            return table->leaves[i];
    return (struct kvm_cpuid_entry2){0};
}

/* A guest enables all the state that it is offered, and KVM refuses half of AMX or of AVX-512. */
static void the_saved_state_is_one_that_kvm_accepts(void **state)
{
    for (const struct host *host = hosts; host < hosts + COUNT_OF(hosts); host++) {
        struct table guest = guest_on(host);

        print_message("%s\n", host->name);
        assert_int_equal(read_leaf(&guest, 0xd, 0).eax, host->guest_state);
        assert_int_equal(read_leaf(&guest, 0xd, 0).ecx, host->xsave_bytes);
        assert_int_equal(read_leaf(&guest, 0xd, 1).eax & ~0xfU, 0); /* XFD */
        assert_int_equal(read_leaf(&guest, 0xd, 1).ecx, 0);
        for (uint32_t part = 2; part < 32; part++)
            assert_int_equal(read_leaf(&guest, 0xd, part).eax != 0, host->guest_state >> part & 1);
    }
}

static void no_feature_is_offered_without_its_state(void **state)
{
    for (const struct host *host = hosts; host < hosts + COUNT_OF(hosts); host++) {
        struct table guest = guest_on(host);
        struct kvm_cpuid_entry2 features = read_leaf(&guest, 7, 0);

        assert_int_equal(features.ebx, host->leaf7_ebx & ~BIT(14));         /* MPX */
        assert_int_equal(features.ecx & (BIT(3) | BIT(7)), 0);              /* PKU, shadow stacks */
        assert_int_equal(features.edx, host->leaf7_edx & ~(AMX | BIT(20))); /* IBT */
    }
}

static void there_is_one_core_with_no_nesting_and_no_counters(void **state)
{
    static const uint32_t absent[] = {5,    0xa,  0xb,        0x12,       0x1d,
                                      0x1f, 0x24, 0x8000000a, 0x8000001f, 0x80000022};

    for (const struct host *host = hosts; host < hosts + COUNT_OF(hosts); host++) {
        struct table guest = guest_on(host);

        assert_int_equal(read_leaf(&guest, 1, 0).ebx >> 16, 1);
        assert_int_equal(read_leaf(&guest, 1, 0).ecx & (BIT(5) | BIT(15) | BIT(24) | BIT(31)),
                         BIT(24) | BIT(31));
        assert_int_equal(read_leaf(&guest, 0x80000001, 0).ecx & (BIT(2) | BIT(22) | BIT(23)), 0);
        assert_int_equal(read_leaf(&guest, 0x80000008, 0).eax >> 8, 48);
        assert_in_range(read_leaf(&guest, 0, 0).eax, 0xb, 0xd);
        for (size_t i = 0; i < COUNT_OF(absent); i++)
            assert_int_equal(read_leaf(&guest, absent[i], 0).function, 0);
    }
}

static void the_name_follows_the_vendor(void **state)
{
    for (const struct host *host = hosts; host < hosts + COUNT_OF(hosts); host++) {
        struct table guest = guest_on(host);
        uint32_t start = read_leaf(&guest, 0x80000002, 0).eax;

        assert_memory_equal(&start, host->intel ? "Inte" : "AMD ", sizeof start);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(the_saved_state_is_one_that_kvm_accepts),
                                       cmocka_unit_test(no_feature_is_offered_without_its_state),
                                       cmocka_unit_test(there_is_one_core_with_no_nesting_and_no_counters),
                                       cmocka_unit_test(the_name_follows_the_vendor)};

    return cmocka_run_group_tests(tests, NULL, NULL);
}
