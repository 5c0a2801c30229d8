"""The last stage: a study as text, tables and figures."""
