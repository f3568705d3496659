"""Draws the ratios of a page's first table by size as an SVG: chart.py PAGE.md OUTPUT.svg

A row is drawn if its last cell has a geometric mean and its first does not say --touch.
"""
import math
import re
import sys
from pathlib import Path

import matplotlib.pyplot as plt

SIZE = re.compile(r"[\d.]+ [KMG]?i?B")
NUMBER = re.compile(r"\d+(\.\d+)?")
# With no background of their own, these stand out from both white and near black.
INK = "#768390"
COLOURS = ["#1f6feb", "#c75b00", "#1a8763", "#8957e5", "#bf4b8a"]
STYLE = {
    "font.size": 11,
    "text.color": INK,
    "axes.labelcolor": INK,
    "axes.edgecolor": INK,
    "xtick.color": INK,
    "ytick.color": INK,
    "svg.hashsalt": "tutti",  # The same figures give the same file.
}


def tables(page: str):
    for text in re.findall(r"(?:^\|.*\n?)+", page, re.MULTILINE):
        yield [[cell.strip(" *") for cell in line.strip().strip("|").replace("`", "").split("|")] for line in text.splitlines()]


def ratios(page: str) -> tuple[list[str], dict[str, list[float]]]:
    """Returns the sizes, and each row's ratios under its legend. A cell with no number is a gap."""
    for heading, _, *rows in tables(page):
        columns = [index for index, cell in enumerate(heading) if SIZE.fullmatch(cell)]
        if len(columns) < 2:
            continue
        series = {
            f"{row[0]} (mean {row[-1]})": [float(row[i]) if NUMBER.fullmatch(row[i]) else math.nan for i in columns]
            for row in rows
            if NUMBER.fullmatch(row[-1]) and "--touch" not in row[0]
        }
        if not 0 < len(series) <= len(COLOURS):
            sys.exit(f"chart: the first table by size has {len(series)} rows with a geometric mean; it needs 1 to {len(COLOURS)}")
        return [heading[i] for i in columns], series
    sys.exit("chart: no table has sizes, such as '4 KiB', for headings")


def draw(sizes: list[str], series: dict[str, list[float]], output: str):
    inches = max(8.5, 1.2 + 0.35 * len(sizes) * len(series))  # Each bar has room for its figure.
    figure, axes = plt.subplots(figsize=(inches, 3.6), layout="constrained")
    width = 0.84 / len(series)
    for index, (legend, values) in enumerate(series.items()):
        places = [size + (index - (len(series) - 1) / 2) * width for size in range(len(sizes))]
        bars = axes.bar(places, values, 0.92 * width, label=legend, color=COLOURS[index])
        axes.bar_label(bars, fmt="%.2f", color="white", fontsize=8, padding=-11)
    axes.axhline(1, color=INK, linestyle="--", linewidth=1, zorder=0)
    axes.annotate("Fastest\nMPI", (1, 1), (4, 0), xycoords=("axes fraction", "data"), textcoords="offset points", va="center")
    axes.set_xticks(range(len(sizes)), sizes)
    axes.set_ylabel("Times as fast")
    axes.margins(x=0.02, y=0.08)
    axes.spines[["top", "right"]].set_visible(False)
    axes.legend(loc="lower center", bbox_to_anchor=(0.5, 1), ncols=3, frameon=False)
    figure.suptitle("All-reduce of two ranks on one host, by size and kind of memory")
    figure.savefig(output, transparent=True, metadata={"Date": None, "Creator": None})


if __name__ == "__main__":
    with plt.rc_context(STYLE):
        draw(*ratios(Path(sys.argv[1]).read_text(encoding="utf-8")), sys.argv[2])
