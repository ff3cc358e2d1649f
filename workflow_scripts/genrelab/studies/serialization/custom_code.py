"""The custom code that a model needs. The model stores its digest; the caller locates it."""

import warnings
from collections.abc import Mapping
from typing import Any, NamedTuple

from genrelab.components.extensions import Extension, ExtensionSettings
from genrelab.components.hashing import compute_portable_digest, hash_content, hash_values
from genrelab.errors import GenrelabError
from genrelab.extractors.custom.validation import check_signature, validate_and_hash_extension
from genrelab.studies.serialization.legacy_digest import compute_legacy_digests, is_verifiable

_SECTION_LABELS = {
    "features": "feature set",
    "classifiers": "classifier",
    "systems": "kind of system",
}
_CODE_TYPES = ("entry", "function", "separator", "estimator")
_PREFIX = "v3:"
"""Marks a portable digest. A format-2 digest has none, even in a model that was saved again."""


class CustomCode(NamedTuple):
    """The config sections that refer to custom code."""

    extensions: ExtensionSettings
    systems: Mapping[str, Mapping[str, Any]]

    def compute_digest(self, section: str, name: str) -> str | None:
        """Return the digest to store, or None if the config does not define `name`."""
        extension = self._get_extension(section, name)
        return _compute_digest(extension) if extension else None

    def find_reference(self, class_name: str) -> str | None:
        """Return the first `entry` of a system that refers to `class_name`, if any."""
        entries = (str(system.get("entry")) for system in self.systems.values() if system)
        return next((entry for entry in entries if entry.endswith(f":{class_name}")), None)

    def require(self, section: str, name: str, digest: str | None) -> None:
        """Raise unless the config defines `name` with the stored `digest`; None means built-in."""
        if digest is None:
            return
        if (extension := self._get_extension(section, name)) is None:
            raise GenrelabError(
                f"The model uses your own {_SECTION_LABELS[section]} {name}: pass the config that "
                "defines it, as `genrelab classify --configfile` or "
                "`Model.load(location, extensions, systems)`."
            )
        if digest == _compute_digest(extension):
            return
        if not digest.startswith(_PREFIX) and extension.extension_type in _CODE_TYPES:
            if digest in _compute_format_2_digests(section, extension):
                return
            if not is_verifiable(extension.target):
                warnings.warn(
                    f"The {_SECTION_LABELS[section]} {name}: either the package of "
                    f"{extension.target} or its parameters changed since training, and model "
                    "format 2 does not record which. The model is valid if only the package was "
                    "upgraded.",
                    stacklevel=2,
                )
                return
        raise GenrelabError(
            f"The {_SECTION_LABELS[section]} {name} has changed since the model was trained."
        )

    def _get_extension(self, section: str, name: str) -> Extension | None:
        if section == "systems":
            return Extension(entry=entry) if (entry := self.find_reference(name)) else None
        extension: Extension | None = getattr(self.extensions, section).get(name)
        return extension


def _compute_digest(extension: Extension) -> str:
    """Hash what the user controls: code, `needs`, `parameters` and `scaling`."""
    if extension.extension_type not in _CODE_TYPES:
        return validate_and_hash_extension(extension)
    check_signature(extension)
    code, files = compute_portable_digest(extension.target), map(hash_content, extension.needs)
    settings = sorted(extension.parameters.items()), getattr(extension, "scaling", None)
    return _PREFIX + hash_values([code, *files, *settings])


def _compute_format_2_digests(section: str, extension: Extension) -> set[str]:
    code_digests = compute_legacy_digests(extension.target)
    if section == "systems":
        return code_digests
    files = [*map(hash_content, extension.needs)]
    return {hash_values([code, *files, extension.parameters]) for code in code_digests}
