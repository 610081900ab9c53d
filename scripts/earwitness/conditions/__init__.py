"""What can be done to a corpus's audio. A new stressor is one class and one line here."""

from earwitness.conditions.base import Condition
from earwitness.conditions.bundled import BundledCondition
from earwitness.conditions.channel import Reverb, Telephony
from earwitness.conditions.codec import Codec
from earwitness.conditions.insertion import Interstitial, Pause
from earwitness.conditions.mixing import Noise, Overlap
from earwitness.conditions.rate import Rate

STRESSORS: dict[str, type[Condition]] = {
    "bundle": BundledCondition,
    "codec": Codec,
    "interstitial": Interstitial,
    "noise": Noise,
    "overlap": Overlap,
    "pause": Pause,
    "rate": Rate,
    "reverb": Reverb,
    "telephony": Telephony,
}
