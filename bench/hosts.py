"""Two pretend hosts on one machine, for the tests and benchmarks that cross a network.

Each is a network namespace with a hostname of its own, linked to the other and to nothing else.
They share the machine's files and cores. Making them takes root and iproute2.
"""

from __future__ import annotations

import contextlib
import os
import secrets
import shlex
import signal
import string
import subprocess
import sys
import tempfile
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from commands import HERE

NETWORK = "192.168.77.0/24"
ADDRESSES = ("192.168.77.1", "192.168.77.2")
DEVICES = ("link0", "link1")

# `enter HOST COMMAND...`. The mount is seen only by the command, and spares MPI a search for DNS.
ENTER = """\
#!/bin/sh
exec ip netns exec "$1" unshare --uts --mount sh -ec '
    hostname "$1"
    mount --bind "$0" /etc/hosts
    shift
    exec "$@"' "${0%/*}/hosts" "$@"
"""

# Stands in for ssh, which hands its words to a shell.
SHELL = """\
#!/bin/sh
host=$1 && shift
exec "${0%/*}/enter" "$host" sh -c "$*"
"""


class UnavailableError(Exception):
    """This machine, user or MPI cannot have pretend hosts. The text says why."""


def output_of(*command: str) -> str:
    try:
        done = subprocess.run(command, capture_output=True, text=True, check=False)
    except OSError as error:
        raise UnavailableError(f"cannot run {command[0]}: {error.strerror}") from error
    if done.returncode:
        raise UnavailableError(f"`{shlex.join(command)}` failed: {done.stderr.strip()}")
    return done.stdout


@dataclass(frozen=True)
class Hosts:
    names: tuple[str, str]  # of the namespaces too
    folder: Path  # holds the scripts

    def on(self, host: int) -> list[str]:
        """The words that run a command on a host, as the same process."""
        return [str(self.folder / "enter"), self.names[host]]

    def launcher(self, mpiexec: Sequence[str]) -> list[str]:
        """The words before `-n RANKS` that deal ranks to the hosts in turn, to talk by TCP."""
        # MPICH 4.0 can be started likewise, but over UCX's TCP it may hang in MPI_Finalize.
        if "OpenRTE" not in output_of(*mpiexec, "--version"):
            raise UnavailableError(f"{mpiexec[0]} is not Open MPI 4's launcher")
        return [
            *(*self.on(0), *mpiexec, "--allow-run-as-root"),
            *("--host", ",".join(self.names), "--map-by", "node", "--oversubscribe"),
            *("--bind-to", "none"),  # each host would pick the same cores
            *("--mca", "plm_rsh_agent", str(self.folder / "shell")),
            *("--mca", "pml", "ob1", "--mca", "btl", "tcp,self"),
            *("--mca", "orte_tmpdir_base", str(self.folder)),  # a killed launcher leaves files
            "--leave-session-attached",  # keeps every rank a descendant of the launcher
        ]


@contextlib.contextmanager
def namespace(name: str) -> Iterator[None]:
    output_of("ip", "netns", "add", name)
    try:
        yield
    finally:
        # Whatever still ran inside would keep the namespace alive, without a name.
        for pid in output_of("ip", "netns", "pids", name).split():
            with contextlib.suppress(ProcessLookupError):
                os.kill(int(pid), signal.SIGKILL)
        output_of("ip", "netns", "delete", name)


@contextlib.contextmanager
def delay_line(name: str, delay: float) -> Iterator[None]:
    """Both DEVICES, in the namespace `name`."""
    line = [sys.executable, str(HERE / "delay_line.py"), str(delay), *DEVICES]
    with subprocess.Popen(
        ["ip", "netns", "exec", name, *line], stdin=subprocess.PIPE, stdout=subprocess.PIPE
    ) as process:
        if not (process.stdout and process.stdout.readline()):
            raise UnavailableError("the delay line could not make its TUN devices")
        yield


def configure(name: str, device: str, address: str) -> None:
    ip = ("ip", "-n", name)
    output_of(*ip, "address", "add", f"{address}/24", "dev", device)
    output_of(*ip, "link", "set", "lo", "up")
    output_of(*ip, "link", "set", device, "mtu", "65000", "up")  # few packets for the delay line
    # The default may be BBR, whose pacing would add delays of its own.
    output_of(*ip, "route", "change", NETWORK, "dev", device, "congctl", "reno")


@contextlib.contextmanager
def two_hosts(delay: float | None = None) -> Iterator[Hosts]:
    """Linked directly, or by a line on which a packet takes `delay` seconds each way."""
    # Letters only, as Open MPI takes digits in a hostname for a node's number.
    stem = "halocline-" + "".join(secrets.choice(string.ascii_lowercase) for _ in range(8))
    names = (f"{stem}-a", f"{stem}-b")
    with contextlib.ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        table = [("127.0.0.1", "localhost"), *zip(ADDRESSES, names)]
        (folder / "hosts").write_text("".join(f"{address} {name}\n" for address, name in table))
        for script, text in (("enter", ENTER), ("shell", SHELL)):
            (folder / script).write_text(text)
            (folder / script).chmod(0o755)

        for name in names:
            stack.enter_context(namespace(name))
        link = ("ip", "-n", names[0], "link")
        if delay is None:
            output_of(*link, "add", "name", DEVICES[0], "type", "veth", "peer", "name", DEVICES[1])
        else:
            stack.enter_context(delay_line(names[0], delay))
        output_of(*link, "set", "dev", DEVICES[1], "netns", names[1])
        for name, device, address in zip(names, DEVICES, ADDRESSES):
            configure(name, device, address)
        hosts = Hosts(names, folder)
        output_of(*hosts.on(0), "true")  # fails here, with a reason, rather than inside MPI
        yield hosts
