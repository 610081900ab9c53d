rule score_transcripts:
    input:
        clips=CLIPS,
        transcripts=TRANSCRIPTS,
        clean=lambda wildcards: TRANSCRIPTS.format(
            corpus=corpus_of(wildcards), system=wildcards.system
        ),
    output:
        scores=SCORES,
    log:
        LOGS + "/score_transcripts/{corpus}/{system}.log",
    params:
        counting=STUDY.model_dump(include={"normalizer", "merge_compounds", "equivalents"}),
        libraries=libraries(),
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
        pooling=STUDY.model_dump(include={"slices", "cluster_by", "resamples", "seed"}),
        show_holdout=STUDY.show_holdout,
        generation=noted(RESULTS + "/scores.parquet"),
        code=digest("summarise_scores"),
    script:
        "../scripts/summarise_scores.py"
