#!/bin/bash
# Puts in build/ what the long tests of a fleet need. Those whose part is missing say that they skipped.
set -euo pipefail
cd "$(dirname "$0")/.."
release=87e46e9

if [[ ! -x build/kubernetes/bin/helm ]] && command -v micromamba >/dev/null; then
    micromamba create --quiet --yes --prefix "$PWD/build/kubernetes" --channel conda-forge \
        kubernetes-server=1.34.3 kubernetes-client=1.34.3 kubernetes-helm etcd prometheus
fi

# Installing containerd would start a daemon.
if [[ ! -e build/containerd ]]; then
    (cd build && apt-get -qq -o APT::Sandbox::User= download containerd && dpkg --extract containerd_*.deb containerd)
    rm build/containerd_*.deb
fi

if [[ ! -e build/release/home/images/server ]] && git cat-file -e $release 2>/dev/null; then
    mkdir -p build/release
    git archive $release | tar -x -C build/release
    cmake -S build/release -B build/release/build -G Ninja >/dev/null
    ninja --quiet -C build/release/build
    DETONATOR_HOME=$PWD/build/release/home build/release/build/bin/detonator image build
fi

if ((EUID == 0)) && command -v podman >/dev/null; then
    archive=$(./detonate --container)
    rm -rf build/container-images
    podman --root "$PWD/build/container-images" --storage-driver overlay --storage-opt overlay.skip_mount_home=true \
        load --quiet --input "$archive"
fi
