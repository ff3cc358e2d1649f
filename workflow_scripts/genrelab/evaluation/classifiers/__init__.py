"""The classifiers that a system's `classifier` key can name, one public module each.

A module whose factory has a `settings` field also defines the config section `classifiers.<name>`.
"""

from typing import Any, Self

from genrelab.components.base import Component, Config, create_built_in_component
from genrelab.components.settings import Settings


class ClassifierFactory(Component):
    """Creates a scikit-learn estimator for a feature table. The estimator scales its inputs."""

    package = "evaluation.classifiers"
    section = "classifiers"

    @classmethod
    def from_config(cls, config: Config, **overrides: Any) -> Self:
        """Read only this classifier's subsection of `classifiers`, so that others rerun nothing."""
        module_name = cls.__module__.rpartition(".")[2]
        if settings := getattr(config.classifiers, module_name, None):
            overrides = {"settings": settings} | overrides
        return super().from_config(config, **overrides)

    def make(self, seed: int) -> Any:
        """Create an unfitted estimator.

        Parameters
        ----------
        seed : int
            Seed for all randomness in training.

        Returns
        -------
        estimator
            A scikit-learn classifier of arrays of shape (n_samples, n_features).
        """
        raise NotImplementedError

    def is_slow_to_fit(self) -> bool:
        """Return whether a fit takes much longer than that of the SVM."""
        return False


def make_classifier(name: str, settings: Settings | None = None, *, seed: int = 0) -> Any:
    """Create a built-in classifier by name.

    Parameters
    ----------
    name : str
        A module of this package, such as "svm", "mlp" or "nn".
    settings : ClassifierSettings, optional
        The `classifiers` section of the config. By default, the papers' settings.
    seed : int
        Seed for all randomness in training.

    Returns
    -------
    estimator
        An unfitted scikit-learn classifier of arrays of shape (n_samples, n_features). It scales
        its inputs.
    """
    factory = create_built_in_component(ClassifierFactory.package, name, classifiers=settings)
    return factory.make(seed)
