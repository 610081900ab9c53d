SECRETS = {
    "clips": every(CLIPS),
    "transcripts": every(TRANSCRIPTS),
    "report": rules.summarise_scores.output.report,
}


rule build_site:
    input:
        **SECRETS,
        scores=rules.summarise_scores.output.scores,
    output:
        site=directory(RESULTS + "/site"),
    log:
        LOGS + "/build_site.log",
    params:
        publish=STUDY.model_dump(mode="json", include={"publish"}),
        code=digest("build_site"),
    script:
        "../scripts/build_site.py"


# With no output, it checks every time. A study with no `publish` fails before it buys anything.
rule site:
    input:
        every(SCORES) if STUDY.publish else [],
        **SECRETS if STUDY.publish else {},
        site=rules.build_site.output.site if STUDY.publish else [],
    log:
        LOGS + "/site.log",
    script:
        "../scripts/check_site.py"
