rule pin_candidate:
    input:
        RUN.epoch(),
    output:
        pin=CANDIDATE,
    log:
        result("logs/pin_candidate.log"),
    localrule: True
    conda:
        CONDA
    params:
        system=(STUDY.candidate, STUDY.systems.get(STUDY.candidate)),
        evidence=str(STUDY.evidence),
        generation=noted(CANDIDATE),
        code=digest("pin_candidate"),
    script:
        "../scripts/pin_candidate.py"


rule collect_corpus:
    input:
        RUN.epoch(),
        candidate=candidate_of,
    output:
        clips=COLLECTED,
    log:
        result("logs/collect_corpus/{corpus}.log"),
    wildcard_constraints:
        corpus=one_of(of_source("local", "synthetic")),
    conda:
        CONDA
    threads: 8
    resources:
        mem_mb=4000,
        runtime=360,
    params:
        settings=lambda wildcards: STUDY.corpora[wildcards.corpus],
        seed=lambda wildcards: "clips_per_language" in STUDY.corpora[wildcards.corpus]
        and STUDY.seed,
        cut_at_pauses_s=STUDY.cut_at_pauses_s,
        evidence=str(STUDY.evidence),
        generation=noted(COLLECTED),
        code=digest("collect_corpus"),
    script:
        "../scripts/collect_corpus.py"


rule pin_source:
    input:
        RUN.epoch(),
    output:
        pin=PIN,
    log:
        result("logs/pin_source/{corpus}.log"),
    localrule: True
    conda:
        CONDA
    resources:
        downloads=1,
    params:
        settings=lambda wildcards: PUBLISHED[wildcards.corpus].pin_terms(),
        evidence=str(STUDY.evidence),
        generation=noted(PIN),
        code=digest("pin_source"),
    script:
        "../scripts/pin_source.py"


# A language that fails leaves an empty table that says why, so that the others reach the report.
rule collect_language:
    input:
        pin=PIN,
        candidate=candidate_of,
        excluded=lambda wildcards: expand(
            COLLECTED, corpus=excluded_here(STUDY.corpora[wildcards.corpus])
        ),
    output:
        clips=LANGUAGE_CLIPS,
    log:
        result("logs/collect_language/{corpus}/{language}.log"),
    conda:
        CONDA
    resources:
        mem_mb=2000,
        runtime=360,
        downloads=1,
    params:
        settings=lambda wildcards: PUBLISHED[wildcards.corpus].language_terms(wildcards.language),
        seed=STUDY.seed,
        cut_at_pauses_s=STUDY.cut_at_pauses_s,
        generation=noted(LANGUAGE_CLIPS),
        code=digest("collect_language"),
    script:
        "../scripts/collect_language.py"


rule join_languages:
    input:
        parts=lambda wildcards: expand(
            LANGUAGE_CLIPS, corpus=wildcards.corpus, language=PUBLISHED[wildcards.corpus].languages
        ),
        candidate=candidate_of,
    output:
        clips=COLLECTED,
    log:
        result("logs/join_languages/{corpus}.log"),
    wildcard_constraints:
        corpus=one_of(PUBLISHED),
    localrule: True
    conda:
        CONDA
    params:
        settings=lambda wildcards: STUDY.corpora[wildcards.corpus],
        code=digest("join_languages"),
    script:
        "../scripts/join_languages.py"


rule revise_clips:
    input:
        clips=COLLECTED,
    output:
        clips=CLIPS,
    log:
        result("logs/revise_clips/{corpus}.log"),
    wildcard_constraints:
        corpus=one_of(STUDY.corpora.keys() - of_source("joined")),
    localrule: True
    conda:
        CONDA
    params:
        selection=STUDY.selection and (list(map(str, STUDY.selection)), list(STUDY.corpora)),
        generation=noted(CLIPS),
        code=digest("revise_clips"),
    script:
        "../scripts/revise_clips.py"


rule join_clips:
    input:
        clips=lambda wildcards: expand(CLIPS, corpus=STUDY.corpora[wildcards.corpus]["corpus"])[0],
        collected=lambda wildcards: expand(
            COLLECTED, corpus=STUDY.corpora[wildcards.corpus]["corpus"]
        )[0],
    output:
        clips=CLIPS,
    log:
        result("logs/join_clips/{corpus}.log"),
    wildcard_constraints:
        corpus=one_of(of_source("joined")),
    conda:
        CONDA
    resources:
        mem_mb=4000,
        runtime=60,
    params:
        settings=lambda wildcards: STUDY.corpora[wildcards.corpus],
        cut_at_pauses_s=STUDY.cut_at_pauses_s,
        generation=noted(CLIPS),
        code=digest("join_clips"),
    script:
        "../scripts/join_clips.py"


# With no output, it prints every time.
rule corpus:
    input:
        expand(COLLECTED, corpus=SOURCED),
        clips=expand(CLIPS, corpus=list(STUDY.corpora)),
    log:
        result("logs/corpus.log"),
    localrule: True
    conda:
        CONDA
    script:
        "../scripts/print_coverage.py"
