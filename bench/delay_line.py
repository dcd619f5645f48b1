"""Make two TUN devices, and pass each one's packets to the other after a delay.

This does the job of netem, which not every kernel has. It prints a line once the devices exist,
and ends when its standard input does.
"""

import argparse
import contextlib
import fcntl
import os
import select
import struct
import sys
import time
from collections import deque

# From <linux/if_tun.h>.
TUNSETIFF = 0x400454CA
IFF_TUN = 0x0001
IFF_NO_PI = 0x1000

LARGEST_PACKET = 65535


def open_tun(name: str) -> int:
    device = os.open("/dev/net/tun", os.O_RDWR)
    fcntl.ioctl(device, TUNSETIFF, struct.pack("16sH22x", name.encode(), IFF_TUN | IFF_NO_PI))
    return device


def relay(first: int, second: int, delay: float) -> None:
    other = {first: second, second: first}
    stdin = sys.stdin.fileno()
    on_the_way: deque[tuple[float, int, bytes]] = deque()  # when due, where to, and the packet
    while True:
        wait = max(on_the_way[0][0] - time.monotonic(), 0) if on_the_way else None
        # Not poll(), which rounds the wait to milliseconds.
        ready, _, _ = select.select([first, second, stdin], [], [], wait)
        if stdin in ready:
            return
        for device in ready:
            packet = os.read(device, LARGEST_PACKET)
            on_the_way.append((time.monotonic() + delay, other[device], packet))
        while on_the_way and on_the_way[0][0] <= time.monotonic():
            _, device, packet = on_the_way.popleft()
            with contextlib.suppress(OSError):  # a device that is not up yet loses the packet
                os.write(device, packet)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("delay", type=float, help="seconds, each way")
    parser.add_argument("devices", nargs=2)
    options = parser.parse_args()

    first, second = map(open_tun, options.devices)
    # Ranks spin while they wait, and a packet that is due must not queue behind them for a core.
    with contextlib.suppress(PermissionError):
        os.sched_setscheduler(0, os.SCHED_FIFO, os.sched_param(1))
    print("ready", flush=True)
    relay(first, second, options.delay)


if __name__ == "__main__":
    main()
