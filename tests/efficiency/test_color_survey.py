"""The survey's scores, against those of an independent program."""

import numpy as np
import pytest

from lexicon_abm import load_color_survey, plots

pytestmark = [pytest.mark.slow, pytest.mark.xdist_group("colors")]


@pytest.fixture(scope="module")
def survey(real_data):
    return load_color_survey()


@pytest.mark.full
def test_the_languages_scores(survey):
    plane, namings = survey.plane, {n: one.to_numpy() for n, one in survey.languages.items()}

    def scores(number):
        others = (one for other, one in namings.items() if other != number)
        nearest = min(plane.distance(namings[number], one) for one in others)
        return [*plane.score(survey.languages[number]), nearest]

    table = {number: scores(number) for number in namings}
    assert (len(table), survey.names[110]) == (102, "Zapotec")
    assert table[1] == pytest.approx([1.5161, 1.3356, 0.155, 0.0711], abs=1e-3)
    assert table[110] == pytest.approx([2.3023, 2.1253, 0.121, 0.0615], abs=1e-3)
    assert np.mean([*table.values()], 0) == pytest.approx([1.945, 1.717, 0.186, 0.074], abs=1e-3)
    assert np.std([*table.values()], 0)[2:] == pytest.approx([0.075, 0.053], abs=1e-3)


def test_the_nearest_language_is_that_of_the_least_distance(survey):
    assert survey.nearest(survey.languages[7]) == (7, pytest.approx(0, abs=1e-12))
    by_lightness = np.eye(3)[np.digitize(survey.positions["L"], [35, 70])]
    for naming in (by_lightness, np.random.default_rng(1).dirichlet([0.1] * 5, 330)):
        distances = {n: survey.plane.distance(naming, one) for n, one in survey.languages.items()}
        number = min(distances, key=distances.get)
        assert survey.nearest(naming) == (number, pytest.approx(distances[number]))


def test_the_kept_copy_of_the_answers_gives_the_same(survey):
    again = load_color_survey()
    assert all(one.equals(again.languages[number]) for number, one in survey.languages.items())


def test_the_chart_has_white_at_the_top_of_the_greys(survey):
    image = plots.plot_naming(np.eye(330), survey).images[0].get_array()
    assert image[..., 3].sum() == 330
    assert image[0, 0, :3].min() > 0.9 > 0.2 > image[9, 0, :3].max()
