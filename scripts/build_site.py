"""Write the public site. If it is not safe, the job fails and Snakemake removes it."""

from pathlib import Path

from earwitness import files, tables
from earwitness.graph.job import Snakemake, running
from earwitness.publish.privacy import check
from earwitness.publish.site import secrets_of, write_site

snakemake: Snakemake

with running(snakemake) as job:
    assert job.study.publish
    given, folder = snakemake.input, Path(snakemake.output.site)
    report, clips = files.read_json(Path(given.report)), job.by_lane(given.clips)
    secrets = secrets_of(
        job.study.publish, report, clips, job.by_lane_and_system(given.transcripts)
    )
    write_site(
        folder,
        job.study,
        job.study.publish,
        report,
        tables.read_lean([Path(given.scores)]),
        clips,
        secrets,
    )
    check(folder, secrets)
