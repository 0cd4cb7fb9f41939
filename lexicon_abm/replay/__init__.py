"""Fitting rules to logs of people's games.

`logs` reads a log, `games` holds it, and `episode_arrays` turns it into arrays for compiled code.
There, each person is replaced by an agent who follows the rule. `likelihood` gives the probability
of each observed choice, and `simulated_play` lets the agents make choices of their own.
`rule_replay` runs these two for given values of a rule's options, and `rule_fits` fits the values.

A log's column `group` tells independent populations apart.
"""
