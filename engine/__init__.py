"""Arrays in, arrays out: features, similarity, propagation, the stacked SVM, consensus and selection.

Names are imported on first use, so that the web process can use the light modules without loading scikit-learn.
"""

import importlib
from typing import Any

_HOMES = {
    "AudioError": "audio",
    "RATE": "audio",
    "decode": "audio",
    "descriptor_names": "features",
    "descriptors": "features",
    "extract": "features",
    "ness_features": "features",
    "embed": "similarity",
    "hybrid": "similarity",
    "nearest": "neighbours",
    "propagate": "propagation",
    "Tagger": "tagger",
    "NessTagger": "ness",
    "SordoTagger": "sordo_tagger",
    "load_model": "saved",
    "is_audible": "vocabulary",
}
__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(importlib.import_module(f"{__name__}.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return sorted({*globals(), *_HOMES})
