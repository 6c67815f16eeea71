"""The Parquet tables, described in Croissant 1.0.

Not the CSV tables: `mlcroissant` reads those with pandas's guesses, which make 7 of the id 007 and lose the tag "null".
"""

from pathlib import Path
from typing import Any

from earmark.server.digests import digest_of
from earmark.server.export.citation import bibtex, summary
from earmark.server.export.columns import Column
from earmark.server.export.dataset import Dataset
from earmark.server.export.destination import write_json
from earmark.server.export.parquet import write_parquet
from earmark.server.export.tables import TABLES, write_tables
from earmark.server.export.written import Written

_TYPES = {"text": "sc:Text", "integer": "sc:Integer", "number": "sc:Float", "boolean": "sc:Boolean"}
_KEYS = {"clips": ["clip_id"], "tags": ["tag"], "labels": ["clip_id", "tag"], "suggestions": ["clip_id", "tag"]}
_TERMS = (
    "citeAs column equivalentProperty extract field fileObject fileProperty fileSet format includes isLiveDataset "
    "jsonPath key md5 parentField path recordSet references regex repeated replace samplingRate separator source "
    "subField transform"
)
_CONTEXT = {
    "@language": "en",
    "@vocab": "https://schema.org/",
    "sc": "https://schema.org/",
    "cr": "http://mlcommons.org/croissant/",
    "rai": "http://mlcommons.org/croissant/RAI/",
    "dct": "http://purl.org/dc/terms/",
    "conformsTo": "dct:conformsTo",
    "dataType": {"@id": "cr:dataType", "@type": "@vocab"},
    **{term: {"@id": f"cr:{term}", "@type": "@json"} for term in ("data", "examples")},
    **{term: f"cr:{term}" for term in _TERMS.split()},
}


def write(dataset: Dataset, folder: Path) -> Written:
    files, record_sets = [], []

    def save(path: Path, table: list[Column]) -> None:
        write_parquet(path, table)
        files.append(_file(path))
        record_sets.append(_record_set(path, table))

    written = write_tables(dataset, folder, "parquet", save)
    description = {
        "@context": _CONTEXT,
        "@type": "sc:Dataset",
        "conformsTo": "http://mlcommons.org/croissant/1.0",
        "name": dataset.settings.title,
        "description": summary(dataset),
        "citeAs": bibtex(dataset),
        "distribution": files,
        "recordSet": record_sets,
    }
    write_json(folder / "croissant.json", description)
    about = "The tables' description, in Croissant 1.0. Add `license`, `url` and `datePublished` when you publish."
    return written._replace(files={"croissant.json": about} | written.files)


def _file(path: Path) -> dict[str, Any]:
    return {
        "@type": "cr:FileObject",
        "@id": path.name,
        "name": path.name,
        "contentUrl": path.name,
        "contentSize": f"{path.stat().st_size} B",
        "encodingFormat": "application/x-parquet",
        "sha256": digest_of(path),
    }


def _record_set(path: Path, table: list[Column]) -> dict[str, Any]:
    name = path.stem
    fields = [
        {
            "@type": "cr:Field",
            "@id": f"{name}/{column.name}",
            "name": column.name,
            "description": column.meaning,
            "dataType": _TYPES[column.kind],
            "source": {"fileObject": {"@id": path.name}, "extract": {"column": column.name}},
        }
        for column in table
    ]
    key = {"key": [{"@id": f"{name}/{column}"} for column in _KEYS[name]]} if name in _KEYS else {}
    return {"@type": "cr:RecordSet", "@id": name, "name": name, "description": TABLES[name][1], **key, "field": fields}
