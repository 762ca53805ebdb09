"""tools/run bench [NAME...]"""

import importlib
import pkgutil
import sys
import tempfile
from pathlib import Path


def main() -> None:
    known = [module.name for module in pkgutil.iter_modules([str(Path(__file__).parent)]) if module.name[0] != "_"]
    for name in sys.argv[1:]:
        if name not in known:
            print(f"bench: there is no '{name}'; choose from {', '.join(known)}", file=sys.stderr)
            sys.exit(2)
    for name in sys.argv[1:] or known:
        benchmark = importlib.import_module(f"bench.{name}")
        print(f"\n{name}: {benchmark.__doc__}", flush=True)
        with tempfile.TemporaryDirectory() as folder:
            benchmark.main(Path(folder))


main()
