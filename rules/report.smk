rule render_report:
    input:
        scores=rules.summarise_scores.output.scores,
        report=rules.summarise_scores.output.report,
        audits=rules.audit_transcripts.output.audits,
        inventory=rules.take_inventory.output.inventory,
        judgements=JUDGEMENTS,
    output:
        page=RESULTS + "/report.html",
        summary=RESULTS + "/summary.txt",
    log:
        LOGS + "/render_report.log",
    params:
        code=digest("render_report"),
    script:
        "../scripts/render_report.py"


rule export_captions:
    input:
        clips=CLIPS,
        transcripts=TRANSCRIPTS,
    output:
        folder=directory(CAPTIONS),
    log:
        LOGS + "/export_captions/{corpus}/{system}.log",
    params:
        show_holdout=STUDY.show_holdout,
        code=digest("export_captions"),
    script:
        "../scripts/export_captions.py"
