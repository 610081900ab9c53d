"""Where the workflow and its tables live: inside an installed package, or around it in a checkout."""

from pathlib import Path

PACKAGE = Path(__file__).resolve().parent
WORKFLOW = PACKAGE / "workflow" if (PACKAGE / "workflow").is_dir() else PACKAGE.parent.parent
CONFIG = WORKFLOW / "config"
SNAKEFILE = str(WORKFLOW / "Snakefile")
