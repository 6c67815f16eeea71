"""The formats on offer. Each is written by the `write` function of its module, imported only when it is asked for."""

from typing import NamedTuple


class Format(NamedTuple):
    title: str
    description: str
    module: str
    uses_model: bool = False  # it holds suggestions or affinities, so train before writing it
    parquet: bool = False  # its features are Parquet too
    audio_by_split: bool = False  # it always holds the audio that there is, in a folder for each split


FORMATS: dict[str, Format] = {
    "csv": Format("CSV tables", "Clips, tags, labels, suggestions and votes, a table each.", "tables", uses_model=True),
    "parquet": Format("Parquet", "The same tables with typed columns.", "parquet", uses_model=True, parquet=True),
    "affinities": Format(
        "Affinities", "The model's probability for every clip and tag.", "affinities", uses_model=True
    ),
    "huggingface": Format(
        "Hugging Face",
        "An audio folder that datasets.load_dataset opens.",
        "huggingface",
        parquet=True,
        audio_by_split=True,
    ),
    "croissant": Format(
        "Croissant", "The Parquet tables with a Croissant description.", "croissant", uses_model=True, parquet=True
    ),
    "jams": Format("JAMS", "One annotation file for each clip.", "jams"),
    "magnatagatune": Format("MagnaTagATune", "That data set's annotation, clip and comparison files.", "magnatagatune"),
    "jamendo": Format("MTG-Jamendo", "That data set's tab-separated files, whole and by split.", "jamendo"),
    "crowdkit": Format("Crowd-Kit", "People's raw answers as task, worker and label.", "crowdkit"),
}
