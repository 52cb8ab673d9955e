"""Offers /dev/kvm and /dev/net/tun to the kubelet under KubeVirt's names, by the device plugin API v1beta1."""
import os
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import grpc

FOLDER = "/var/lib/kubelet/device-plugins"


def message(*fields):
    """In Protocol Buffers, with the fields numbered from 1. Each is bytes or text, and is shorter than 128."""
    encoded = [os.fsencode(field) for field in fields]
    return b"".join(bytes([number << 3 | 2, len(field)]) + field for number, field in enumerate(encoded, 1) if field)


def offer(name, path):
    def list_and_watch(*_):
        yield b"".join(message(message(f"{name}{number}", "Healthy")) for number in range(4))
        threading.Event().wait()

    server = grpc.server(ThreadPoolExecutor(4), [grpc.method_handlers_generic_handler("v1beta1.DevicePlugin", {
        "GetDevicePluginOptions": grpc.unary_unary_rpc_method_handler(lambda *_: b""),
        "ListAndWatch": grpc.unary_stream_rpc_method_handler(list_and_watch),
        "Allocate": grpc.unary_unary_rpc_method_handler(
            lambda *_: message(message("", "", message(path, path, "rw"))))})])
    server.add_insecure_port(f"unix://{FOLDER}/{name}.sock")
    server.start()
    with grpc.insecure_channel(f"unix://{FOLDER}/kubelet.sock", [("grpc.default_authority", "localhost")]) as kubelet:
        kubelet.unary_unary("/v1beta1.Registration/Register")(
            message("v1beta1", f"{name}.sock", f"devices.kubevirt.io/{name}"), wait_for_ready=True)
    return server


while not os.path.exists(f"{FOLDER}/kubelet.sock"):
    time.sleep(1)
servers = offer("kvm", "/dev/kvm"), offer("tun", "/dev/net/tun")
servers[0].wait_for_termination()
