"""Mend a page's text layer, in place, so that it says what a person sees."""
