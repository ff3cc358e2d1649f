"""Number formats and standard notes shared by the tables, the figures and the HTML page."""

from collections.abc import Sequence

NOT_RUN = "not run"
GENERATED = "Our results here describe generated music, not real recordings."
OPTIMISTIC = "† Optimistic: the test tracks took part in feature selection, as in the paper."
NOTATION = (
    "A rule is a pattern of chords, in Roman numerals that count from the key of the track: in C "
    "major, I is C, ii7 is Dm7, V7 is G7 and bVII is B flat. Capitals are major chords and small "
    "letters minor; o is diminished and + augmented. Dots stand for any number of chords, so "
    "“... ii7 V7 ... I V ...” is Dm7 then G7 and, somewhere later, C then G."
)


def format_quantity(number: int, noun: str) -> str:
    suffix = "" if number == 1 else "s"
    return f"{number:,} {noun}{suffix}"


def format_list(items: Sequence[str], max_count: int | None = None) -> str:
    """Join `items` as "a, b and c"; those beyond `max_count` are only counted."""
    items = list(items)
    if max_count and len(items) > max_count + 1:
        items[max_count:] = [f"{len(items) - max_count} others"]
    if len(items) <= 1:
        return "".join(items)
    if len(items) > 2 and any(", " in item and "(" not in item for item in items):
        return "; ".join(items[:-1]) + f"; and {items[-1]}"
    # Without a serial comma, an item that contains "and" would merge with its neighbour.
    conjunction = ", and " if any(" and " in item for item in items) else " and "
    return ", ".join(items[:-1]) + conjunction + items[-1]


def format_percent(fraction: float) -> str:
    return f"{100 * fraction:.1f}"


def format_published_percent(fraction: float) -> str:
    """Format a fraction as a percentage, omitting the second decimal if it is zero."""
    return f"{100 * fraction:.2f}".removesuffix("0")


def format_points(difference: float) -> str:
    """Format a signed difference in percentage points, with two decimals below 0.1 points."""
    if abs(difference) < 1e-12:
        return "0.0"
    decimals = 2 if abs(difference) < 0.001 else 1
    return f"{100 * difference:+.{decimals}f}".replace("-", "−")


def format_p_value(p_value: float) -> str:
    return "<0.001" if p_value < 0.001 else f"{p_value:.3f}"


def format_p_relation(p_value: float) -> str:
    return "p < 0.001" if p_value < 0.001 else f"p = {p_value:.3f}"


def format_count(number: float) -> str:
    return f"{number:.0f}"


def format_seconds(seconds: float) -> str:
    return f"{seconds:.3g}" if seconds < 100 else f"{seconds:.0f}"
