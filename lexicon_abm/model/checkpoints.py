"""A model in a file: NumPy arrays and a JSON header, and never pickle."""

import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np

from lexicon_abm._io import plain_data
from lexicon_abm._io.atomic import atomic
from lexicon_abm._io.sources import source_digest
from lexicon_abm._jit.compiling import is_ours
from lexicon_abm._mesa.collector import Collector
from lexicon_abm._utils.errors import LexiconError
from lexicon_abm._utils.version import VERSION
from lexicon_abm.features.draft import is_default
from lexicon_abm.features.feature import Saved
from lexicon_abm.game import GAME_VERSION
from lexicon_abm.game.saving import checked
from lexicon_abm.game.state import NEVER
from lexicon_abm.measures.selection import listed
from lexicon_abm.model.agent import LexiconAgent
from lexicon_abm.model.checkpoint_formats import FORMAT, read_checkpoint
from lexicon_abm.model.outdated_records import mark_outdated_records
from lexicon_abm.model.population import own_attributes
from lexicon_abm.networks.joining import OpenCompleteNetwork
from lexicon_abm.networks.network import Network
from lexicon_abm.simulation.describing import describe
from lexicon_abm.simulation.resolving import resolve
from lexicon_abm.simulation.run import Simulation
from lexicon_abm.simulation.settings import DEFAULTS, Settings


def _encoded_attributes(model: Any) -> dict[str, Any]:
    """What a user has put on the model and its agents. They may share a container."""
    met: dict[int, Any] = {}

    def encoded(owner: Any, attributes: dict[str, Any]) -> Any:
        pairs = []
        for name, value in attributes.items():
            try:
                pairs.append([name, plain_data.encode(value, met)])
            except (TypeError, RecursionError) as error:
                kind = error if isinstance(error, TypeError) else "container that holds itself"
                raise LexiconError(
                    f"A checkpoint holds only data, but {type(owner).__name__}.{name} holds a "
                    f"{kind}: make it numbers, text, containers or arrays, or pickle the model."
                ) from None
        return {"dict": pairs}

    own = {name: v for name, v in vars(model).items() if name not in model._standard_attributes}
    return {
        "model_attributes": encoded(model, own),
        "agent_attributes": [encoded(agent, own_attributes(agent)) for agent in model.population],
    }


def _split_off_code(arguments: Mapping[str, Any]) -> tuple[dict[str, Any], dict[str, Any]]:
    """The arguments that are data, and a description of each of the others."""
    data, code = {}, {}
    for name, value in arguments.items():
        try:
            plain_data.encode(value := plain_data.plain(value))
            data[name] = value
        except TypeError:
            code[name] = sorted(value) if name.endswith("reporters") else describe(value)
    return data, code


def _sources(model_class: type, code: Mapping[str, Any]) -> dict[str, str]:
    own = {} if is_ours(model_class) else {"model class": model_class}
    named = {f"`{name}`": value for name, value in code.items()}
    return {name: source_digest(value) for name, value in (own | named).items()}


def _header(model: Any, values: Mapping[str, Any]) -> dict[str, Any]:
    collector, network = model.datacollector, model.simulation.network
    if len(model.agents) != len(model.population):
        raise LexiconError("A checkpoint cannot rebuild other agents of yours: pickle the model.")
    if model.has_own_events():
        raise LexiconError(
            "A checkpoint cannot hold events that are scheduled with Mesa: cancel them and "
            "schedule them again after loading, or pickle the model."
        )
    if not isinstance(collector, Collector):
        raise LexiconError(
            "A checkpoint cannot rebuild a data collector of your own: pass `model_reporters` and "
            "`agent_reporters` instead, or pickle the model."
        )
    arguments = model.plan.given.as_dict() | model.recording | {"graph": None}
    if model.agent_class is not LexiconAgent:
        arguments["agent_class"] = model.agent_class
    (data, code), given = _split_off_code(arguments), model.plan.given.graph
    return {
        "package_version": VERSION,
        "game_version": GAME_VERSION,
        "model_class": type(model).__name__,
        "arguments": data
        | {"rng": model.simulation.seed, "episodes_per_step": model.episodes_per_step},
        "code": code,
        "chosen": list(model.plan.given.as_chosen()),
        "values": dict(values),
        "sources": _sources(type(model), {name: arguments[name] for name in code}),
        "graph": None if network.is_complete else network.graph,
        "graph_was_given": given is not None,
        "first_graph": given if given is not None and list(given) != network.nodes else None,
        "nodes": network.nodes if isinstance(network, OpenCompleteNetwork) else None,
        "next_agent_id": model.next_agent_id,
        "steps": model.steps,
        "allowed_to_run": model._allowed_to_run,
        "tally_at_last_record": model._recent.tally_at_last_row,
        "random": model.random.getstate(),
        "rng": model.rng.bit_generator.state,
        "model_vars": collector.model_vars,
        "agent_vars": collector.agent_table() if collector.agent_reporters else None,
        "agent_moments": collector.agent_moments,
    }


