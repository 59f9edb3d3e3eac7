import sys
from pathlib import Path

if __name__ == "__main__":
    sys.path[0] = str(Path(__file__).parents[1])  # Imports start at bench/, as for run.py.
    from quality.command import main

    sys.exit(main())
