"""The same game as one would write it with Mesa and NumPy alone. Only a yardstick."""

import mesa
import numpy as np


class PlainAgent(mesa.Agent):
    def __init__(self, model, n_objects, n_words, resolution):
        super().__init__(model)
        self.counts = self.rng.multinomial(resolution, [1 / n_words] * n_words, size=n_objects)

    def best(self, values):
        return self.random.choice(np.flatnonzero(values == values.max()))

    def live_word(self, obj):
        return self.random.choice(np.flatnonzero(self.counts[obj]))

    def move(self, obj, source, target):
        row = self.counts[obj]
        if row[source] and row[target]:
            row[source] -= 1
            row[target] += 1

    def talk_to(self, hearer):
        context = self.random.sample(range(len(self.counts)), 2)
        topic = context[0]
        word = self.best(self.counts[topic])
        if not self.model.supervised:
            for obj in context:
                hearer.move(obj, hearer.live_word(obj), word)
            return
        guess = context[hearer.best(hearer.counts[context, word])]
        if guess == topic:
            self.move(topic, self.live_word(topic), word)
            hearer.move(topic, hearer.live_word(topic), word)
        else:
            self.move(topic, word, self.live_word(topic))
            hearer.move(guess, word, hearer.live_word(guess))


class PlainModel(mesa.Model):
    def __init__(self, rule, n_objects, n_words, resolution, rng):
        super().__init__(rng=rng)
        self.supervised = rule == "supervised"
        self.pair = [PlainAgent(self, n_objects, n_words, resolution) for _ in range(2)]

    def step(self):
        self.pair[0].talk_to(self.pair[1])
        self.pair.reverse()
