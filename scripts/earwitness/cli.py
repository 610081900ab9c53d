"""The `earwitness` command."""

import argparse
import os
import re
import sys
from importlib import metadata
from itertools import pairwise
from pathlib import Path

from earwitness.errors import InputError, suggestion
from earwitness.resources import CONFIG, WORKFLOW

TARGETS = ("corpus", "plan", "transcribe", "scores", "report")


def main() -> None:
    parser = argparse.ArgumentParser(
        prog="earwitness", description="Find the best speech-to-text system for your audio."
    )
    parser.add_argument("--version", action="version", version=metadata.version("earwitness"))
    commands = parser.add_subparsers(dest="command", required=True, metavar="COMMAND")
    commands.add_parser(
        "run",
        help="run a study, or the demo",
        usage="earwitness run [STUDY] [TARGET] [snakemake flags]",
        description="Run a study, or the demo if none is named. Results go to results/ and "
        f"evidence/ in the current folder. TARGET is one of {', '.join(TARGETS)} (the default). "
        "Other flags go to Snakemake: -n lists the jobs without running them, --cores 4 limits them.",
        allow_abbrev=False,
    )
    init = commands.add_parser("init", help="write a commented study file")
    init.add_argument("folder", nargs="?", type=Path, default=Path(), metavar="FOLDER")
    try:
        if parser.parse_known_args()[0].command == "run":
            run(sys.argv[2:])
        else:
            write_template(parser.parse_args().folder)
    except (InputError, OSError) as error:
        sys.exit(f"error: {error}")


def run(arguments: list[str]) -> None:
    from earwitness.study.document import read_document

    command = [sys.executable, "-m", "snakemake"]
    if study := _study_among(arguments):
        # Snakemake reads the file before the Snakefile does, and explains bad YAML less well.
        read_document(Path(study))
        command += ["--configfile", study]
        arguments.remove(study)
    command += ["--snakefile", str(WORKFLOW / "Snakefile"), *arguments]
    # Not a child process, which would outlive `kill -9` and keep the study locked.
    os.execv(sys.executable, command)


def _study_among(arguments: list[str]) -> str | None:
    first = arguments[0] if arguments else "-"
    if not first.startswith(("-", "results/")) and first not in TARGETS:
        if not Path(first).exists() and not Path(first).suffix:
            raise InputError(
                f"`{first}` is neither a study file nor a target. {suggestion(first, TARGETS)}"
            )
        return first
    # After a flag or a target too, as in `run -n study.yaml`, unless it is Snakemake's own file.
    for before, argument in pairwise(arguments):
        if argument.lower().endswith((".yaml", ".yml")) and not re.search("file|path", before):
            return argument
    return None


def write_template(folder: Path) -> None:
    path = folder / "study.yaml"
    if path.exists():
        raise InputError(f"{path} exists already, and is left as it is. Name another folder.")
    folder.mkdir(parents=True, exist_ok=True)
    path.write_bytes((CONFIG / "template.yaml").read_bytes())
    print(f"Wrote {path}. Point its `path` at your audio, then: earwitness run {path}")
