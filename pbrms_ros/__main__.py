"""The `pbrms` process: what has to be settled before the slow imports."""

import atexit
import gc
import sys

from pbrms_ros.nodes.runtime.process import catch_signals


def start() -> None:
    if sys.argv[1:2] in (["bringup"], ["node"]):
        catch_signals()
    # Sweeping the libraries' objects would take a fifth of a short command, on import and at exit.
    gc.set_threshold(10_000)
    atexit.register(gc.freeze)
    try:
        from pbrms_ros.cli.main import main

        main()
    except BaseException as error:
        # A compiled library reports a Ctrl-C during its import as an error of its own.
        if any(isinstance(it, KeyboardInterrupt) for it in (error, error.__cause__)):
            sys.exit(130)
        raise


if __name__ == "__main__":
    start()
