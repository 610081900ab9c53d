"""Pack the study into one file."""

from pathlib import Path

from earwitness import files
from earwitness.bundle.pack import pack
from earwitness.graph.job import Snakemake, running

snakemake: Snakemake

with running(snakemake) as job:
    given, path = snakemake.input, Path(snakemake.output.bundle)
    transcripts, report = (
        job.by_lane_and_system(given.transcripts),
        files.read_json(Path(given.report)),
    )
    pack(job.study, job.by_lane(given.clips), transcripts, report, path)
    checksum = files.hash_file(path)
    files.write_text(Path(snakemake.output.checksum), f"{checksum}  {path.name}\n")
    print(
        f"\nTo rebuild its figures: earwitness import {path} FOLDER --sha256 {checksum}\n",
        flush=True,
    )
