"""What can happen in a population, a file each: its settings, their checks, its arrays and saving.

A new one is a `Section` and a `Part` in a file here, and a line in `simulation/settings.py`. The
command line reads the sections for its help, so these files import heavy libraries only on use.
"""
