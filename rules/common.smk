from earwitness.graph.code import digest
from earwitness.graph.notes import generation
from earwitness.graph.run import Run
from earwitness.scoring.rules import libraries

RUN = Run(workflow.overwrite_configfiles, workflow.config_settings.config)
STUDY = RUN.study

# Jobs get the study as it was validated, in place of Snakemake's reading, where `no` is False.
config.clear()
config["study"] = STUDY.model_dump(mode="json")

RESULTS = str(RUN.results)
LOGS = f"{RESULTS}/logs"
CLIPS = RESULTS + "/clips/{corpus}.parquet"
TRANSCRIPTS = RESULTS + "/transcripts/{corpus}/{system}.parquet"
SCORES = RESULTS + "/scores/{corpus}/{system}.parquet"


wildcard_constraints:
    corpus="[^/]+",
    system="[^/]+",


# One system listens at a time, or each one's latency would depend on the others. Registered here
# because any --resources flag replaces a profile's whole list.
if "listeners" not in workflow.global_resources:
    workflow.register_resource("listeners", 1)
config["systems_at_once"] = workflow.global_resources["listeners"].value


def every(*patterns):
    return expand(patterns, corpus=list(STUDY.corpora), system=list(STUDY.systems))


def noted(pattern):
    return lambda wildcards: generation(pattern.format(**wildcards))
