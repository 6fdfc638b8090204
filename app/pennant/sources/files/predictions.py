"""Reads predictions of single games, in the layout that `pennant backtest --games-csv` writes."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator
from contextlib import suppress
from pathlib import Path

from pennant.errors import BadInputError
from pennant.evaluation.predictions import GamePrediction, ModelPredictions
from pennant.league.rules import RulesProvider
from pennant.sources.errors import add_error_context
from pennant.sources.tabular.dates import DateParser
from pennant.sources.tabular.rows import read_table
from pennant.text import format_year_ranges, join_with_and, quote_untrusted, replace_unprintable

_REQUIRED_COLUMNS = ("date", "home", "away", "home_win")
_OPTIONAL_COLUMNS = ("model", "home_won")
_RESULTS_BY_TEXT = {"": None} | dict.fromkeys(("1", "1.0", "true"), True)
_RESULTS_BY_TEXT |= dict.fromkeys(("0", "0.0", "false"), False)


def read_predictions(
    paths: Iterable[Path], years: Collection[int], rules_provider: RulesProvider
) -> list[ModelPredictions]:
    """Return each model's predictions in each of `paths`, for the seasons `years`.

    A row without a `model` belongs to a model that is named after its file.

    Raises:
        BadInputError: A file is invalid, or has no row in `years`.
    """
    predictions = []
    for path in paths:
        rows_by_model = defaultdict(list)
        with add_error_context(str(path)):
            for model, row in _iter_rows(path, years, rules_provider):
                rows_by_model[replace_unprintable(model or path.stem)].append(row)
            if not rows_by_model:
                raise BadInputError(f"it has no prediction for {format_year_ranges(years)}")
        predictions += [
            ModelPredictions(model, path.name, rows) for model, rows in rows_by_model.items()
        ]
    return predictions


def _iter_rows(
    path: Path, years: Collection[int], rules_provider: RulesProvider
) -> Iterator[tuple[str, GamePrediction]]:
    """Yield `(model, prediction)` for each row of `path` whose date is in `years`."""
    table = read_table(path)
    header = [cell.strip().lower() for cell in table[0].cells] if table else []
    if missing_columns := [f"`{name}`" for name in _REQUIRED_COLUMNS if name not in header]:
        raise BadInputError(
            f"its header lacks {join_with_and(missing_columns)}; expected the columns "
            f"{', '.join(_REQUIRED_COLUMNS)}, and optionally {join_with_and(_OPTIONAL_COLUMNS)}"
        )
    if len(set(filter(None, header))) < len([*filter(None, header)]):
        raise BadInputError("its header names a column twice")
    for line_number, cells in table[1:]:
        if len(cells) != len(header):
            raise BadInputError(
                f"line {line_number}: it has {len(cells)} fields; the header has {len(header)}"
            )
    date_parser = DateParser((row.cells[header.index("date")] for row in table[1:]), max(years))
    for line_number, cells in table[1:]:
        fields = dict(zip(header, map(str.strip, cells), strict=True))
        with add_error_context(f"line {line_number}"):
            if (date := date_parser.parse_date(fields["date"])).year not in years:
                continue
            rules = rules_provider(date.year)
            prediction = GamePrediction(
                line_number,
                date,
                home=rules.get_team(fields["home"]).code,
                away=rules.get_team(fields["away"]).code,
                home_win=_parse_probability(fields["home_win"]),
                home_won=_parse_result(fields.get("home_won", "")),
            )
        yield fields.get("model", ""), prediction


def _parse_probability(text: str) -> float:
    with suppress(ValueError):
        if 0 <= (probability := float(text)) <= 1:
            return probability
    raise BadInputError(f"`home_win` is {quote_untrusted(text)}, not a probability from 0 to 1")


def _parse_result(text: str) -> bool | None:
    if text.lower() not in _RESULTS_BY_TEXT:
        raise BadInputError(f"`home_won` is {quote_untrusted(text)}, not 1, 0 or empty")
    return _RESULTS_BY_TEXT[text.lower()]
