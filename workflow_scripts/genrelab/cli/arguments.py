"""Arguments and help of each subcommand. Imports only the standard library, so --help is fast."""

import argparse
from contextlib import suppress
from importlib.metadata import version
from pathlib import Path

DEFAULT_METHOD = "fitted"
_METHODS = (DEFAULT_METHOD, "deep", "dbn", "vamp-nnls", "chordino")
_MIN_WINDOW_SECONDS = 1

_EPILOG = """\
examples:
  genrelab train ~/music                    Train and evaluate a model on your genres.
  genrelab classify --model results/music/model new.mp3
  genrelab chords song.flac -o chords
  genrelab find "ii7 V7 ... I" ~/music
  genrelab run --cores 8                    Run the demo on generated music (a few minutes).
  genrelab run --cores 8 paper              Download the data and reproduce Anglade et al. 2010
                                            and Lampropoulos et al. 2005.
  genrelab run --cores 8 collection --config collection=~/music
                                            Evaluate both papers' systems on your music.

Directories are searched recursively. If a file cannot be processed, the error is printed to
standard error, the remaining files are processed, and the exit status is 1. Put -- before a file
name that starts with a dash."""


def build_parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="genrelab",
        description="Reproduce experiments in music genre classification, or train a genre "
        "classifier on your own music.",
        epilog=_EPILOG,
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    parser.add_argument("--version", action="version", version=f"genrelab {version('genrelab')}")
    subparsers = parser.add_subparsers(dest="command", metavar="COMMAND")
    for name, summary, add_arguments in (
        ("train", "Train a genre classifier on your music and evaluate it.", _add_train_arguments),
        (
            "classify",
            "Predict genres with your model or a pretrained one.",
            _add_classify_arguments,
        ),
        ("chords", "Estimate the chords, key and beats of recordings.", _add_chords_arguments),
        ("find", "Search charts and recordings for a chord progression.", _add_find_arguments),
        ("features", "Extract audio features from recordings.", _add_features_arguments),
        ("separate", "Separate recordings into sources.", _add_separate_arguments),
    ):
        subparser = subparsers.add_parser(name, help=summary)
        add_arguments(subparser)
        subparser.add_argument(
            "--cores", metavar="N", type=_parse_core_count, help="Use N CPU cores (default: all)."
        )
    _add_compare_arguments(
        subparsers.add_parser("compare", help="Check whether two runs made the same predictions.")
    )
    subparsers.add_parser("run", help="Run the workflow, passing all arguments to Snakemake.")
    return parser


def _add_train_arguments(parser: argparse.ArgumentParser) -> None:
    parser.description = (
        "Train a genre classifier and cross-validate it. Writes DIR/model, DIR/report.html and "
        "the scores. Run the command again to update them after the music changes."
    )
    parser.add_argument(
        "music",
        metavar="MUSIC",
        type=Path,
        help="A tagged library, a directory with one subdirectory per genre, or a spreadsheet "
        "(CSV, TSV or .xlsx) of paths and genres.",
    )
    _add_output_arguments(
        parser, "DIR", "Write to this directory (default: results/NAME, named after MUSIC)."
    )
    systems = parser.add_mutually_exclusive_group()
    systems.add_argument(
        "--system",
        metavar="NAME",
        nargs="+",
        action="extend",
        default=[],
        help="Store the first of these systems, and compare it with the rest (default: combined).",
    )
    systems.add_argument(
        "--pretrained",
        action="store_true",
        help="Short for --system combined+pretrained combined. Requires the `pretrained` extra.",
    )
    parser.add_argument(
        "--test",
        metavar="OTHER_MUSIC",
        type=Path,
        help="Also evaluate on this collection, in the genres that it shares with MUSIC.",
    )
    parser.add_argument(
        "--config", metavar="KEY=VALUE", nargs="+", default=[], help="Override workflow settings."
    )
    parser.add_argument(
        "--configfile", metavar="FILE", type=Path, help="Read workflow settings from a YAML file."
    )


def _add_classify_arguments(parser: argparse.ArgumentParser) -> None:
    parser.description = (
        "Predict the genre of each recording. Prints CSV with the columns `file`, `genre`, one "
        "probability per genre, and `note`, which gives the reason if the model abstains."
    )
    _add_files_argument(parser)
    parser.add_argument(
        "--model",
        type=Path,
        required=True,
        help="Use this model: a directory such as results/music/model, or `discogs`, which needs "
        "no training and is not for commercial use.",
    )
    parser.add_argument(
        "--window",
        metavar="SECONDS",
        type=_parse_window_seconds,
        help="Classify consecutive windows of this length, such as 30, and add the columns "
        "`start` and `end`.",
    )
    parser.add_argument(
        "--explain",
        action="store_true",
        help="Add the evidence by feature group, the key, the matching harmony rules, the "
        "runner-up genre and the nearest training tracks.",
    )
    parser.add_argument(
        "--configfile",
        metavar="FILE",
        type=Path,
        help="Read the definitions of the model's custom extensions from this config file.",
    )


