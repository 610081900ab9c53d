import re

from earwitness import sources
from earwitness.graph.code import digest
from earwitness.graph.notes import generation
from earwitness.graph.run import Run
from earwitness.graph.study import excluded_here, meets_candidate
from earwitness.scoring.rules import libraries

RUN = Run(workflow.overwrite_configfiles, workflow.config_settings.config)
STUDY = RUN.study
# From the stressed clips on, the wildcard `corpus` may also be a lane such as calls@phone.
LANES = STUDY.lanes
PUBLISHED = {
    name: sources.published(section)
    for name, section in STUDY.corpora.items()
    if section["source"] in sources.PUBLISHED
}

# Jobs get the study as it was validated, in place of Snakemake's reading, where `no` is False.
config.clear()
config["study"] = STUDY.model_dump(mode="json")

RESULTS = str(RUN.results)
LOGS = f"{RESULTS}/logs"
CANDIDATE = RESULTS + "/candidate.json"
PIN = RESULTS + "/pins/{corpus}.json"
LANGUAGE_CLIPS = RESULTS + "/languages/{corpus}/{language}.parquet"
COLLECTED = RESULTS + "/collected/{corpus}.parquet"
CLIPS = RESULTS + "/clips/{corpus}.parquet"
TRANSCRIPTS = RESULTS + "/transcripts/{corpus}/{system}.parquet"
SCORES = RESULTS + "/scores/{corpus}/{system}.parquet"
CAPTIONS = RESULTS + "/captions/{corpus}/{system}"
JUDGEMENTS = RESULTS + "/judgements.json" if STUDY.judge else []
INSPECTIONS = RESULTS + "/inspections/{corpus}.parquet"
ALIGNMENTS = RESULTS + "/alignments/{corpus}.parquet"


wildcard_constraints:
    corpus="[^/]+",
    system="[^/]+",


# One system listens at a time, or each one's latency would depend on the others. Registered here
# because any --resources flag replaces a profile's whole list.
if "listeners" not in workflow.global_resources:
    workflow.register_resource("listeners", 1)
# However many cores there are, a publisher gets only a few of our connections.
if "downloads" not in workflow.global_resources:
    workflow.register_resource("downloads", 4)
config["systems_at_once"] = workflow.global_resources["listeners"].value


def every(*patterns):
    return expand(patterns, corpus=list(LANES), system=list(STUDY.systems))


def corpus_of(wildcards):
    return LANES[wildcards.corpus][0]


def of_source(*sources):
    return {name for name, section in STUDY.corpora.items() if section["source"] in sources}


def one_of(names):
    return "|".join(map(re.escape, sorted(names))) or "(?!)"


def candidate_of(wildcards):
    return [CANDIDATE] if meets_candidate(STUDY, wildcards.corpus) else []


def noted(pattern):
    return lambda wildcards: generation(pattern.format(**wildcards))
