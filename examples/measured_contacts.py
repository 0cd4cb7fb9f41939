"""Does the order of contacts matter? A made-up workshop, beside the same contacts shuffled.

For a real list, use `contacts=read_contacts("contacts.dat", columns="format=sociopatterns")`.
"""

import numpy as np

from lexicon_abm import run_samples
from lexicon_abm.plots import panels, plot_over_time

PEOPLE, AT_A_TABLE, SESSIONS, TALKS = 60, 5, 12, 1500

rng, contacts = np.random.default_rng(1), []
for _ in range(SESSIONS):
    tables = rng.permutation(PEOPLE).reshape(-1, AT_A_TABLE)
    for table in rng.choice(tables, TALKS):
        contacts.append((len(contacts), *rng.choice(table, 2, replace=False).tolist()))

figure, (ax,) = panels(1, 1)
for label, shuffled in (("table by table", False), ("times shuffled", True)):
    trajectories = run_samples(
        50,
        rule="naming-game",
        contacts=contacts,
        shuffle_contacts=shuffled,
        times=range(0, len(contacts) + 1, 150),
        seed=1,
    ).trajectories
    plot_over_time(trajectories, "agreement", label=label, log_time=False, ax=ax)
ax.set(xlabel="contacts", title=f"{PEOPLE} people who change tables every {TALKS:,} contacts")
figure.savefig("measured_contacts.png", dpi=150)