def _add_chords_arguments(parser: argparse.ArgumentParser) -> None:
    parser.description = (
        "Estimate the chords, key and beats of each recording. Writes NAME.lab (Harte chord "
        "labels), NAME.beats.txt (labels for Audacity and Sonic Visualiser) and NAME.json (key, "
        "tempo, beats, downbeats and Roman numerals)."
    )
    _add_files_argument(parser)
    _add_output_arguments(parser, "DIR", "Write to this directory.", required=True)
    _add_method_argument(parser)
    parser.add_argument("--jams", action="store_true", help="Also write NAME.jams.")


def _add_find_arguments(parser: argparse.ArgumentParser) -> None:
    parser.description = "Search for a chord progression. Prints CSV with one row per match."
    parser.add_argument(
        "pattern", metavar="PATTERN", help='Roman numerals, with ... for a gap: "ii7 V7 ... I".'
    )
    _add_files_argument(parser, "Chord charts, audio or MIDI files, or directories of them.")
    parser.add_argument(
        "--any-key",
        action="store_true",
        help="Match the pattern in all 12 transpositions, not only in each track's key.",
    )
    parser.add_argument(
        "--degrees",
        choices=("chromatic", "diatonic"),
        default="chromatic",
        help="Set the scale-degree notation. In A minor, a C major chord is bIII (chromatic, the "
        "default) or III (diatonic).",
    )
    _add_method_argument(parser)


def _add_features_arguments(parser: argparse.ArgumentParser) -> None:
    parser.description = (
        "Extract audio features. Writes CSV with one row per recording: `file`, then one column "
        "per feature."
    )
    _add_files_argument(parser)
    _add_output_arguments(parser, "OUT.csv", "Write to this CSV file.", required=True)
    parser.add_argument(
        "--set",
        metavar="NAME",
        default="descriptors",
        help="Extract this feature set: descriptors (the 206 features of Anglade et al., the "
        "default), marsyas (the 30 of Lampropoulos et al.), profile, or any other built-in set.",
    )


def _add_separate_arguments(parser: argparse.ArgumentParser) -> None:
    parser.description = (
        "Separate each recording by convolutive sparse coding. Writes NAME.source1.wav, "
        "NAME.source2.wav and so on, in order of increasing spectral centroid."
    )
    _add_files_argument(parser)
    _add_output_arguments(parser, "DIR", "Write to this directory.", required=True)
    parser.add_argument(
        "--sources",
        metavar="N",
        type=int,
        choices=range(2, 9),
        default=3,
        help="Estimate N sources, from 2 to 8 (default: 3).",
    )
    parser.add_argument(
        "--resynthesis",
        choices=["masks", "magnitudes"],
        default="masks",
        help="Resynthesise with ratio masks, so that the sources sum to the mixture (the default), "
        "or from the modelled magnitudes as in the paper, which discards the residual.",
    )


def _add_compare_arguments(parser: argparse.ArgumentParser) -> None:
    parser.description = (
        "Compare two result directories, and list the scores, verdicts, settings and provenance "
        "entries that differ. The exit status is 0 if their predictions are identical, else 1."
    )
    parser.add_argument("first", metavar="A", type=Path, help="Results, such as results/demo.")
    parser.add_argument(
        "second",
        metavar="B",
        type=Path,
        help="Other results. results/reference/STUDY names the reference results that come with "
        "genrelab, in any working directory.",
    )


def _add_files_argument(
    parser: argparse.ArgumentParser, help_text: str = "Audio or MIDI files, or directories of them."
) -> None:
    parser.add_argument("files", metavar="PATH", type=Path, nargs="+", help=help_text)


def _add_output_arguments(
    parser: argparse.ArgumentParser, metavar: str, help_text: str, *, required: bool = False
) -> None:
    parser.add_argument(
        "-o", "--output", metavar=metavar, type=Path, required=required, help=help_text
    )
    parser.add_argument(
        "--force",
        action="store_true",
        help="Overwrite files even if genrelab did not write them or they have been edited.",
    )


def _add_method_argument(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--method",
        choices=_METHODS,
        default=DEFAULT_METHOD,
        help="Set the chord recognition method (default: fitted). dbn is the paper's dynamic "
        "Bayesian network. deep requires the `pretrained` extra; vamp-nnls and chordino require "
        "Vamp plugins.",
    )


def _parse_core_count(text: str) -> int | None:
    """Return the number of cores, or None for `all`."""
    if text == "all":
        return None
    if not text.isdecimal() or int(text) == 0:
        raise argparse.ArgumentTypeError(f"must be a positive integer or 'all', got {text!r}")
    return int(text)


def _parse_window_seconds(text: str) -> float:
    with suppress(ValueError):
        if float(text) >= _MIN_WINDOW_SECONDS:
            return float(text)
    raise argparse.ArgumentTypeError(
        f"must be a duration of at least {_MIN_WINDOW_SECONDS} second, got {text!r}"
    )
