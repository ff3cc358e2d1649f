"""The methods section that users can copy into a publication, as text, LaTeX and BibTeX."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass

from genrelab.components.names import CHORD_EXTRACTOR
from genrelab.reporting import descriptions, exclusions
from genrelab.reporting.bibliography import Citation, cite_downloads, cite_reference, cite_software
from genrelab.reporting.datasets import ReportedDataset
from genrelab.reporting.formatting import format_list, format_quantity
from genrelab.reporting.published import Publication
from genrelab.reporting.results import ResultsIndex
from genrelab.reporting.tabular.latex import escape_latex

Sentence = tuple[str | Citation, ...]
"""Fragments of text and citations, which are joined with spaces."""

_MAX_DESCRIBED_SYSTEMS = 4
"""Above this number, the built-in systems are summarised instead of described one by one."""
_LATEX_TEMPLATE = """%% The citation keys are defined in references.bib.
\\begingroup\\emergencystretch=3em
%s
\\par\\endgroup
"""


@dataclass(frozen=True)
class Methods:
    """Paragraphs on the data, the systems and the evaluation."""

    paragraphs: Sequence[Sequence[Sentence]]

    def _render(self, escape: Callable[[str], str], cite: Callable[[Citation], str]) -> str:
        def render_sentence(sentence: Sentence) -> str:
            text = ""
            for fragment in sentence:
                rendered = escape(fragment) if isinstance(fragment, str) else cite(fragment)
                text += rendered if not rendered or rendered[0] in ".,~" else f" {rendered}"
            return text.strip()

        return "\n\n".join(
            " ".join(filter(None, map(render_sentence, paragraph))) for paragraph in self.paragraphs
        )

    def to_text(self) -> str:
        return self._render(str, lambda citation: citation.text and f"({citation.text})")

    def to_latex(self) -> str:
        def cite(citation: Citation) -> str:
            if citation.keys:
                return f"~\\cite{{{','.join(citation.keys)}}}"
            return escape_latex(f"({citation.text})")

        return _LATEX_TEMPLATE % self._render(escape_latex, cite)

    def to_bibtex(self) -> str:
        """Return exactly the entries that the paragraphs cite."""
        entries = (
            entry
            for paragraph in self.paragraphs
            for sentence in paragraph
            for fragment in sentence
            if isinstance(fragment, Citation)
            for entry in fragment.entries
        )
        return "\n\n".join(dict.fromkeys(entries)) + "\n"


def build_methods(results: ResultsIndex, papers: Sequence[Publication]) -> Methods:
    datasets = [dataset for dataset in results.datasets if dataset.was_run]
    data_sentences = [
        sentence for dataset in datasets for sentence in _describe_data(results, dataset)
    ]
    return Methods(
        [
            [*data_sentences, *((caveat,) for caveat in results.list_caveats([]))],
            list(_describe_systems(results, papers)),
            list(_describe_evaluation(results)),
        ]
    )


def _join_citations(citations: Sequence[tuple[str, Citation]]) -> Iterator[str | Citation]:
    for index, (title, citation) in enumerate(citations):
        if index:
            yield "and" if index == len(citations) - 1 else ","
        yield from (title, citation)


def _describe_data(results: ResultsIndex, dataset: ReportedDataset) -> Iterator[Sentence]:
    metadata = results.study["datasets"][dataset.name]
    size = descriptions.format_dataset_size(dataset)
    artists = f", by {format_quantity(metadata['artists'], 'known artist')}" * bool(
        metadata["artists"]
    )
    yield (f"The data set “{dataset.title}” contains {size}{artists}.",)
    if citations := cite_downloads(metadata["sources"]):
        yield ("It is drawn from", *_join_citations(citations), ".")
    if codec := metadata.get("lossy_codec"):
        yield (f"The audio is a lossy copy ({codec}).",)
    if metadata["without_artist"] and dataset.median_seconds:
        yield (f"The artist of {format_quantity(metadata['without_artist'], 'track')} is unknown.",)
    excluded_genres = metadata["excluded_genres"]
    yield (
        exclusions.describe_excluded_genres(dataset.title, len(dataset.genres), excluded_genres),
    )
    yield (
        exclusions.describe_excluded_files(
            metadata["excluded_files"], metadata["excluded_duplicates"], excluded_genres
        ),
    )
    if metadata["duplicates"]:
        yield (f"It retains {format_quantity(metadata['duplicates'], 'duplicate')}.",)


def _describe_systems(results: ResultsIndex, papers: Sequence[Publication]) -> Iterator[Sentence]:
    metadata = results.study["systems"]
    systems = [name for name in metadata if not metadata[name]["control"]] or list(metadata)
    if papers:
        citations = [
            Citation(paper.citation, (paper.bibtex.strip(),) if paper.bibtex else ())
            for paper in papers
        ]
        yield ("The study includes reproductions of published systems", _merge(citations), ".")
    described = systems
    if len(systems) > _MAX_DESCRIBED_SYSTEMS:
        described = [name for name in systems if metadata[name]["own"] or metadata[name]["stored"]]
        yield from _summarise_systems(results, systems)
    for name in described:
        yield (descriptions.describe_method(results, name),)
    transcription = results.study_results.provenance["settings"].get("transcription")
    has_recordings = any(dataset.median_seconds for dataset in results.scored_datasets)
    if transcription and any(
        CHORD_EXTRACTOR in system["features"]
        and (has_recordings or system["training_source"] == "synthesised")
        for system in metadata.values()
    ):
        method = transcription["method"]
        yield (f"Chords are transcribed from audio automatically, with the method “{method}”.",)
    if controls := [name for name in metadata if name not in systems]:
        yield (
            f"The controls are {format_list(controls)}."
            if controls[1:]
            else f"The control is {controls[0]}.",
        )
    downloads = (download for system in metadata.values() for download in system["sources"])
    if networks := cite_downloads(downloads):
        lower_case = [(title.replace("The ", "the ", 1), citation) for title, citation in networks]
        yield ("Feature extraction uses", *_join_citations(lower_case), ".")


def _merge(citations: Sequence[Citation]) -> Citation:
    entries = tuple(entry for citation in citations for entry in citation.entries)
    return Citation("; ".join(citation.text for citation in citations), entries)


def _summarise_systems(results: ResultsIndex, systems: Sequence[str]) -> Iterator[Sentence]:
    def format_distinct(phrases: Iterable[str]) -> str:
        return format_list(list(dict.fromkeys(filter(None, phrases))))

    features = format_distinct(
        descriptions.describe_feature_set(results, name)
        for system in systems
        for name in results.study["systems"][system]["features"]
    )
    learners = format_distinct(descriptions.describe_learner(results, name) for name in systems)
    yield (f"In total, {len(systems)} systems were evaluated.",)
    if features:
        yield (f"Their features are drawn from {features}.",)
    if learners:
        yield (f"They classify with {learners}.",)


def _describe_evaluation(results: ResultsIndex) -> Iterator[Sentence]:
    titles_by_design: dict[str, dict[str, dict[str, None]]] = {}
    for dataset in results.scored_datasets:
        for dataset_name, system, protocol in results.scores:
            if dataset_name == dataset.name:
                design = descriptions.describe_design(results, dataset, system, protocol)
                titles = titles_by_design.setdefault(protocol, {}).setdefault(design, {})
                titles[f"“{dataset.title}”"] = None
    for protocol, designs in titles_by_design.items():
        has_several_datasets = len(results.scored_datasets) > 1
        phrases = [
            design + f" ({', '.join(titles)})" * has_several_datasets
            for design, titles in designs.items()
        ]
        title_counts = Counter(title for titles in designs.values() for title in titles)
        qualifier = ", depending on the system" * (max(title_counts.values()) > 1)
        phrase = format_list(phrases) + qualifier
        yield (f"The protocol “{protocol}” measures accuracy with {phrase}.",)
        description = descriptions.describe_protocol(results, protocol)
        yield (description.removeprefix(descriptions.ARTIST_FILTER_SENTENCE).strip(),)
    units = {
        "artist" if results.study["protocols"][name]["unit"] == "artist" else "track"
        for name in titles_by_design
    }
    unit = units.pop() if len(units) == 1 else "artist (or, without an artist filter, each track)"
    is_repeated = results.study_results.scores["seeds"] > 1
    seeds = " and cover the variation between random seeds" if is_repeated.any() else ""
    if is_repeated.any() and not is_repeated.all():
        seeds += " where an experiment has several repeats"
    yield (f"The 95% confidence intervals treat each {unit} as an independent unit{seeds}.",)
    if not results.comparisons.empty:
        yield from _describe_tests(results)
    provenance = results.study_results.provenance
    version = provenance["versions"]["genrelab"]
    yield (
        f"All experiments were run with genrelab {version}",
        cite_software(version),
        ", a Snakemake workflow",
        cite_reference("molder2021", "Mölder et al. 2021"),
        f", from the base seed {provenance['settings']['seed']}.",
    )


def _describe_tests(results: ResultsIndex) -> Iterator[Sentence]:
    yield (
        "Systems were compared on the same test tracks with a two-sided paired t-test over all "
        "repeats, and p-values were adjusted with Holm's method",
        cite_reference("holm1979", "Holm 1979"),
        ".",
    )
    tests = []
    if (results.comparisons["mcnemar_form"] == "exact").any():
        tests.append(("McNemar's exact test", cite_reference("mcnemar1947", "McNemar 1947")))
    if results.comparisons["t_test_p"].notna().any():
        citation = cite_reference("nadeau2003", "Nadeau and Bengio 2003")
        tests.append(("the corrected resampled t-test", citation))
    if tests:
        yield ("The comparisons were also checked with", *_join_citations(tests), ".")
