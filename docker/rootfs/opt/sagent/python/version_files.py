"""Has mise read a project's version files. It sees a copy of one file at a time, in its safe mode and with no network,
so no hook, task, template or plug-in of the project's runs. src/guest/start/pins.c has the files' names."""
import json
import re
import subprocess
import tempfile
from pathlib import Path
from typing import NamedTuple

from languages import LANGUAGES

# These name no release, so the usual one stays.
OPEN_WORDS = {"system", "latest", "node", "current", "stable", "default", "*"}


class Pin(NamedTuple):
    language: str
    written: str
    version: str | None  # dotted numbers
    source: str


def text_of(file: Path) -> str:
    content = file.read_bytes()
    is_utf16 = content[:2] in (b"\xff\xfe", b"\xfe\xff")  # as PowerShell's `>` writes
    return re.sub(r"\r\n?", "\n", content.decode("utf-16" if is_utf16 else "utf-8-sig", errors="replace"))


def ask_mise(name: str, text: str) -> dict[str, list[dict[str, str]]]:
    with tempfile.TemporaryDirectory() as home:
        project = Path(home, "project")
        project.mkdir()
        (project / name).write_text(text)
        env = {"HOME": home, "MISE_SAFE": "1", "MISE_OFFLINE": "1", "MISE_CEILING_PATHS": home, "NO_COLOR": "1",
               "MISE_IDIOMATIC_VERSION_FILE_ENABLE_TOOLS": ",".join(LANGUAGES)}
        mise = subprocess.run(["/usr/local/bin/mise", "ls", "--current", "--json"], cwd=project, env=env, text=True,
                              stdin=subprocess.DEVNULL, capture_output=True, timeout=20)
    if mise.returncode != 0:
        raise ValueError("mise cannot read it without running anything")
    return json.loads(mise.stdout)


def dotted(language: str, text: str) -> str | None:
    text = re.sub(r"^(prefix:|c?python[-@]?|go|[v=^~]+)(?=\d)|(\.[x*])+$|-(x86_64|aarch64)-.*|\+.*", "", text.lower())
    if language == "java":  # Vendors number their builds differently, so only the major version counts.
        text = re.sub(r"^(?:[a-z][a-z0-9]*-)*(?:1\.)?(\d+).*", r"\1", text)
    return text if re.fullmatch(r"\d{1,4}(\.\d{1,4}){0,2}", text) else None


def pins_in(file: Path) -> list[Pin]:
    text = text_of(file)
    name = "mise.toml" if "mise" in str(Path(*file.parts[-2:])) and file.suffix == ".toml" else file.name
    if file.name.startswith("rust-toolchain"):
        name = "rust-toolchain.toml"
        text = text if "toolchain" in text else f'[toolchain]\nchannel = "{text.strip()}"\n'
    pins = []
    for tool, (first, *_) in ask_mise("go.mod" if name == "go.work" else name, text).items():
        language, written = tool.removeprefix("core:"), first["requested_version"]
        version = dotted(language, first["version"])
        # rustup has the other channels, the user's own toolchains, and targets besides this platform.
        is_rustups = language == "rust" and (not version or re.search(r"^\s*targets\s*=\s*\[\s*[^]\s]", text, re.M))
        is_open = is_rustups or written.lower() in OPEN_WORDS
        if language in LANGUAGES:
            pins.append(Pin(language, "" if is_open else written, None if is_open else version, file.name))
    return pins
