"""Where corpora come from. A new source is one module, one line here and, if published, a card."""

from earwitness.corpus.published import Published
from earwitness.corpus.source import Whole
from earwitness.sources.ami import Ami
from earwitness.sources.bundled import BundledCorpus
from earwitness.sources.catalog import Catalog
from earwitness.sources.downloads.accent_archive import AccentArchive
from earwitness.sources.downloads.chime6 import Chime6
from earwitness.sources.downloads.common_voice import CommonVoice
from earwitness.sources.downloads.l2_arctic import L2Arctic
from earwitness.sources.hub.any_dataset import AnyDataset
from earwitness.sources.hub.fleurs import Fleurs
from earwitness.sources.hub.latin_audio import LatinAudio
from earwitness.sources.hub.ml_superb import MlSuperb
from earwitness.sources.hub.omnilingual import Omnilingual
from earwitness.sources.hub.ravnursson import Ravnursson
from earwitness.sources.joined import Joined
from earwitness.sources.librispeech import LibriSpeech
from earwitness.sources.local.source import Local
from earwitness.sources.openslr import OpenSlr
from earwitness.sources.synthetic import Synthetic
from earwitness.sources.video.source import Videos
from earwitness.study.keys import Section

PUBLISHED: dict[str, type[Published]] = {
    "ami": Ami,
    "catalog": Catalog,
    "chime-6": Chime6,
    "common-voice": CommonVoice,
    "fleurs": Fleurs,
    "huggingface": AnyDataset,
    "l2-arctic": L2Arctic,
    "latin-audio": LatinAudio,
    "librispeech": LibriSpeech,
    "ml-superb": MlSuperb,
    "omnilingual": Omnilingual,
    "openslr": OpenSlr,
    "ravnursson": Ravnursson,
    "speech-accent-archive": AccentArchive,
    "video": Videos,
}
SOURCES: dict[str, type[Whole]] = {
    "local": Local,
    "synthetic": Synthetic,
    "joined": Joined,
    "bundle": BundledCorpus,
    **PUBLISHED,
}


def published(section: Section) -> Published:
    return PUBLISHED[section["source"]].model_validate(section)