def save(model: Any, path: Path) -> None:
    values = model.simulation.save()
    arrays = {
        name: values.pop(name) for name in list(values) if isinstance(values[name], np.ndarray)
    }
    arrays["agent_ids"] = np.array([agent.unique_id for agent in model.population])
    model._note_rows()
    try:
        encoded = plain_data.encode(_header(model, values))
    except TypeError as kind:
        raise LexiconError(
            f"A checkpoint cannot hold the {kind} in the graph or the collected data."
        ) from None
    encoded["dict"] += map(list, _encoded_attributes(model).items())
    header = json.dumps(encoded)
    if not path.parent.is_dir():
        raise LexiconError(f"The folder {path.parent} does not exist: make it first.")
    with atomic(path) as file:
        np.savez_compressed(
            file, format=FORMAT, header=np.frombuffer(header.encode(), np.uint8), **arrays
        )


def _check_code(header: Mapping[str, Any], model_class: type, code: Mapping[str, Any]) -> None:
    if header["model_class"] != model_class.__name__:
        raise LexiconError(
            f"This checkpoint is of a {header['model_class']}: load it with that class."
        )
    if needless := code.keys() - header["code"].keys():
        raise LexiconError(
            f"The checkpoint needs no `{min(needless)}`: load it without, and then `fork` it."
        )
    for name, described in header["code"].items():
        if name not in code or _split_off_code({name: code[name]})[1].get(name) != described:
            raise LexiconError(
                f"A checkpoint holds no code: give load() its `{name}`, {described}, as the Python "
                "object."
            )


def _require_same_sources(header: Mapping[str, Any], present: Mapping[str, str]) -> None:
    for name, saved in header["sources"].items():
        if present[name] != saved:
            raise LexiconError(
                f"The code of this {name} is not what the checkpoint was saved with: give that, "
                "or load with code_has_changed=True to go on under the new one."
            )


def _build(
    model_class: Any, header: dict[str, Any], arrays: dict[str, Any], code: Mapping[str, Any]
) -> Any:
    arguments, graph = header["arguments"] | dict(code), header["graph"]
    if header["graph_was_given"]:
        arguments["graph"] = header["first_graph"] or graph
    n_agents = len(arrays["born"] if graph is None else graph)
    seed, step = arguments.pop("rng"), arguments.pop("episodes_per_step")
    recording = {n: arguments.pop(n) for n in ("measures", "model_reporters", "agent_reporters")}
    recording["measures"] = listed(recording["measures"])
    agent_class = arguments.pop("agent_class", LexiconAgent)
    named = {
        n: v
        for n, v in arguments.items()
        if n in header["chosen"] or not is_default(v, DEFAULTS[n])
    }
    plan = resolve(Settings.of(named), lenient=True)
    network = Network(n_agents, graph, weighted=arguments["weighted"])
    if header["nodes"]:
        network = OpenCompleteNetwork(header["nodes"])
    saved = Saved(network, int(checked(arrays, "episodes", (), NEVER)), arrays | header["values"])
    model = model_class.__new__(model_class)
    vars(model).update(header["model_attributes"])  # `create_agent` may read them
    model._set_up(Simulation(plan, seed, saved), step, agent_class, recording, arrays["agent_ids"])
    if not all(map(is_ours, (model_class, agent_class))):
        # Making the agents may have set their counts, groups or commitment as at the start.
        measures, model.simulation = model.simulation.measures, Simulation(plan, seed, saved)
        model.simulation.measures = measures
    model.next_agent_id = header["next_agent_id"]
    model.set_clock(header["steps"])
    model.running = header["allowed_to_run"]
    model.random.setstate(header["random"])
    model.rng.bit_generator.state = header["rng"]
    model.datacollector.model_vars.update(header["model_vars"])
    for name in header["model_vars"]:
        model.datacollector.add_column(name)  # such as a mean that a fork has given up
    model._recent.note(model.datacollector, *header["tally_at_last_record"])
    model.datacollector.earlier_agent_vars = header["agent_vars"]
    model.datacollector.agent_moments = header["agent_moments"]
    for agent, attributes in zip(model.population, header["agent_attributes"], strict=True):
        vars(agent).update(attributes)
    model._register_overrides()
    return model


def load(model_class: type, path: Path, code: Mapping[str, Any], code_has_changed: bool) -> Any:
    try:
        header, arrays = read_checkpoint(path)
        _check_code(header, model_class, code)
        if not code_has_changed:
            _require_same_sources(header, _sources(model_class, code))
        if header["game_version"] > GAME_VERSION:
            raise LexiconError(f"{path} is from a later version of the game: upgrade lexicon_abm.")
        model = _build(model_class, header, arrays, code)
        mark_outdated_records(model, header["game_version"], path)
        return model
    except (LexiconError, FileNotFoundError, PermissionError, MemoryError, Warning):
        raise
    except Exception as error:  # a damaged archive can raise nearly anything
        raise LexiconError(f"{path} is damaged, or is not a checkpoint ({error}).") from error
