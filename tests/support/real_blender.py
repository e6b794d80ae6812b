"""The Blender program, run from a Debian root that `.ci/make-blender-root` builds."""

import os
import subprocess
from contextlib import contextmanager
from pathlib import Path

from support.shared import PROJECT, SHARED

SCREEN = (1400, 900)

# Where Blender sees the project, its profile and the folder it works in.
INSIDE_PROJECT, INSIDE_PROFILE, INSIDE_WORK = "/tmp/project", "/tmp/profile", "/tmp/work"


class RealBlender:
    def __init__(self, root: Path, profile: Path):
        self.root, self.profile = root, profile

    def run(self, *arguments, folder, display="", timeout=300):
        """Run Blender in `folder`. It can write only there and to its profile."""
        environment = {
            "PATH": "/usr/bin",
            "HOME": "/tmp",
            "LANG": "C.UTF-8",
            "DISPLAY": display,
            "BLENDER_USER_RESOURCES": INSIDE_PROFILE,
            "MESA_SHADER_CACHE_DIR": f"{INSIDE_PROFILE}/shaders",  # Or each window would compile them anew.
        }
        command = [
            *("bwrap", "--die-with-parent", "--ro-bind", self.root, "/"),
            *("--dev", "/dev", "--proc", "/proc", "--tmpfs", "/tmp"),
            *("--ro-bind-try", "/tmp/.X11-unix", "/tmp/.X11-unix"),
            *("--ro-bind", PROJECT, INSIDE_PROJECT, "--ro-bind-try", SHARED, "/tmp/shared"),
            *("--bind", self.profile, INSIDE_PROFILE, "--bind", folder, INSIDE_WORK, "--chdir", INSIDE_WORK),
            *("blender", *arguments),
        ]
        return subprocess.run(
            command, env=environment, capture_output=True, text=True, errors="replace", timeout=timeout
        )

    def install_extension(self, folder):
        """Build the zip, validate it and install it, as a user's Blender would."""
        for step in (
            ("build", "--source-dir", INSIDE_PROJECT, "--output-filepath", "elbowroom.zip"),
            ("validate", "elbowroom.zip"),
            ("install-file", "--repo", "user_default", "--enable", "elbowroom.zip"),
        ):
            done = self.run("--command", "extension", *step, folder=folder)
            output = done.stdout + done.stderr
            assert done.returncode == 0 and "Traceback" not in output, output


@contextmanager
def virtual_screen(folder):
    """Start Xvfb on a free display, whose name is yielded. Its frame buffer is a file in `folder`."""
    receive, send = os.pipe()
    size = f"{SCREEN[0]}x{SCREEN[1]}x24"
    command = ["Xvfb", "-displayfd", str(send), "-nolisten", "tcp", "-screen", "0", size, "-fbdir", folder]
    with subprocess.Popen(command, pass_fds=[send], stderr=subprocess.DEVNULL) as server:
        os.close(send)
        try:
            with os.fdopen(receive) as announcement:
                number = announcement.readline().strip()
            assert number, "Xvfb did not start"
            yield f":{number}"
        finally:
            server.terminate()
