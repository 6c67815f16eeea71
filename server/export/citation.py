"""How to cite the data set. It names no person: researchers add themselves when they publish."""

import json
import re
from datetime import UTC, date, datetime
from importlib.metadata import version

from earmark.server.export.dataset import Dataset

_TEX = {"\\": r"\textbackslash{}", "~": r"\~{}", "^": r"\^{}", "`": r"\`{}"} | {c: "\\" + c for c in "&%$#_{}"}


def markdown(text: str) -> str:
    """Someone's text, on one line, with nothing in it that Markdown would act on."""
    return re.sub(r"[\\`*_\[\]<>|#&~!]", r"\\\g<0>", " ".join(text.split()))


def summary(dataset: Dataset) -> str:
    tags, labels = int((dataset.clips_by_tag[dataset.wanted_tags] > 0).sum()), int((dataset.labels.labels > 0).sum())
    return f"A data set of tagged music. Clips: {len(dataset.clips):,}. Yes labels: {labels:,}, of {tags:,} tags."


def period(dataset: Dataset) -> tuple[date, date] | None:
    """The first and last day of the votes that were given here. The clock is never read, or the bytes would change."""
    times = dataset.circumstances.records["at"][~dataset.votes.imported]
    if not len(times):
        return None
    return datetime.fromtimestamp(times.min(), UTC).date(), datetime.fromtimestamp(times.max(), UTC).date()


def bibtex(dataset: Dataset) -> str:
    title = "".join(_TEX.get(letter, letter) for letter in " ".join(dataset.settings.title.split()))
    key = re.sub(r"[^a-z0-9]+", "", dataset.settings.title.lower()) or "dataset"
    fields = {"title": f"{{{title}}}", "author": f"{{The {title} campaign}}"}
    if days := period(dataset):
        fields["year"] = str(days[1].year)
    fields["note"] = f"{summary(dataset)} Made with Earmark {version('earmark')}"
    return f"@misc{{{key},\n" + "".join(f"  {name} = {{{value}}},\n" for name, value in fields.items()) + "}"


def citation_file(dataset: Dataset) -> str:
    """Citation File Format 1.2. A JSON string is a YAML string too."""
    title = dataset.settings.title
    lines = [
        "cff-version: 1.2.0",
        "message: If you use this data set, please cite it.",
        "type: dataset",
        f"title: {json.dumps(title, ensure_ascii=False)}",
        "authors:",
        f"  - name: {json.dumps(f'The {title} campaign', ensure_ascii=False)}",
        f"abstract: {json.dumps(summary(dataset))}",
    ]
    if days := period(dataset):
        lines.append(f'date-released: "{days[1]}"')
    return "\n".join(lines) + "\n"
