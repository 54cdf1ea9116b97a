"""`python -m rag_assets` is the command `faultbook`."""

from rag_assets.cli.main import main

main()
