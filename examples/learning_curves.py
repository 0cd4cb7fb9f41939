"""Children with different learners hear the same speech."""

from lexicon_abm.learning import WordLearningModel, generate_corpus
from lexicon_abm.plots import panels

corpus, gold = generate_corpus(1500, n_words=300, n_objects=20, seed=1)
learners = ["reference", "g2", "fazly", "pursuit", "cooc"]
model = WordLearningModel(corpus, gold, learners, situations_per_step=60, rng=1)
model.run_model()

figure, (matches, ranking) = panels(1, 2)
children = model.datacollector.get_agent_vars_dataframe()
for (name, child), marker in zip(children.groupby("name", sort=False), "osD^v", strict=True):
    for ax, score in ((matches, "matches"), (ranking, "f_all_words")):
        ax.plot(child["situations"], child[score], marker=marker, markersize=3, label=name)

matches.set(xlabel="utterances heard", ylabel=f"names matched, of {len(gold)}")
matches.set_title("Which object does a name stand for?")
matches.legend(frameon=False)
ranking.set(xlabel="utterances heard", ylabel="best F over all words")
ranking.set_title("Which words are names?")
figure.savefig("learning_curves.png", dpi=150)
