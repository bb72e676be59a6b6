"""`python -m mam_invoke` is the `mam` script."""

from mam_invoke.cli import main

main()
