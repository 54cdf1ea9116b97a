"""`python -m rag_assets` is another spelling of `python -m faultbook`, which released scripts may use."""

import runpy

runpy.run_module("faultbook", run_name="__main__")
