/*
 * lab up|down|status HOST-ONLY FULL: manages the lab's two networks, whose host addresses are given. It is a
 * program of its own so that no run has to load libvirt. Its status is that of detonator, which becomes it.
 */
#include <libvirt/libvirt.h>
#include <libvirt/virterror.h>
#include <stdio.h>
#include <string.h>

#include "capture/modes.h"
#include "common/embed.h"
#include "common/memory.h"
#include "common/text.h"

/* This reaches the network driver alone. Any hypervisor's driver would probe the machine. */
#define URI "network:///system"
#define EXIT_BROKEN 3

extern const struct embedded lab_network_xml;

struct lab_network {
    virConnectPtr libvirt;
    enum net_mode mode;
    const char *host;
    char *name;
    bool with_ipv6;
    virNetworkPtr handle; /* NULL while it is not defined */
};

static void stay_quiet(void *context, virErrorPtr failure)
{
    (void)context;
    (void)failure;
}

static bool fail(const struct lab_network *network, const char *verb, struct error *error)
{
    return error_set(error, "cannot %s the network %s: %s", verb, network->name, virGetLastErrorMessage());
}

static void fill_slot(struct buffer *xml, const char *slot, void *context)
{
    const struct lab_network *network = context;

    bool is_open = network->mode == NET_FULL;

    if (text_starts_with(slot, "ipv6") && network->with_ipv6)
        buffer_printf(xml, "<ip family='ipv6' address='%s' prefix='%d'/>",
                      lab_address6(network->mode, address_of(network->host)).text, LAB_PREFIX_LENGTH6);
    else if (text_starts_with(slot, "forward") && is_open)
        buffer_printf(xml, "<forward mode='nat'>%s</forward>", network->with_ipv6 ? "<nat ipv6='yes'/>" : "");
    else
        buffer_add_text(xml, text_starts_with(slot, "mode")     ? net_mode_name(network->mode)
                             : text_starts_with(slot, "bridge") ? lab_bridge_name(network->mode)
                             : text_starts_with(slot, "host")   ? network->host
                                                                : "");
}

static bool is_defined_with_ipv6(const struct lab_network *network)
{
    char *xml = virNetworkGetXMLDesc(network->handle, 0);
    bool has_it = xml && strstr(xml, "family='ipv6'");

    free(xml);
    return has_it;
}

/* The address that it has, which the configuration may no longer say. */
static struct address_text defined_host(const struct lab_network *network)
{
    char *xml = virNetworkGetXMLDesc(network->handle, 0);
    const char *element = xml ? strstr(xml, "<ip address='") : NULL;
    struct address_text host = {"unknown"};

    if (element)
        sscanf(element, "<ip address='%15[0-9.]", host.text);
    free(xml);
    return host;
}

static bool take_down(struct lab_network *network, struct error *error)
{
    if (!network->handle)
        return true;

    bool defined = virNetworkIsPersistent(network->handle) == 1;
    bool ok = (virNetworkIsActive(network->handle) != 1 || virNetworkDestroy(network->handle) == 0 ||
               fail(network, "stop", error)) &&
              (!defined || virNetworkUndefine(network->handle) == 0 || fail(network, "remove", error));

    virNetworkFree(network->handle);
    network->handle = NULL;
    return ok;
}

static bool start(struct lab_network *network, struct error *error)
{
    struct buffer xml = {0};

    if (network->handle &&
        (strcmp(defined_host(network).text, network->host) != 0 ||
         is_defined_with_ipv6(network) != network->with_ipv6) &&
        !take_down(network, error))
        return false;
    text_fill(&xml, (const char *)lab_network_xml.data, fill_slot, network);
    if (!network->handle)
        network->handle = virNetworkDefineXML(network->libvirt, buffer_text(&xml));
    buffer_free(&xml);
    return (network->handle || fail(network, "define", error)) &&
           (virNetworkIsActive(network->handle) == 1 || virNetworkCreate(network->handle) == 0 ||
            fail(network, "start", error)) &&
           (virNetworkSetAutostart(network->handle, true) == 0 || fail(network, "mark for boot", error));
}

/* libvirt refuses IPv6 if the kernel lacks it, or if forwarding would cost the host its own routes. */
static bool bring_up(struct lab_network *network, struct error *error)
{
    network->with_ipv6 = true;
    if (start(network, error))
        return true;

    struct error first = *error;

    network->with_ipv6 = false;
    if (!start(network, error))
        return false;
    fprintf(stderr, "detonator: the lab will carry IPv4 alone. With IPv6, %s\n", first.message);
    return true;
}

static void describe(const struct lab_network *network)
{
    if (network->handle && virNetworkIsActive(network->handle) == 1)
        printf("%-10s up    %s, where the host is %s/%d and %s\n", net_mode_name(network->mode),
               lab_bridge_name(network->mode), defined_host(network).text, LAB_PREFIX_LENGTH,
               is_defined_with_ipv6(network) ? lab_address6(network->mode, address_of(network->host)).text
                                             : "there is no IPv6");
    else
        printf("%-10s down\n", net_mode_name(network->mode));
}

static bool manage(struct lab_network network, const char *verb, struct error *error)
{
    network.name = xasprintf("detonator-%s", net_mode_name(network.mode));
    network.handle = virNetworkLookupByName(network.libvirt, network.name);

    bool ok =
        (network.handle || virGetLastErrorCode() == VIR_ERR_NO_NETWORK || fail(&network, "find", error)) &&
        (strcmp(verb, "up") != 0 || bring_up(&network, error)) &&
        (strcmp(verb, "down") != 0 || take_down(&network, error));

    if (ok)
        describe(&network);
    if (network.handle)
        virNetworkFree(network.handle);
    free(network.name);
    return ok;
}

static virConnectPtr reach_libvirt(const char *verb, struct error *error)
{
    virSetErrorFunc(NULL, stay_quiet);

    virConnectPtr libvirt = strcmp(verb, "status") == 0 ? virConnectOpenReadOnly(URI) : virConnectOpen(URI);

    if (!libvirt)
        error_set(error,
                  "cannot reach libvirt: %s. The lab needs libvirtd (sudo apt-get install "
                  "libvirt-daemon-system), and root or membership of the group libvirt",
                  virGetLastErrorMessage());
    return libvirt;
}

int main(int argc, char **argv)
{
    struct error error = {.message = "this program is started by detonator, not by hand"};
    virConnectPtr libvirt = argc == 4 ? reach_libvirt(argv[1], &error) : NULL;
    bool ok =
        libvirt &&
        manage((struct lab_network){.libvirt = libvirt, .mode = NET_HOST_ONLY, .host = argv[2]}, argv[1],
               &error) &&
        manage((struct lab_network){.libvirt = libvirt, .mode = NET_FULL, .host = argv[3]}, argv[1], &error);

    if (libvirt)
        virConnectClose(libvirt);
    if (!ok)
        fprintf(stderr, "detonator: %s\n", error.message);
    return ok ? EXIT_SUCCESS : EXIT_BROKEN;
}
