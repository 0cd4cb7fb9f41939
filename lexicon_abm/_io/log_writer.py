"""A log of episodes as a file."""

from pathlib import Path

import pandas as pd

from lexicon_abm._io.csv_writer import write_csv


def write_log(log: pd.DataFrame, path: Path) -> None:
    """Write Parquet if the name ends in .parquet, and else CSV with each context in one cell."""
    if path.suffix.lower() == ".parquet":
        log.to_parquet(path, index=False)
    else:
        write_csv(with_text_contexts(log), path)


def with_text_contexts(log: pd.DataFrame) -> pd.DataFrame:
    contexts = {context: list(map(str, context)) for context in set(log["context"])}
    has_spaces = any(len(name.split()) > 1 for names in contexts.values() for name in names)
    texts = {key: (";" if has_spaces else " ").join(names) for key, names in contexts.items()}
    return log.assign(context=[texts[context] for context in log["context"]])
