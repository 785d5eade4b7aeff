"""An experiment's variants on the aerial clips: a row each, or a line for each sweep of one setting.

python -m benchmarks.ablation CLIPS EXPERIMENT STARTS
"""

import sys
import tempfile
from collections import defaultdict
from pathlib import Path

import aerotrack
from aerotrack.evaluation.reporting.tables import overall
from aerotrack.evaluation.stored_run import score_run
from benchmarks.timing import print_row


def main(clips, experiment, starts):
    with tempfile.TemporaryDirectory() as run:
        aerotrack.bench(clips, output=run, experiment=experiment, starts=int(starts))
        (standings,) = score_run(Path(run), "official", [])
    if standings.unscored:
        sys.exit(standings.unscored[0])
    sweeps = defaultdict(dict)
    for score in standings.scores:
        if (variant := standings.variants[score.tracker]).sweep:
            setting = variant.sweep[1]
            sweeps[setting][variant.settings[setting]] = score.auc
    for setting, aucs in sweeps.items():
        span = f"AUC {min(aucs.values()):.3f} to {max(aucs.values()):.3f}"
        print(f"`{setting}` from {min(aucs)} to {max(aucs)}: {span}, the best at {max(aucs, key=aucs.get)}")
    if not sweeps:
        table = overall(standings.scores)
        print_row("Variant", *table.header[1:6], header=True)
        for row in table.rows:
            print_row(*row[:6])


if __name__ == "__main__":
    main(*sys.argv[1:])
