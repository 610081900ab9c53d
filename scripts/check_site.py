"""Check the site as it is now, with whatever was added to it, and say what it ranks."""

from pathlib import Path

from earwitness import files
from earwitness.errors import InputError, counted
from earwitness.graph.job import Snakemake, running
from earwitness.publish.privacy import check
from earwitness.publish.site import secrets_of

snakemake: Snakemake

with running(snakemake) as job:
    if not job.study.publish:
        names = ", ".join(job.study.systems)
        raise InputError(
            f"A site shows only the systems that you list, as in `publish: {{systems: [{names}]}}`."
        )
    given, folder = snakemake.input, Path(snakemake.input.site)
    report, clips = files.read_json(Path(given.report)), job.by_lane(given.clips)
    count = check(
        folder,
        secrets_of(job.study.publish, report, clips, job.by_lane_and_system(given.transcripts)),
    )
    ranked = [one["ranked"] for one in files.read_json(folder / "api/index.json")["languages"]]
    rest = "" if all(ranked) else ", and the rest show their progress towards the gate"
    print(f"\n{sum(ranked)} of {counted(len(ranked), 'language')} ranked{rest}.")
    print(f"All {count:,} files passed the privacy check.\nSite: {folder.absolute()}\n", flush=True)
