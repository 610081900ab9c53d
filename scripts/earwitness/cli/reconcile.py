"""Show the requests that are not sent again by themselves, and allow another attempt."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from earwitness.errors import InputError, counted, suggestion


def configure(parser: ArgumentParser) -> None:
    parser.description = (
        "List a study's interrupted and failed requests to paid services. An interrupted one may have "
        "been billed, so it is sent again only with your leave. This command sends nothing, and earlier "
        "receipts are kept. Run it in the folder that holds results/."
    )
    parser.add_argument("study", type=Path, metavar="STUDY")
    parser.add_argument(
        "--allow",
        action="append",
        default=[],
        choices=["interrupted", "failed"],
        help="let the next run try these once more",
    )
    parser.add_argument(
        "--system", action="append", default=[], metavar="NAME", help="only this system"
    )
    parser.add_argument("--clip", action="append", default=[], metavar="ID", help="only this clip")


def main(parser: ArgumentParser, arguments: list[str]) -> None:
    print(_reconcile(parser.parse_args(arguments)))


def _reconcile(options: Namespace) -> str:
    from earwitness import tables
    from earwitness.evidence import Evidence
    from earwitness.graph.study import open_study
    from earwitness.providers import receipts
    from earwitness.providers.doubtful import doubtful
    from earwitness.report.terminal import printable, table
    from earwitness.rows import Clip

    study = open_study([options.study])
    paths = [Path("results", study.id, "clips", f"{corpus}.parquet") for corpus in study.corpora]
    if not all(path.exists() for path in paths):
        raise InputError(
            f"The study's clips are not here. First: earwitness run {options.study} corpus"
        )
    clips = [clip for path in paths for clip in tables.read_rows(path, Clip)]
    for given, known in (
        (options.system, study.systems),
        (options.clip, {clip.id for clip in clips}),
    ):
        for name in set(given).difference(known):
            raise InputError(
                f"The study has no `{name}`. {suggestion(name, list(known)[:1000])[:300]}"
            )

    found = [
        entry
        for entry in doubtful(study, clips)
        if entry.system in (options.system or study.systems)
        and (not options.clip or entry.clip.id in options.clip)
    ]
    if not found:
        return "No request is interrupted or failed."
    chosen = [entry for entry in found if entry.attempt.state in options.allow]
    for entry in chosen:
        receipts.mark(Evidence(study.evidence), entry.attempt, "allowed")
    rows = [
        {
            "System": entry.system,
            "Clip": f"{entry.clip.corpus}/{entry.clip.id} ({entry.mode})",
            "State": entry.attempt.state,
            "Sent": entry.sent,
            "Why": entry.why,
            "Again": "allowed"
            if entry.attempt.allowed or entry.attempt.state in options.allow
            else "no",
        }
        for entry in found
    ]
    if options.allow:
        cost = sum(entry.usd for entry in chosen)
        advice = (
            f"The next run may make {counted(len(chosen), 'request')} again, for about ${cost:.4f}."
        )
    else:
        advice = (
            "An interrupted request may have been billed, and counts as spent. To send these again: "
            f"earwitness reconcile {options.study} --allow interrupted (or failed)"
        )
    return printable(f"{table(rows, labels=6)}\n\n{advice}")
