#!/bin/sh
# enter.sh ROOT COMMAND...: becomes the command, in the root's /src and with a clean environment.
# Its mounts exist only in a namespace of its own, so removing a root can never follow one.
set -eu
if [ "$1" != --unshared ]; then exec unshare --mount --propagation private "$0" --unshared "$@"; fi
root=$2
shift 2
mkdir -p "$root/src"
mount -t proc proc "$root/proc"
mount --rbind /dev "$root/dev"
mount --rbind /sys "$root/sys"
mount --bind "$DYNPG_PROOF_CACHE/debs" "$root/var/cache/apt/archives"
exec chroot "$root" env -i -C /src HOME=/root PATH=/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin LANG=C.UTF-8 \
    DEBIAN_FRONTEND=noninteractive ${http_proxy:+"http_proxy=$http_proxy"} ${https_proxy:+"https_proxy=$https_proxy"} \
    ${no_proxy:+"no_proxy=$no_proxy"} "$@"
