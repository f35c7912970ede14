"""Prints the figures, with the last driver's over each other's."""

from statistics import geometric_mean

FIRST = "first run, s"
START_UP = "its start-up, not counted, s"
CPU = "its CPU time, with the start-up, s"
MEMORY = "its largest process, MB"
SECOND = "second run, s"
LONG = "long job, s"
FAILED = "failed"
LABEL_WIDTH, CELL_WIDTH = 36, 12

Results = dict[str, dict[str, dict[str, float]]]  # by row, by driver and by the labels above
Table = dict[str, dict[str, float | None]]  # by row and by driver; None where it failed


def table_of(results: Results, label: str) -> Table:
    """Without the rows that have only zeros there, or that did not measure it and did not fail."""
    return {
        name: {driver: figures.get(label) for driver, figures in row.items()}
        for name, row in results.items()
        if any(figures.get(label) or (label == FIRST and FAILED in figures) for figures in row.values())
    }


def ratio(one: float | None, other: float | None) -> float | None:
    return one / other if one and other else None


def print_row(label: str, cells: list[str]) -> None:
    print(f"{label:{LABEL_WIDTH}}" + "".join(f"{cell:>{CELL_WIDTH}}" for cell in cells))


def print_table(title: str, table: Table, has_ratios: bool = True) -> None:
    if not table:
        return
    *others, last = drivers = list(next(iter(table.values())))
    ratios: dict[str, list[float]] = {driver: [] for driver in others if has_ratios}
    print()
    print_row(title, drivers + [f"/{driver}" for driver in ratios])
    for name, row in table.items():
        cells = ["FAILED" if figure is None else f"{figure:.4g}" for figure in row.values()]
        for driver, column in ratios.items():
            quotient = ratio(row[last], row[driver])
            cells.append(f"{quotient:.2f}x" if quotient else "")
            column += [quotient] if quotient else []
        print_row(name, cells)
    if ratios and len(table) > 1:
        for label, summary in ("geometric mean, where both ran", geometric_mean), ("worst", max):
            cells = [f"{summary(column):.2f}x" if column else "" for column in ratios.values()]
            print_row(label, [""] * len(drivers) + cells)


def print_programs(results: Results) -> None:
    for label in FIRST, START_UP, CPU, SECOND, LONG:
        print_table(label, table_of(results, label), has_ratios=label != START_UP)


def print_scaling(results: Results) -> None:
    times = table_of(results, FIRST)
    growth: Table = {
        case: {driver: ratio(times[f"{case}-10x"][driver], figure) for driver, figure in row.items()}
        for name, row in times.items()
        if (case := name.removesuffix("-1x")) != name and f"{case}-10x" in times
    }
    print_table("source to first result, s", times)
    print_table("10x over 1x", growth, has_ratios=False)
    print_table(MEMORY, table_of(results, MEMORY), has_ratios=False)
