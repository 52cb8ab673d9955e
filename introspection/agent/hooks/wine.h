/*
 * Hooks on the pipes of Wine's server, which only an image with Wine has attached. They see each request as
 * the server read it, and whose it is. The server has one thread, and replies before it reads on.
 */
#pragma once

#include "introspection/agent/hooks/files.h"
#include "introspection/agent/hooks/wine_protocol.h"

#define ITER_UBUF 0

struct wine_client {
    __u32 instance, pid;
    __u32 awaited;    /* bytes of the request's data */
    const char *data; /* where the server keeps them */
    struct wine_request_block request;
};

/* By the number of a pipe: who last wrote to it. */
struct {
    __uint(type, BPF_MAP_TYPE_LRU_HASH);
    __uint(max_entries, 4096);
    __type(key, __u64);
    __type(value, struct wine_client);
} wine_clients SEC(".maps");

static struct wine_client wine_served;

/* It is the one that was started before the snapshot. */
static __always_inline bool is_wine_server(struct hooks_shared *state)
{
    __u32 pid = bpf_get_current_pid_tgid() >> 32;
    char name[16] = "";

    if (!state->recording && bpf_get_current_comm(name, sizeof name) == 0 &&
        !bpf_strncmp(name, sizeof "wineserver" - 1, "wineserver"))
        state->wine_server = pid;
    return pid == state->wine_server;
}

static __always_inline void report_exchange(struct hooks_shared *state, const void *reply)
{
    __u32 code = wine_served.request.code;
    __u8 kind = code < WINE_CODES ? state->wine_requests[code % WINE_CODES] : WINE_OTHER;
    __u64 length = wine_served.request.data_bytes;

    if (!kind || !begin_event_of(bpf_get_current_task_btf(), 0, REQUEST_WINE, 0))
        return;
    bpf_probe_read_kernel(record.parts, WINE_BLOCK_BYTES, &wine_served.request);
    end_part(0, WINE_BLOCK_BYTES);
    bpf_probe_read_user(record.parts + WINE_BLOCK_BYTES, WINE_BLOCK_BYTES, reply);
    end_part(1, WINE_BLOCK_BYTES);
    if (kind == WINE_WRITE_MEMORY && length > WINE_BLOCK_BYTES)
        length = WINE_BLOCK_BYTES;
    if (length > WINE_DATA_BYTES) {
        length = WINE_DATA_BYTES;
        record.event.flags |= FLAG_CUT;
    }
    if (bpf_probe_read_user(record.parts + WINE_BLOCK_BYTES + WINE_BLOCK_BYTES, length, wine_served.data) ==
        0)
        end_part(2, length);
    submit_event(kind == WINE_SET_WINDOW_POS || kind == WINE_TERMINATE_PROCESS);
}

static __always_inline void note_writer(struct file *pipe)
{
    static const struct wine_client nobody;
    __u64 number = BPF_CORE_READ(pipe, f_inode, i_ino);
    struct process *process = current_process();

    bpf_map_update_elem(&wine_clients, &number, &nobody, BPF_NOEXIST);

    struct wine_client *client = bpf_map_lookup_elem(&wine_clients, &number);

    if (client && process) {
        client->instance = process->instance;
        client->pid = bpf_get_current_pid_tgid() >> 32;
    }
}

/* What the server writes that is shorter than a block wakes some other thread. */
SEC("?fentry/pipe_write")
int wine_on_pipe_write(void *context)
{
    struct kiocb *call = POINTER(context, 0);
    struct iov_iter *source = POINTER(context, 1);
    struct hooks_shared *state = get_shared();

    if (!state || BPF_CORE_READ(source, count) < WINE_BLOCK_BYTES)
        return 0;
    if (!is_wine_server(state)) {
        note_writer(BPF_CORE_READ(call, ki_filp));
    } else if (state->wine_client_instance) {
        report_exchange(state, BPF_CORE_READ(source, iter_type) == ITER_UBUF
                                   ? BPF_CORE_READ(source, ubuf)
                                   : BPF_CORE_READ(source, __iov, iov_base));
        state->wine_client_instance = 0;
    }
    return 0;
}

SEC("?fexit/vfs_read")
int wine_after_read(void *context)
{
    struct file *pipe = POINTER(context, 0);
    struct hooks_shared *state = get_shared();
    long count = (long)returned(context);

    if (!state || count <= 0 || !is_wine_server(state) || type_of(pipe) != S_IFIFO)
        return 0;

    __u64 number = BPF_CORE_READ(pipe, f_inode, i_ino);
    struct wine_client *client = bpf_map_lookup_elem(&wine_clients, &number);

    state->wine_client_instance = 0;
    if (!client || (!client->awaited && count != WINE_BLOCK_BYTES))
        return 0;
    if (client->awaited) {
        client->data = client->data ? client->data : POINTER(context, 1);
        client->awaited -= count;
    } else {
        bpf_probe_read_user(&client->request, WINE_BLOCK_BYTES, POINTER(context, 1));
        client->awaited = client->request.data_bytes;
        client->data = NULL;
    }
    if (!client->awaited) {
        wine_served = *client;
        state->wine_client_instance = client->instance;
        state->wine_client_pid = client->pid;
    }
    return 0;
}
