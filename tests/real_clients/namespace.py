"""Linux namespaces in which a client reaches nothing but the scripted API."""

import fcntl
import os
import shutil
import socket
import struct
import subprocess
import sys

SYSTEM_PATH = "/usr/local/bin:/usr/bin:/bin"

# From <linux/sockios.h> and <net/if.h>. Asking the kernel directly saves installing iproute2.
GET_FLAGS, SET_FLAGS, FLAG_UP = 0x8913, 0x8914, 1
INTERFACE_REQUEST = struct.Struct("16sH22x")


def run_isolated(command: list[str], timeout: float) -> subprocess.CompletedProcess[str]:
    """Runs a command with no network or environment. It is process 1, so its children end too."""
    unshare = [shutil.which("unshare"), "--net", "--pid", "--fork", "--kill-child", "--mount-proc"]
    if os.geteuid() != 0:
        unshare.append("--map-root-user")
    return subprocess.run(
        [*unshare, *command],
        env={"PATH": SYSTEM_PATH},
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        timeout=timeout,
    )


def require_support() -> None:
    if not shutil.which("unshare"):
        sys.exit("The real clients only run in Linux namespaces. Install unshare (util-linux).")
    trial = run_isolated(["true"], timeout=30)
    if trial.returncode != 0:
        sys.exit(
            f"The real clients only run in namespaces, and none can be made: {trial.stdout.strip()}"
            "\nRun as root (in a container, with CAP_SYS_ADMIN), or allow user namespaces."
        )


def interfaces_that_are_up() -> list[str]:
    up = []
    with socket.socket() as handle:
        for _, name in socket.if_nameindex():
            answer = fcntl.ioctl(handle, GET_FLAGS, INTERFACE_REQUEST.pack(name.encode(), 0))
            if INTERFACE_REQUEST.unpack(answer)[1] & FLAG_UP:
                up.append(name)
    return up


def start_loopback() -> None:
    # Only in a new namespace is even loopback down.
    require_isolation(expected_interfaces=[])
    with socket.socket() as handle:
        fcntl.ioctl(handle, SET_FLAGS, INTERFACE_REQUEST.pack(b"lo", FLAG_UP))


def require_isolation(expected_interfaces: list[str]) -> None:
    if os.getpid() != 1 or interfaces_that_are_up() != expected_interfaces:
        sys.exit("This is not a namespace of the test's own, so no client is started.")
