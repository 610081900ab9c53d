rule inspect_audio:
    input:
        clips=CLIPS,
    output:
        inspections=INSPECTIONS,
    log:
        LOGS + "/inspect_audio/{corpus}.log",
    threads: 4
    params:
        silence_ms=STUDY.audits.silence_ms,
        code=digest("inspect_audio"),
    script:
        "../scripts/inspect_audio.py"


rule align_references:
    input:
        clips=CLIPS,
    output:
        alignments=ALIGNMENTS,
    log:
        LOGS + "/align_references/{corpus}.log",
    params:
        code=digest("align_references"),
    script:
        "../scripts/align_references.py"


rule audit_transcripts:
    input:
        clips=every(CLIPS),
        inspections=every(INSPECTIONS),
        alignments=expand(ALIGNMENTS, corpus=list(STUDY.corpora)) if STUDY.audits.align else [],
        transcripts=every(TRANSCRIPTS),
        scores=every(SCORES),
    output:
        audits=RESULTS + "/audits.json",
    log:
        LOGS + "/audit_transcripts.log",
    params:
        pooling=STUDY.model_dump(include={"cluster_by", "resamples", "seed"}),
        generation=noted(RESULTS + "/audits.json"),
        code=digest("audit_transcripts"),
    script:
        "../scripts/audit_transcripts.py"


# With no output, it prints every time.
rule audits:
    input:
        every(CLIPS, TRANSCRIPTS, SCORES),
        audits=rules.audit_transcripts.output.audits,
    log:
        LOGS + "/audits.log",
    script:
        "../scripts/print_audits.py"
