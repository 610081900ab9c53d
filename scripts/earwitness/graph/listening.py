"""The inputs that the jobs which run a system have in common."""

from earwitness import tables
from earwitness.graph.job import Job, Snakemake
from earwitness.graph.started import recorded
from earwitness.providers.journal import Circumstances
from earwitness.rows import Clip


def corpora_of(job: Job, snakemake: Snakemake) -> dict[str, list[Clip]]:
    return {
        lane: tables.read_rows(path, Clip)
        for lane, path in job.by_lane(snakemake.input.corpora).items()
    }


def circumstances_of(job: Job, snakemake: Snakemake) -> Circumstances:
    return Circumstances(
        snakemake.threads, recorded(job.study.results)["listeners"], snakemake.params.code
    )
