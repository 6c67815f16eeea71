"""From mono samples at `RATE` to one vector a clip: Ness's 64 features, or the full descriptors.

Every value is finite for any clip, silence included. A clip shorter than a second is padded with silence.
"""

from functools import cache
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from earmark.engine.arrays import Floats
from earmark.engine.audio import RATE, Samples
from earmark.engine.features import ness
from earmark.engine.features.rhythm import describe_rhythm
from earmark.engine.features.spectra import SHORT, Named, Spectra, magnitudes
from earmark.engine.features.timbre import describe_timbre
from earmark.engine.features.tonality import describe_tonality


class Features(NamedTuple):
    """Both built-in feature sets of a clip. The fields' names are the names under which the sets are stored."""

    ness: Floats
    descriptors: Floats


def extract(samples: ArrayLike) -> Features:
    """Both feature sets, sharing one spectrogram."""
    spectra = Spectra(_checked(samples))
    return Features(ness.summarise(ness.frame_features(spectra.raw[::2])), _joined(_describe(spectra)))


def ness_features(samples: ArrayLike) -> Floats:
    """The 64 features of Ness et al. (2009), section 3.2."""
    return ness.summarise(ness.frame_features(magnitudes(_checked(samples), window=SHORT, hop=SHORT)))


def descriptors(samples: ArrayLike) -> Floats:
    """Timbre, rhythm and tonality, the three facets of Sordo's similarity, in the order of `descriptor_names`."""
    return _joined(_describe(Spectra(_checked(samples))))


@cache
def descriptor_names() -> tuple[str, ...]:
    """A name for each descriptor, such as `rhythm.tempo.0`."""
    groups = _describe(Spectra(np.zeros(RATE, np.float32)))
    return tuple(f"{name}.{index}" for name, values in groups.items() for index in range(len(values)))


def _describe(spectra: Spectra) -> Named:
    facets = {"timbre": describe_timbre, "rhythm": describe_rhythm, "tonality": describe_tonality}
    return {
        f"{facet}.{name}": values for facet, describe in facets.items() for name, values in describe(spectra).items()
    }


def _joined(groups: Named) -> Floats:
    return np.concatenate(list(groups.values()), dtype=np.float32)


def _checked(samples: ArrayLike) -> Samples:
    array = np.ascontiguousarray(samples, dtype=np.float32)
    if array.ndim != 1:
        raise ValueError(f"Expected mono samples in one dimension, not an array of shape {array.shape}.")
    if not np.isfinite(array).all():
        raise ValueError("The samples hold NaN or infinity.")
    return array if len(array) >= RATE else np.pad(array, (0, RATE - len(array)))
