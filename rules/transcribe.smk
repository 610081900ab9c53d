# With no output, it prints every time.
rule plan:
    input:
        every(CLIPS),
    log:
        LOGS + "/plan.log",
    script:
        "../scripts/print_plan.py"


# Receipts are not outputs, which Snakemake would delete. The job reads every corpus to check the
# budget, which is not in `params` since changing it changes no transcript.
rule transcribe_clips:
    input:
        corpora=every(CLIPS),
    output:
        transcripts=TRANSCRIPTS,
    log:
        LOGS + "/transcribe_clips/{corpus}/{system}.log",
    threads: 8
    resources:
        listeners=1,
    params:
        settings=lambda wildcards: STUDY.systems[wildcards.system],
        modes=STUDY.modes,
        repeats=STUDY.repeats and (STUDY.repeats.times, STUDY.repeats.clips, STUDY.seed),
        generation=noted(TRANSCRIPTS),
        code=digest("transcribe_clips"),
    script:
        "../scripts/transcribe_clips.py"
