"""The Summary agent: describes a case or a theme in the reports' own sentences."""
