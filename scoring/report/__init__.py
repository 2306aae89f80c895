"""Computing a report, from runs or from a study. `formats` renders it."""
