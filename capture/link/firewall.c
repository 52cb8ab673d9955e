#include "capture/link/firewall.h"

#include <errno.h>
#include <linux/netlink.h>
#include <nftables/libnftables.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

bool firewall_install(const char *rules, struct error *error)
{
    /* libnftables ends the process if it cannot have this socket. */
    int probe = socket(AF_NETLINK, SOCK_RAW | SOCK_CLOEXEC, NETLINK_NETFILTER);

    if (probe < 0)
        return error_with_code(error, ERROR_FIREWALL, "cannot reach the kernel's nftables: %s",
                               strerror(errno));
    close(probe);

    struct nft_ctx *context = nft_ctx_new(NFT_CTX_DEFAULT);

    if (!context || nft_ctx_buffer_error(context) < 0)
        return error_with_code(error, ERROR_FIREWALL,
                               "cannot install the firewall's rules: nftables does not start");

    bool ok = nft_run_cmd_from_buffer(context, rules) == 0;

    if (!ok) {
        const char *complaint = nft_ctx_get_error_buffer(context);

        error_with_code(error, ERROR_FIREWALL, "cannot install the firewall's rules: %.*s",
                        (int)strcspn(complaint, "\n"), complaint);
    }
    nft_ctx_free(context);
    return ok;
}
