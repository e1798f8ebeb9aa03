"""Times how long Python takes to record one operation, which is all that it waits for."""

import timeit

import wgtensor as xp

CALLS = 20_000
STATEMENTS = [
    "a + b",
    "a * 2.0",
    "xp.exp(a)",
    "xp.where(c, a, b)",
    "xp.sum(a, axis=0)",
    "a @ b",
    "a[1:, ::2]",
]


def main() -> None:
    a, b = xp.ones((2, 32, 32))
    c = a > b
    xp.eval(a, b, c)
    names = {"xp": xp, "a": a, "b": b, "c": c}
    for statement in STATEMENTS:
        seconds = min(timeit.repeat(statement, globals=names, number=CALLS, repeat=7))
        print(f"{statement:20} {seconds / CALLS * 1e6:5.2f} µs")


if __name__ == "__main__":
    main()
