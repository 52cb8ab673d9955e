#include "tests/unit/testing.h"

#include <string.h>
#include <sys/resource.h>

#include "capture/link/firewall.h"

/* With no descriptor to spare, the socket is refused, as it is by a kernel without nftables. */
static void a_kernel_that_cannot_be_asked_is_an_error_and_not_an_exit(void **state)
{
    struct error error = {0};
    struct rlimit usual;

    (void)state;
    assert_int_equal(getrlimit(RLIMIT_NOFILE, &usual), 0);
    assert_int_equal(setrlimit(RLIMIT_NOFILE, &(struct rlimit){0, usual.rlim_max}), 0);

    bool installed = firewall_install("", &error);

    assert_int_equal(setrlimit(RLIMIT_NOFILE, &usual), 0);
    assert_false(installed);
    assert_int_equal(error.code, ERROR_FIREWALL);
    assert_non_null(strstr(error.message, "the kernel's nftables"));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_kernel_that_cannot_be_asked_is_an_error_and_not_an_exit)};

    return cmocka_run_group_tests(tests, NULL, NULL);
}
