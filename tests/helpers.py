import json
import multiprocessing
import os
import re
import subprocess
import sys
import tempfile
from collections import Counter
from itertools import product
from pathlib import Path

import numpy as np
import pyarrow as pa
import soundfile

import forked
from earwitness import tables
from earwitness.audits.tasks import Task
from earwitness.audits.words import with_defects
from earwitness.conditions import STRESSORS
from earwitness.conditions.variants import stress
from earwitness.corpus import coverage
from earwitness.corpus.collect import collect
from earwitness.corpus.trials import register
from earwitness.evidence import Evidence
from earwitness.graph.study import open_study
from earwitness.providers.budget import Ledger, total
from earwitness.providers.journal import Circumstances
from earwitness.providers.transcribe import transcribe
from earwitness.report.summary import account_of_scores, summarise
from earwitness.rows import Clip
from earwitness.scoring.measures import terms
from earwitness.scoring.measures.places import Texts
from earwitness.scoring.rules import Counting
from earwitness.scoring.tasks import score_tasks
from earwitness.sources import published
from earwitness.sources.local.source import Local
from earwitness.study.schema import Budget, Study
from earwitness.watch import Watch

CHECKOUT = Path(__file__).resolve().parent.parent
DEMO_CLIPS = CHECKOUT / "config/demo/clips"
STAND_IN = [sys.executable, "-S", str(CHECKOUT / "tests/stand_in.py")]


def sine(pitch, seconds=0.5, rate=16000):
    return 0.5 * np.sin(2 * np.pi * pitch * np.arange(round(seconds * rate)) / rate)


def tone(path, pitch, seconds=0.5, rate=16000, **options):
    path.parent.mkdir(parents=True, exist_ok=True)
    soundfile.write(path, sine(pitch, seconds, rate), rate, **options)
    return path


def stand_in(*arguments, **settings):
    command = [*STAND_IN, *(arguments or ("{audio}", "{language}"))]
    return {"provider": "command", "command": command, "version": "1"} | settings


def collected(path, evidence, seed=1, **settings):
    source = Local.model_validate({"source": "local", "path": path, "language": "en"} | settings)
    return collect("calls", source, seed, evidence, Watch())


FORKS = multiprocessing.get_context("forkserver")
FORKS.set_forkserver_preload(
    [
        "snakemake.cli",
        "snakemake.report.html_reporter",
        "smart_open",
        "earwitness.graph.run",
        "earwitness.graph.needs",
        "earwitness.providers.hosted.sender",
    ]
)


def python(*arguments, cwd=None, environment=None):
    """`python -m ...`, with its status and output.

    Most of a short run is imports, so it is forked from a process that has done them.
    """
    arguments, environment = list(map(str, arguments)), os.environ | (environment or {})
    with tempfile.NamedTemporaryFile("r") as output:
        process = FORKS.Process(
            target=forked.run, args=(arguments, cwd or Path.cwd(), environment, output.name)
        )
        process.start()
        process.join(900)
        process.kill()
        text = output.read()
    assert "Traceback" not in text, text
    return process.exitcode, text


def earwitness(*arguments):
    command = [sys.executable, "-m", "earwitness", *map(str, arguments)]
    done = subprocess.run(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True)
    assert "Traceback" not in done.stdout, done.stdout
    return done.returncode, done.stdout


def audited(clips, **systems):
    """The tasks that an audit gets, from each system's outcomes."""
    by_id, tasks = {clip.id: clip for clip in clips}, []
    for system, outcomes in systems.items():
        scores = with_defects(score_tasks(system, clips, outcomes, Counting()), clips, outcomes)
        tasks += [
            Task(system, by_id[o.clip], o, row)
            for o, row in zip(outcomes, scores.to_pylist(), strict=True)
        ]
    return tasks


def findings(reference, hypothesis, declared, language):
    return list(terms.findings(Texts(reference, hypothesis, language), reference, declared))


def edit(path, old, new):
    text = path.read_text()
    assert old in text
    path.write_text(text.replace(old, new))


