/* Only the decision is tested here: no unit test may open /dev/kvm. */
#include "tests/unit/testing.h"

#include "vmm/host.h"

static void either_flag_allows_kvm(void **state)
{
    assert_true(host_flags_allow_kvm("processor\t: 0\nflags\t\t: fpu vmx sse\n"));
    assert_true(host_flags_allow_kvm("flags\t\t: fpu svm"));
}

static void nothing_that_only_looks_like_one_does(void **state)
{
    assert_false(host_flags_allow_kvm(""));
    assert_false(host_flags_allow_kvm("flags\t\t: fpu hypervisor svm_lock xvmx\n"));
    assert_false(host_flags_allow_kvm("model name\t: an svm box\nvmx flags\t: vmx ept\nflags\t\t: fpu\n"));
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(either_flag_allows_kvm),
                                       cmocka_unit_test(nothing_that_only_looks_like_one_does)};

    return cmocka_run_group_tests(tests, NULL, NULL);
}
