"""WEKA's perceptron, as Anglade et al. 2010 use it."""

from typing import Any

from genrelab.evaluation.classifiers import ClassifierFactory
from genrelab.evaluation.classifiers._perceptron_settings import PerceptronSettings


class Mlp(ClassifierFactory):
    settings: PerceptronSettings = PerceptronSettings()

    def make(self, seed: int) -> Any:
        from genrelab.evaluation.classifiers._perceptron import OnlinePerceptron

        return OnlinePerceptron(**dict(self.settings), random_state=seed)

    def is_slow_to_fit(self) -> bool:
        # The default hidden layer grows with the number of features, so the cost is quadratic.
        return self.settings.hidden is None
