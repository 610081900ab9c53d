rule render_report:
    input:
        scores=rules.summarise_scores.output.scores,
        report=rules.summarise_scores.output.report,
        audits=rules.audit_transcripts.output.audits,
        inventory=rules.take_inventory.output.inventory,
    output:
        page=RESULTS + "/report.html",
        summary=RESULTS + "/summary.txt",
    log:
        LOGS + "/render_report.log",
    params:
        code=digest("render_report"),
    script:
        "../scripts/render_report.py"
