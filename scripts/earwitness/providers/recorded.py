"""`provider: recorded`: transcripts that were made elsewhere. They need no receipts."""

from collections import Counter
from collections.abc import Sequence
from pathlib import Path

from earwitness.errors import InputError, counted, some
from earwitness.formats.segments import clean_id
from earwitness.formats.transcripts import Saved, read_transcripts
from earwitness.providers.base import Model, System
from earwitness.providers.plan import Task
from earwitness.rows import Clip, Mode, Outcome
from earwitness.study.schema import ExistingPath
from earwitness.watch import Watch


class Recorded(System, frozen=True):
    # `{corpus}` stands for each corpus's name.
    path: ExistingPath
    # Saved output was made one way, so it cannot stand for both modes.
    mode: Mode = "explicit"

    def cannot(self, clip: Clip, mode: Mode, model: Model | None) -> str | None:
        if mode != self.mode:
            return f"its transcripts were made in mode {self.mode} (key `mode`)"
        return super().cannot(clip, mode, model)

    def outcomes(
        self, tasks: Sequence[Task], everything: Sequence[Clip], watch: Watch
    ) -> tuple[list[Outcome], list[str]]:
        """The outcomes of one corpus's tasks, and warnings. `everything` is the whole study."""
        if not tasks:
            return [], []
        corpus = tasks[0].clip.corpus
        path = Path(str(self.path).replace("{corpus}", corpus))
        saved = read_transcripts(watch.tree(path))
        served = [
            clip
            for clip in everything
            if (path == self.path or clip.corpus == corpus)
            and not self.cannot(clip, self.mode, None)
        ]
        names = _names(path, served, saved)
        outcomes = [self._outcome(task, saved.get(names[corpus, task.clip.id])) for task in tasks]
        warnings = []
        if unknown := sorted(saved.keys() - names.values()):
            warnings.append(
                f"{counted(len(unknown), 'transcript')} in {path.name} ({some(unknown, 3)}) "
                "match no planned clip, and are not scored."
            )
        return outcomes, warnings

    def _outcome(self, task: Task, saved: Saved | None) -> Outcome:
        if saved is None:
            return Outcome(task.clip.id, task.mode, "failed", "not among the saved transcripts")
        return Outcome(
            task.clip.id,
            task.mode,
            "completed",
            text=saved.text,
            words=saved.words,
            detected_language=saved.detected_language if task.mode == "auto" else None,
            model=self.version,
        )


def _names(
    path: Path, clips: Sequence[Clip], saved: dict[str, Saved]
) -> dict[tuple[str, str], str]:
    """What the saved transcripts call each clip: by its id, or else by its audio file."""
    for spelling in ("id", "stem", "name"):
        names = {
            (clip.corpus, clip.id): (
                clip.id if spelling == "id" else clean_id(getattr(Path(clip.source_file), spelling))
            )
            for clip in clips
        }
        uses = Counter(name for name in names.values() if name in saved)
        if shared := [name for name, clips_named in uses.items() if clips_named > 1]:
            raise InputError(
                f"{path}: {some(shared, 3)} could each mean several clips. Name clips by their "
                "ids; if corpora share ids, keep a file for each and put {corpus} in `path`."
            )
        if uses:
            return names
    raise InputError(
        f"{path} names no clip of the study. Its ids look like {some(list(saved), 2) or 'nothing'}; "
        f"the clips' look like {some([clip.id for clip in clips], 2)}."
    )
