rule score_transcripts:
    input:
        clips=CLIPS,
        transcripts=TRANSCRIPTS,
    output:
        scores=SCORES,
    log:
        LOGS + "/score_transcripts/{corpus}/{system}.log",
    params:
        code=digest("score_transcripts"),
    script:
        "../scripts/score_transcripts.py"


rule summarise_scores:
    input:
        corpora=every(CLIPS),
        scores=every(SCORES),
    output:
        scores=RESULTS + "/scores.parquet",
        report=RESULTS + "/report.json",
    log:
        LOGS + "/summarise_scores.log",
    params:
        seed=STUDY.seed,
        code=digest("summarise_scores"),
    script:
        "../scripts/summarise_scores.py"
