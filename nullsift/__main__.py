"""`python -m nullsift`."""

import sys

from nullsift.cli import main

if __name__ == "__main__":
    sys.exit(main())
