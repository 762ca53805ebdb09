"""Installs the programs with a conda environment of their own, which holds just the libraries that they link.

`tools/run install PREFIX` calls it as: install.py MANAGER ENVIRONMENT BUILD PREFIX
"""

import json
import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

RUNTIME = "lib/candle/runtime"  # runtime_folder in CMakeLists.txt


def library_specs(environment_file: Path) -> list[str]:
    """What stands under "Libraries", less the test framework."""
    section = environment_file.read_text().split("# Libraries\n")[1].split("\n  #")[0]
    return [spec for spec in re.findall(r"^ *- (\S+)", section, re.MULTILINE) if package_name(spec) != "doctest"]


def package_name(spec: str) -> str:
    return re.split(r"[ =<>!~\[]", spec)[0]


def runtime_packages(environment: Path) -> str:
    """The very builds that the programs were linked with, and all that those need, as a conda explicit list."""
    records = (json.loads(file.read_bytes()) for file in (environment / "conda-meta").glob("*.json"))
    installed = {record["name"]: (record["url"], record["md5"], record["depends"]) for record in records}
    # Boost's headers are 15,000 files, which only the programs' own code includes.
    wanted = [spec.replace("libboost-devel", "libboost") for spec in library_specs(environment / "environment.yml")]
    chosen = {}
    while wanted:
        name = package_name(wanted.pop())
        if name not in chosen and not name.startswith("__"):  # such as __glibc, which the system provides
            url, md5, needs = installed[name]
            chosen[name] = f"{url}#{md5}\n"
            wanted += needs
    return "@EXPLICIT\n" + "".join(sorted(chosen.values()))


def quietly(*command: str | Path) -> None:
    done = subprocess.run(command, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, stderr=subprocess.STDOUT)
    if done.returncode != 0:
        sys.exit(done.stdout.decode(errors="replace"))


def create_runtime(manager: str, runtime: Path, packages: str) -> None:
    finished = runtime / "packages.txt"
    contents = f"# {runtime}\n{packages}"  # an environment that was moved must be made again
    if finished.exists() and finished.read_text() == contents:
        return
    print(f"tools/run: putting the libraries in {runtime}", file=sys.stderr)
    if runtime.exists():
        finished.unlink(missing_ok=True)
        shutil.rmtree(runtime)
    with tempfile.NamedTemporaryFile("w", suffix=".txt") as listing:
        print(packages, end="", file=listing, flush=True)
        quietly(manager, "create", "--yes", "--prefix", runtime, "--file", listing.name)
    # See UCX_MEM_EVENTS in tools/run. The file may be a hard link into the package cache, so it is made anew.
    settings = runtime / "etc/ucx/ucx.conf"
    text = settings.read_text()
    settings.unlink()
    settings.write_text(f"UCX_MEM_EVENTS=no\n\n{text}")
    finished.write_text(contents)


def install(manager: str, environment: Path, build: Path, prefix: Path) -> None:
    (prefix / RUNTIME).parent.mkdir(parents=True, exist_ok=True)
    create_runtime(manager, prefix / RUNTIME, runtime_packages(environment))
    quietly("cmake", "--install", build, "--prefix", prefix)
    # Under its own name it would hide a cluster's mpirun.
    launcher = prefix / "bin/candle-mpirun"
    launcher.unlink(missing_ok=True)
    launcher.symlink_to(Path("..", RUNTIME, "bin/mpirun"))
    print(f"tools/run: installed; the programs are in {prefix / 'bin'}", file=sys.stderr)


if __name__ == "__main__":
    try:
        install(sys.argv[1], *(Path(word).expanduser().resolve() for word in sys.argv[2:]))
    except OSError as error:
        print(f"tools/run: cannot install: {error}", file=sys.stderr)
        sys.exit(2)
