"""Times the cognition lane of a ratified workspace, with whichever version of CORE is first on the import path.

Prints its cases and their CPU seconds. The collector is set as `core` sets it, and opening the packs is not timed.
"""

import gc
import sys
import time
from pathlib import Path

from core_runtime.lifecycle import Run
from core_runtime.workspace.paths import Workspace

if __name__ == "__main__":
    gc.set_threshold(50_000)
    with Run(Workspace.at(Path(sys.argv[1])), "test", fresh=True) as run:
        run.eval_context()
        start = time.process_time()
        cases = run.lane("cognition").tally.total
        print(cases, time.process_time() - start)
    sys.exit("\n".join(run.reasons) or None)
