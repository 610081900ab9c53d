"""Write one system's transcripts of one corpus as captions."""

from pathlib import Path

from earwitness import tables
from earwitness.errors import counted
from earwitness.graph.job import Snakemake, running
from earwitness.report.captions import export
from earwitness.rows import Clip, Outcome

snakemake: Snakemake

with running(snakemake) as job:
    clips = tables.read_rows(Path(snakemake.input.clips), Clip)
    shown = [clip for clip in clips if not clip.is_hidden(job.study.show_holdout)]
    folder = Path(snakemake.output.folder)
    written = export(shown, tables.read_rows(Path(snakemake.input.transcripts), Outcome), folder)
    why = "" if written else " They need word times or cues, and a holdout's need `show_holdout`."
    print(f"{folder} has the captions of {counted(written, 'transcript')}.{why}", flush=True)
