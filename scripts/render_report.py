"""Write the report for people: a page, a table, and summaries for the terminal and a pull request."""

from pathlib import Path

from earwitness import files
from earwitness.graph.archive import archive_of
from earwitness.graph.job import Snakemake, running
from earwitness.graph.started import recorded
from earwitness.report.exports import markdown, write_cells
from earwitness.report.page import render
from earwitness.report.printouts import in_brief
from earwitness.report.summary import spent
from earwitness.report.terminal import summary_text

snakemake: Snakemake

with running(snakemake) as job:
    archive, output = archive_of(job, snakemake.input), snakemake.output
    report, inventory = (
        files.read_json(Path(p)) for p in (snakemake.input.report, snakemake.input.inventory)
    )
    # The judge and the load trial spend after the scores are summed up.
    report["spent"] = spent(job.study)
    loads, page = [files.read_json(Path(path)) for path in snakemake.input.loads], Path(output.page)
    files.write_text(
        page,
        render(job.study, report, archive, inventory, loads, recorded(page.parent)["rules"], page),
    )
    write_cells(Path(output.cells), report)
    files.write_text(Path(output.markdown), markdown(report, archive.audits))
    brief = in_brief(archive.audits, inventory, archive.judgements, loads)
    files.write_text(Path(output.summary), summary_text(report, brief))
