"""Builds and runs the image with buildah, which needs no daemon. Needs root."""

import json
import os
import shutil
import subprocess
import time
from contextlib import suppress
from pathlib import Path

import psutil

from tests.appliance.debian_root import CHECKOUT, bootstrap

_BASE = CHECKOUT / "build" / "bookworm-minimal"
_STORE = CHECKOUT / "build" / "images"
_BUILDAH = ["buildah", "--storage-driver=vfs", f"--root={_STORE}", f"--runroot={_STORE}-run"]
_IMAGE = "localhost/penumbra"
_CERTIFICATES = "/etc/ssl/certs/ca-certificates.crt"
#: A package cache or a proxy may need these.
_PASSED_ON = ("HF_HUB_", "HF_ENDPOINT", "PIP_INDEX_URL")


def buildah(*words):
    return subprocess.run([*_BUILDAH, *words], check=True, stdout=subprocess.PIPE, text=True).stdout


def build_image():
    """Return its name. With REUSE_IMAGE=1, that of the last run is taken."""
    if os.environ.get("REUSE_IMAGE"):
        return _IMAGE
    for folder in (_STORE, f"{_STORE}-run"):
        shutil.rmtree(folder, ignore_errors=True)
    return _build(_IMAGE, f"--build-arg=BASE={_make_base()}")


def build_add_on(image):
    """With the argument that the Supervisor gives. The stage `image` is not built twice."""
    stage = f"--build-context=image=container-image://{image}"
    return _build(f"{image}-add-on", "--build-arg=BUILD_ARCH=amd64", stage)


def _build(name, *flags):
    manner = "--isolation=chroot", "--format=docker", "--pull-never", f"--tag={name}"
    subprocess.run([*_BUILDAH, "build", *manner, *flags, CHECKOUT], check=True)
    return name


def _make_base():
    """In place of Debian's own image. It trusts the certificates that this machine trusts."""
    if not _BASE.exists():
        bootstrap(_BASE, "apt")
    draft = buildah("from", "scratch").strip()
    files = Path(buildah("mount", draft).strip())
    subprocess.run(["cp", "-a", f"{_BASE}/.", files], check=True)
    shutil.copy(_CERTIFICATES, files / "trusted.pem")
    variables = {key: value for key, value in os.environ.items() if key.startswith(_PASSED_ON)}
    variables |= dict.fromkeys(["PIP_CERT", "SSL_CERT_FILE"], "/trusted.pem")
    variables["PATH"] = "/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin"
    buildah("config", *(f"--env={key}={value}" for key, value in variables.items()), draft)
    buildah("commit", "--quiet", "--rm", "--format=docker", draft, "localhost/base")
    return "localhost/base"


class Image:
    def __init__(self, name):
        self.config = json.loads(buildah("inspect", "--type=image", name))["Docker"]["config"]
        self._files = buildah("from", "--pull-never", name).strip()

    def new_volume(self, path):
        """Docker fills a new volume with what the image has in that place."""
        files = buildah("mount", self._files).strip()
        subprocess.run(["cp", "-a", f"{files}/data", path], check=True)
        return path

    def close(self):
        buildah("rm", self._files)

    def command(self, words, *flags):
        return [*_BUILDAH, "run", "--isolation=chroot", *flags, self._files, "--", *words]


class Container:
    """Runs the image's entry point with a /tmp of its own, on this machine's network."""

    def __init__(self, image, folder, volume, command=None, **variables):
        self._image, self._log = image, Path(folder, "log")
        (scratch := Path(folder, "tmp")).mkdir(parents=True, exist_ok=True)
        scratch.chmod(0o1777)
        self._flags = [f"--volume={volume}:/data", f"--volume={scratch}:/tmp"]
        self._flags += [f"--env={key}={value}" for key, value in variables.items()]
        words = [*image.config["Entrypoint"], *(command or image.config["Cmd"] or ())]
        with self._log.open("w") as log:
            self._process = subprocess.Popen(
                image.command(words, *self._flags), stdin=subprocess.DEVNULL, stdout=log, stderr=log
            )

    def __enter__(self):
        return self

    def __exit__(self, *_):
        everything = psutil.Process(self._process.pid).children(recursive=True)
        for process in self.programs("container")[:1]:
            process.terminate()
        with suppress(subprocess.TimeoutExpired):
            self._process.wait(60)
        left = [process for process in everything if process.is_running()]
        for process in (*left, self._process):
            with suppress(psutil.Error):
                process.kill()
        print(self.log[-6000:])
        assert self._process.wait() == 0

    @property
    def log(self):
        return self._log.read_text()

    def programs(self, word):
        """Those of the image's own processes that have this word in their command."""
        found = []
        for process in psutil.Process(self._process.pid).children(recursive=True):
            with suppress(psutil.Error):
                if word in process.cmdline() and "buildah" not in process.cmdline()[0]:
                    found.append(process)
        return found

    def start(self, *words):
        return subprocess.Popen(
            self._image.command(words, *self._flags),
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
        )

    def run(self, *words):
        """Return the exit status and the output."""
        output = (process := self.start(*words)).communicate()[0]
        return process.returncode, output

    def health(self):
        time.sleep(1)  # it is asked in loops
        return self.run(*self._image.config["Healthcheck"]["Test"][1:])
