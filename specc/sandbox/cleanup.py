"""The cleanup process, which ends specc's children and removes their folder even if specc is killed.

It runs as a script, whose argument is the folder. Each line of standard input is the id of a process that
has started, or minus the id of one that has ended. The cleanup begins when that input closes.
"""

import os
import signal
import stat
import sys
import time


def kill(pid: int) -> None:
    """End a process that leads a group, and the rest of that group."""
    try:
        if sys.platform == "win32":
            os.kill(pid, signal.SIGTERM)
        else:
            os.killpg(pid, signal.SIGKILL)
    except OSError:  # it has ended already
        return


def remove(top: str) -> None:
    """Remove a folder, whatever its modes and depth, without following links."""
    pending = [top]
    while pending:
        folder = pending.pop()
        with os.scandir(folder) as scan:
            entries = list(scan)
        for entry in entries:
            if not entry.is_dir(follow_symlinks=False):
                os.remove(entry.path)
                continue
            os.chmod(entry.path, stat.S_IRWXU)
            path = entry.path
            if folder != top:  # lifted to the top, so that no path gets too long
                path = os.path.join(top, os.urandom(8).hex())
                os.rename(entry.path, path)
            pending.append(path)
        if folder != top:
            os.rmdir(folder)
    os.rmdir(top)


def main(folder: str) -> None:
    running: set[int] = set()
    for pid in map(int, sys.stdin):
        if pid > 0:
            running.add(pid)
        else:
            running.discard(-pid)
    for pid in running:
        kill(pid)
    for _ in range(500):  # Try for five seconds, since a dying process may still be writing.
        try:
            remove(folder)
        except OSError:
            time.sleep(0.01)
        if not os.path.exists(folder):
            break


if __name__ == "__main__":
    main(sys.argv[1])
