"""The toolchains. All but the image's own two are in a volume that sandboxes only read."""
import re
import subprocess
from pathlib import Path
from typing import NamedTuple

IMAGE = Path("/opt/sagent/toolchains")
STORE = Path("/opt/sagent/pinned")
PROGRAMS = "sagent-bin"  # see docker/build/toolchain
NO_SUCH_VERSION = 3


class Language(NamedTuple):
    title: str
    source: str
    package: str
    series_parts: int  # how much of a version must match
    programs: str  # the first tells the version
    version_option: str = "--version"


LANGUAGES = {
    "node": Language("Node.js", "conda", "nodejs", 1, "node npm npx corepack"),
    "python": Language("Python", "conda", "python", 2, "python python2 python3 python3-config pip pip3"),
    "go": Language("Go", "conda", "go", 2, "go gofmt", "version"),
    "rust": Language("Rust", "conda", "rust", 2, "rustc"),
    "java": Language("Java", "conda", "openjdk", 1, "javac java jar jarsigner javadoc javap jcmd jdb jdeps jlink jps "
                     "jshell jstack keytool", "-version"),
    "npm": Language("npm", "npm", "npm", 1, "npm npx"),
    "pnpm": Language("pnpm", "npm", "pnpm", 1, "pnpm pnpx"),
    "yarn": Language("Yarn", "npm", "yarn", 1, "yarn yarnpkg"),
    "bun": Language("Bun", "npm", "bun", 2, "bun bunx"),
}


class Toolchain(NamedTuple):
    prefix: Path
    version: str

    def fits(self, version: str) -> bool:
        return f"{self.version}.".startswith(f"{version}.")

    def series(self, parts: int) -> str:
        return ".".join(self.version.split(".")[:parts])


def toolchain_at(language: Language, prefix: Path) -> Toolchain | None:
    program = prefix / PROGRAMS / language.programs.split()[0]
    if not program.exists():
        return None
    # Away from the project, whose files would have it switch to another version.
    said = subprocess.run([program, language.version_option], cwd="/", text=True, stdin=subprocess.DEVNULL,
                          stdout=subprocess.PIPE, stderr=subprocess.STDOUT)
    version = re.search(r"\d+(\.\d+)*", re.sub(r"(?m)^Picked up .*|^javac 1\.", "", said.stdout))
    return Toolchain(prefix, version[0]) if said.returncode == 0 and version else None


def find(language: Language, version: str) -> Toolchain | None:
    """The image's if that fits, or else the newest that does."""
    for folder in IMAGE, STORE:
        prefixes = [folder / language.package, *folder.glob(f"{language.package}-[0-9]*")]
        fitting = [each for prefix in prefixes if (each := toolchain_at(language, prefix)) and each.fits(version)]
        if fitting:
            return max(fitting, key=lambda each: [int(part) for part in each.version.split(".")])
    return None


def numbered(name: str, version: str) -> str:
    """`latest` is what it was when the image was built."""
    latest = dict(line.split() for line in (IMAGE / "latest").read_text().splitlines())
    return latest.get(name, version) if version in ("latest", "stable") else version


def install(language: Language, version: str, folder: Path) -> bool:
    """In place, because conda's packages hold their own path. False if there is no such version."""
    package = "@yarnpkg/cli-dist" if language.package == "yarn" and version.split(".")[0] != "1" else language.package
    command = ["/opt/sagent/build/toolchain", str(folder / f"{language.package}-{version}"),
               f"{language.source}:{package}@{version}", *language.programs.split()]
    ended = subprocess.run(command, text=True, capture_output=True, timeout=10 * 60)
    if ended.returncode in (0, NO_SUCH_VERSION):
        return ended.returncode == 0
    if re.search("error sending request|npm error network", ended.stderr):
        raise OSError(f"{registry_of(language)} cannot be reached")
    said = re.search(r"(?:ERROR|npm error) (.*)|(.+)\s*\Z", ended.stderr)
    raise OSError((said[1] or said[2])[:160] if said else "its installer failed")


def registry_of(language: Language) -> str:
    return "conda-forge" if language.source == "conda" else "npm"
