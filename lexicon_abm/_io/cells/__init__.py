"""The types of cells that all readers share: numbers, dates, names and lists of names."""
