"""`earmark learn`."""

import click

from earmark.server.cli.console import json_option, open_campaign, progress_bar, report
from earmark.server.jobs.learning import learn


@click.command("learn")
@json_option
def command(as_json: bool) -> None:
    """Turn the evidence into labels, train the model and choose the next questions.

    `earmark serve` does this by itself. It is safe to run beside it.
    """
    campaign = open_campaign(create=False)
    with progress_bar("Learning", "steps") as progress:
        found = learn(campaign, progress)
    lines = [f"Labels: {found['yes']:,} yes, {found['no']:,} no, {found['unsure']:,} unsure."]
    if not found["clips"]:
        lines.append("No model: no clip has features. Add some with `earmark import audio` or `import features`.")
    elif not found["tags"]:
        lines.append("No model yet: it needs a label. Play with `earmark serve`, or use `earmark import tags`.")
    else:
        quality = f", held-out ROC-AUC {found['roc_auc']:.3f}" if found["roc_auc"] is not None else ""
        lines.append(f"Model: {found['tags']:,} tags from {found['labelled']:,} of {found['clips']:,} clips{quality}.")
        lines.append(f"Suggestions: {found['suggested']:,}. Next: `earmark serve` to verify them, or `earmark export`.")
    report(found, "\n".join(lines), as_json)