class Workspace:
    """A study of three tones and the stand-in recogniser, in a folder of its own."""

    def __init__(self, folder):
        self.folder = folder
        self.results = folder / "results/tones"
        self.manifest = folder / "manifest.csv"
        self.snakefile = CHECKOUT / "Snakefile"
        self.environment = {}
        rows = [
            f"{tone(folder / f't{p}.wav', p).name},tone of {p} hertz\n" for p in (200, 300, 400)
        ]
        self.manifest.write_text("audio,text\n" + "".join(rows))
        self.study = {
            "id": "tones",
            "corpora": {"calls": {"source": "local", "path": "manifest.csv", "language": "en"}},
            "systems": {"ours": stand_in()},
        }

    def save(self):
        path = self.folder / "study.yaml"
        path.write_text(json.dumps(self.study))
        return path

    def calls(self):
        log = self.folder / "calls.log"
        return log.read_text().splitlines() if log.exists() else []

    def transcribe(self, system="ours", corpus="calls"):
        """One transcription job, without Snakemake."""
        study = open_study([self.save()])
        evidence = Evidence(study.evidence)
        self.corpora, self.abouts = {}, {}
        for name, section in study.corpora.items():
            self.corpora[name], self.abouts[name] = collect(
                name, Local(**section), study.seed, evidence, Watch(), 1, study.cut_at_pauses_s
            )
        for lane, (name, condition) in study.lanes.items():
            if section := study.conditions.get(condition):
                stressor = STRESSORS[section["stress"]](**section)
                self.corpora[lane], self.abouts[lane] = stress(
                    condition, stressor, self.corpora[name], study, Watch()
                )
        return transcribe(study, system, corpus, self.corpora, Watch(), Circumstances())

    def score(self):
        """Every job up to scores.parquet, without Snakemake. Returns the study, that file and the report."""
        study, parts, jobs = open_study([self.save()]), [], {}
        heard = {}
        for corpus, system in product(study.lanes, study.systems):
            outcomes, jobs[corpus, system] = self.transcribe(system, corpus)
            clean = heard.setdefault((study.lanes[corpus][0], system), outcomes)
            counting = Counting(study.normalizer, study.merge_compounds, study.equivalents)
            scores = score_tasks(system, self.corpora[corpus], outcomes, counting, clean)
            parts.append(with_defects(scores, self.corpora[corpus], outcomes))
        scores, path = (
            pa.concat_tables(parts),
            self.folder / "results" / study.id / "scores.parquet",
        )
        report = summarise(study, scores, self.abouts, jobs)
        tables.write(path, scores, account_of_scores(report, scores))
        return study, path, report

    def spent(self):
        ledger = Ledger(Evidence(self.folder / "evidence"), self.study["id"], Budget())
        return total(charge.amount for charge in ledger.charges().values())

    def _command(self, arguments):
        return ["snakemake", "--configfile", self.save(), "--snakefile", self.snakefile, *arguments]

    def start(self, *arguments):
        return subprocess.Popen(
            [sys.executable, "-m", *self._command(arguments)],
            cwd=self.folder,
            env=os.environ | self.environment,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            start_new_session=True,
        )

    def snakemake(self, *arguments, succeeds=True):
        if "PYTHONPATH" in self.environment:
            # It may replace what a forked run has imported already.
            with self.start(*arguments) as process:
                output = process.communicate(timeout=600)[0]
            status = process.returncode
            assert "Traceback" not in output, output
        else:
            status, output = python(
                *self._command(arguments), cwd=self.folder, environment=self.environment
            )
        assert (status == 0) == succeeds, output[-3000:]
        return output

    def build(self, *arguments):
        """Run, check that the dry run foretold it exactly, and return the jobs that ran."""
        foretold = jobs(self.snakemake("-n", *arguments))
        ran = jobs(self.snakemake(*arguments))
        assert ran == foretold
        return ran

    def result(self, name):
        return json.loads((self.results / f"{name}.json").read_text())

    def report(self):
        return self.result("report")

    def clips(self, corpus):
        return tables.read_rows(self.results / "clips" / f"{corpus}.parquet", Clip)

    def errors(self):
        cells = self.report()["cells"]
        return {cell["system"]: cell["metrics"]["wer"]["errors"] for cell in cells}


def jobs(output):
    """Jobs as `rule` or `rule wildcards`, from Snakemake's account of them."""
    found = Counter()
    for rule, details in re.findall(r"^(?:local)?rule (\w+):\n((?:    .*\n)+)", output, re.M):
        wildcards = re.findall(r"=([^,\n]+)", "".join(re.findall(r"wildcards: .*\n", details)))
        found[" ".join([rule, *wildcards])] += 1
    assert set(found.values()) <= {1}
    return set(found)


# Every hosted provider, in each form that asks or parses differently.
SERVICES = {
    "assemblyai": {"provider": "assemblyai", "path": "/v2"},
    "transcript-api": {"provider": "transcript-api", "path": "/v2", "auth": "bearer"},
    "openai-compatible": {"provider": "openai-compatible", "path": "/v1", "model": "ours"},
    "openai": {"provider": "openai", "path": "/v1"},
    "whisper-1": {"provider": "openai", "path": "/v1", "model": "whisper-1"},
    "groq": {"provider": "groq", "path": "/openai/v1"},
    "mistral": {"provider": "mistral", "path": "/v1"},
    "openai-chat": {"provider": "openai-chat", "path": "/v1", "model": "gemma"},
    "deepgram": {"provider": "deepgram", "path": "/v1"},
    "elevenlabs": {"provider": "elevenlabs", "path": "/v1"},
    "gemini": {"provider": "gemini", "path": "/v1", "model": "gemini-flash"},
    "gemini-transcribe": {"provider": "gemini", "path": "/v1", "model": "gemini-transcribe"},
    "cloudflare": {"provider": "cloudflare", "path": "/client/v4", "account": "a"},
    "cloudflare-nova": {"provider": "cloudflare", "path": "/client/v4", "account": "a", "model": "@cf/deepgram/nova-3"},
    "amazon": {"provider": "amazon", "path": "", "bucket": "audio"},
}  # fmt: skip


def hosted(service, name, **settings):
    """A system at the fake service, at a cent for each of the workspace's half-second clips."""
    system = dict(SERVICES[name])
    system["base_url"] = service.url + system.pop("path")
    return system | {"credential_env": "TEST_KEY", "usd_per_minute": 1.2, "version": "1"} | settings


def states(result):
    return [outcome.state for outcome in result[0]]


def gathered(section, evidence, seed=1, name="corpus", study="study", others=None):
    """A published corpus's jobs without Snakemake: its clips, and its rows of the coverage table."""
    corpora = {**(others or {}), name: section}
    plan = Study(id=study, corpora=corpora, systems={"none": {}}, seed=seed, evidence=evidence.root)
    source = published(section)
    pinned = coverage.pin_source(source, evidence, Watch())
    parts = [
        coverage.collect_language(plan, name, source, language, pinned, Watch())
        for language in source.languages
    ]
    clips, about = coverage.join_languages(name, source, parts)
    register(plan, name, clips, [])
    return clips, about["coverage"]
