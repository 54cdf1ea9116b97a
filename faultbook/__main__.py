"""`python -m faultbook` is the command `faultbook`."""

from faultbook.cli.main import main

main()
