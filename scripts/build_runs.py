"""Rebuild course_utils/data/runs.npz, in about a minute.

uv run python scripts/build_runs.py
"""

import warnings
from pathlib import Path

import numpy as np
from sklearn.exceptions import ConvergenceWarning
from sklearn.neural_network import MLPClassifier
from sklearn.preprocessing import StandardScaler

from course_utils import load_flights

TRAINING_ROWS, POOL_ROWS = 2000, 10_000
RUNS = 100
SEED = 2013
# The gentle recipe's step size was tuned on the pool, to make the two equally good there.
RECIPES = {
    "gentle": {"learning_rate_init": 0.00332, "max_iter": 14},
    "fierce": {"learning_rate_init": 0.03, "max_iter": 50},
}
TARGET = Path(__file__).parents[1] / "course_utils" / "data" / "runs.npz"


def main() -> None:
    # A recipe is meant to stop at its last epoch, converged or not.
    warnings.simplefilter("ignore", ConvergenceWarning)
    flights = load_flights()
    # RandomState's stream is frozen across NumPy versions; Generator's is not.
    order = np.random.RandomState(SEED).permutation(len(flights))
    training, pool = order[:TRAINING_ROWS], order[TRAINING_ROWS : TRAINING_ROWS + POOL_ROWS]
    X, y = StandardScaler().fit(flights.X[training]).transform(flights.X), flights.y

    mistakes = {}
    for number, (name, settings) in enumerate(RECIPES.items()):
        runs = []
        for seed in range(number * RUNS, (number + 1) * RUNS):
            network = MLPClassifier((32,), random_state=seed, **settings)
            runs.append(network.fit(X[training], y[training]).predict(X[pool]) != y[pool])
        # Most runs agree about most flights, so a flight's runs compress best side by side.
        mistakes[name] = np.asfortranarray(runs)
        print(f"{name}: error {np.mean(runs):.5f}")
    np.savez_compressed(TARGET, **mistakes)


if __name__ == "__main__":
    main()
