"""Writes scikit-learn's copy of the UCI handwritten digits as two .npy files.

The data is "Optical Recognition of Handwritten Digits" by E. Alpaydin and C. Kaynak.
"""

import argparse
from pathlib import Path

import numpy as np
from sklearn.datasets import load_digits


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("samples", type=Path)
    parser.add_argument("labels", type=Path)
    arguments = parser.parse_args()
    digits = load_digits()
    np.save(arguments.samples, digits.images)
    np.save(arguments.labels, digits.target)


if __name__ == "__main__":
    main()
