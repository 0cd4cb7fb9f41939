"""What a child has learned from speech seeds a population, which sheds its synonyms."""

from lexicon_abm import LexiconModel
from lexicon_abm.learning import corpus_from_lists, parse_learner
from lexicon_abm.plots import panels, plot_verbalization

heard = {
    "Look, a dog! A doggy.": "DOG",
    "Here is the cat. Kitty!": "CAT",
    "A bunny, look, a rabbit.": "RABBIT",
    "Here is a bird. Birdie!": "BIRD",
    "Is the dog here?": "DOG CAT",
    "Look, the kitty.": "CAT BIRD",
    "Is a cat here? Look!": "CAT RABBIT",
    "The bunny is here.": "RABBIT DOG",
    "Look, the bird.": "BIRD RABBIT",
}
corpus = corpus_from_lists(heard.keys(), heard.values())
lexicon = parse_learner("g2").learn(corpus).verbalization(synonyms=2)

model = LexiconModel(
    lexicons=lexicon, n_agents=50, topology="small-world", rule="supervised", resolution=20, rng=1
)
model.run_model()

figure, (learned, spoken) = panels(1, 2)
plot_verbalization(lexicon, ax=learned).set_title("What the child learned")
plot_verbalization(model.labelled(model.population[0].verbalization), ax=spoken)
spoken.set_title(f"An agent after {model.episodes:,} episodes")
figure.savefig("learned_lexicon.png", dpi=150)
