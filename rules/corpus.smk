rule collect_corpus:
    input:
        RUN.epoch(),
    output:
        clips=CLIPS,
    log:
        LOGS + "/collect_corpus/{corpus}.log",
    threads: 8
    params:
        settings=lambda wildcards: STUDY.corpora[wildcards.corpus],
        seed=lambda wildcards: "clips_per_language" in STUDY.corpora[wildcards.corpus]
        and STUDY.seed,
        cut_at_pauses_s=STUDY.cut_at_pauses_s,
        evidence=str(STUDY.evidence),
        generation=noted(CLIPS),
        code=digest("collect_corpus"),
    script:
        "../scripts/collect_corpus.py"
