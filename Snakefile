from snakemake.utils import min_version

min_version("9.27")


include: "rules/common.smk"
include: "rules/corpus.smk"
include: "rules/stress.smk"
include: "rules/transcribe.smk"
include: "rules/score.smk"
include: "rules/audit.smk"
include: "rules/decide.smk"
include: "rules/judge.smk"
include: "rules/bundle.smk"
include: "rules/report.smk"
include: "rules/publish.smk"


# Each target lists every file before it. A failed job loses its output, and Snakemake would not
# miss that file while an older report stood.
rule report:
    default_target: True
    input:
        every(CLIPS, TRANSCRIPTS, SCORES),
        rules.summarise_scores.output,
        JUDGEMENTS,
        rules.render_report.output,


rule bundle:
    input:
        every(CLIPS, TRANSCRIPTS, SCORES),
        rules.pack_bundle.output,


rule scores:
    input:
        every(CLIPS, TRANSCRIPTS, SCORES),
        rules.summarise_scores.output,


rule export:
    input:
        every(CLIPS, TRANSCRIPTS, SCORES),
        rules.export_clips.output,


rule captions:
    input:
        expand(
            [CLIPS, TRANSCRIPTS, CAPTIONS], corpus=list(STUDY.corpora), system=list(STUDY.systems)
        ),


rule transcribe:
    input:
        every(CLIPS, TRANSCRIPTS),


onstart:
    RUN.start(workflow.dag.dependencies)


onsuccess:
    RUN.succeed()


onerror:
    RUN.fail()
