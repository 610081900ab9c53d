"""Where corpora come from. A new source is one module and one line here."""

from earwitness.corpus.source import Source
from earwitness.sources.local.source import Local
from earwitness.study.schema import Section

SOURCES: dict[str, type[Source]] = {
    "local": Local,
}


def source_of(section: Section) -> Source:
    return SOURCES[section["source"]].model_validate(section)
