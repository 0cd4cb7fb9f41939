"""Timing, the C baseline, and the table that the benchmarks print."""

import json
import subprocess
import sys
import time


def seconds(work):
    started = time.perf_counter()
    work()
    return time.perf_counter() - started


def run_baseline(program, rule, agents, objects, words, resolution, samples, seed=1, cap=1e9):
    """Run a program that takes RULE P N H C M SAMPLES SEED CAP and prints a JSON object."""
    arguments = (program, rule, agents, objects, words, 2, resolution, samples, seed, cap)
    return json.loads(subprocess.check_output([str(argument) for argument in arguments]))


def command(*arguments, **options):
    """Run lexicon-abm in a process of its own, and return what it printed."""
    line = [sys.executable, "-m", "lexicon_abm", *map(str, arguments)]
    return subprocess.run(line, check=True, capture_output=True, text=True, **options).stdout


def python(code, *arguments):
    """Run code in a process of its own, and return what it printed."""
    line = [sys.executable, "-c", code, *map(str, arguments)]
    return subprocess.run(line, check=True, capture_output=True, text=True).stdout


def report(what, measured, target="", met=True):
    print(f"{what:<46} {measured:<44} {target:<10} {'' if met else 'MISSED'}".rstrip(), flush=True)
