"""What a store or a checkpoint knows of a setting, without the program that wrote it."""

import json
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any


@dataclass(frozen=True)
class StoredSetting:
    """A setting that has been played. `setting[name]` is its column, or None.

    A user's model class has columns only for the arguments that it was given.
    """

    key: str
    study: Mapping[str, Any]  # as the manifest has it
    stop_reasons: set[str]

    def __getitem__(self, name: str) -> Any:
        return self.study["settings"][self.key].get(name)

    def product(self, *names: str) -> int:
        total = 1
        for name in names:
            total *= self[name] if isinstance(self[name], int | float) else 0
        return total

    def records(self, measure: str) -> bool:
        """Whether it has this measure, of the population or of a group."""
        return any(name.partition(":")[0] == measure for name in self.study["measures"])

    def is_measured_only_when(self, stop_reason: str) -> bool:
        return self.stop_reasons == {stop_reason} and not self.study["times"]

    def of_each_kind(self, name: str) -> list[Any]:
        """The rule, speaker, hearer or "rule_options.NAME" of each kind of agent."""
        if not self["kinds"] or self.study["model_class"]:
            return [self[name]]
        kinds = json.loads(self["kinds"]).values()
        if name.startswith("rule_options."):
            return [(kind["rule_options"] or {}).get(name.partition(".")[2]) for kind in kinds]
        return [kind[name] for kind in kinds]
