"""What an LLM is asked, and the checks on what it says.

The reply forms have comments and no docstrings, since a docstring would be sent to the model with the JSON schema.
"""
