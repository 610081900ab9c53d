ARCHIVE = {
    "clips": every(CLIPS),
    "transcripts": every(TRANSCRIPTS),
    "scores": rules.summarise_scores.output.scores,
    "audits": rules.audit_transcripts.output.audits,
    "judgements": JUDGEMENTS,
}


rule render_report:
    input:
        **ARCHIVE,
        report=rules.summarise_scores.output.report,
        inventory=rules.take_inventory.output.inventory,
    output:
        page=report(RESULTS + "/report.html", category="Results"),
        cells=report(RESULTS + "/cells.csv", category="Results"),
        markdown=report(RESULTS + "/summary.md", category="Results"),
        summary=RESULTS + "/summary.txt",
    log:
        LOGS + "/render_report.log",
    params:
        embed_audio=STUDY.embed_audio,
        code=digest("render_report"),
    script:
        "../scripts/render_report.py"


rule export_clips:
    input:
        **ARCHIVE,
    output:
        tasks=RESULTS + "/clips.csv",
        clips=RESULTS + "/clips.jsonl",
    log:
        LOGS + "/export_clips.log",
    params:
        embed_audio=STUDY.embed_audio,
        code=digest("export_clips"),
    script:
        "../scripts/export_clips.py"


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
