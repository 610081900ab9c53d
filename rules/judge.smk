rule judge_transcripts:
    input:
        scores=rules.summarise_scores.output.scores,
    output:
        judgements=RESULTS + "/judgements.json",
        sheet=RESULTS + "/judge-sheet.csv",
    log:
        LOGS + "/judge_transcripts.log",
    params:
        settings=STUDY.judge,
        generation=noted(RESULTS + "/judgements.json"),
        code=digest("judge_transcripts"),
    script:
        "../scripts/judge_transcripts.py"


# With no output, it prints every time. A study with no judge fails before it buys anything.
rule judge:
    input:
        every(CLIPS, TRANSCRIPTS, SCORES) if STUDY.judge else [],
        judgements=JUDGEMENTS,
    log:
        LOGS + "/judge.log",
    script:
        "../scripts/print_judgements.py"
