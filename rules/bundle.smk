rule pack_bundle:
    input:
        clips=every(CLIPS),
        transcripts=every(TRANSCRIPTS),
        report=rules.summarise_scores.output.report,
    output:
        bundle=RESULTS + "/bundle.zip",
        checksum=RESULTS + "/bundle.zip.sha256",
    log:
        LOGS + "/pack_bundle.log",
    params:
        settings=STUDY.model_dump(mode="json", exclude={"budget", "next"}),
        code=digest("pack_bundle"),
    script:
        "../scripts/pack_bundle.py"


rule unpack_corpus:
    input:
        RUN.epoch(),
        candidate=candidate_of,
    output:
        clips=COLLECTED,
    log:
        LOGS + "/unpack_corpus/{corpus}.log",
    wildcard_constraints:
        corpus=one_of(of_source("bundle")),
    params:
        settings=lambda wildcards: STUDY.corpora[wildcards.corpus],
        evidence=str(STUDY.evidence),
        generation=noted(COLLECTED),
        code=digest("unpack_corpus"),
    script:
        "../scripts/unpack_corpus.py"
