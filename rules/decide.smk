rule take_inventory:
    input:
        scores=rules.summarise_scores.output.scores,
    output:
        inventory=RESULTS + "/readiness.json",
    log:
        LOGS + "/take_inventory.log",
    params:
        settings=STUDY.model_dump(mode="json", include={"candidate", "baseline", "readiness"}),
        generation=noted(RESULTS + "/readiness.json"),
        code=digest("take_inventory"),
    script:
        "../scripts/take_inventory.py"


# With no output, these three run every time.
rule readiness:
    input:
        every(CLIPS, TRANSCRIPTS, SCORES),
        inventory=rules.take_inventory.output.inventory,
    log:
        LOGS + "/readiness.log",
    script:
        "../scripts/print_inventory.py"


# A study with no checks fails before it buys anything.
rule gate:
    input:
        every(CLIPS, TRANSCRIPTS, SCORES) if STUDY.gate else [],
        report=rules.summarise_scores.output.report if STUDY.gate else [],
        scores=rules.summarise_scores.output.scores if STUDY.gate else [],
    log:
        LOGS + "/gate.log",
    script:
        "../scripts/apply_gate.py"


# The scores are no input, or asking for a proposal would buy them. The proposal is no output, as
# only a rule without one runs every time.
rule next:
    input:
        expand(
            COLLECTED, corpus=[name for name in STUDY.corpora if name not in of_source("joined")]
        ),
    log:
        LOGS + "/next.log",
    params:
        scores=RESULTS + "/scores.parquet",
        proposal=RESULTS + "/next.json",
    script:
        "../scripts/propose_clips.py"
