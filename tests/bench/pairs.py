"""Compares two measurements in alternating pairs."""
import statistics


def spread(values):
    return f"{statistics.median(values):.3g} ({min(values):.3g} to {max(values):.3g})"


def compare(title, ours, theirs, pairs, unit="s"):
    results = [(ours(), theirs()) if turn % 2 else (theirs(), ours())[::-1] for turn in range(pairs)]
    print(f"{title}: {spread([mine for mine, _ in results])} against {spread([its for _, its in results])} {unit};"
          f" ratio {spread([mine / its for mine, its in results])}", flush=True)
