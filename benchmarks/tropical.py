"""The tropical dimension of every binary RBM up to the first that fills the simplex."""

from common import report, seconds

from algkron import rbm, tropical_dimension, verify


def main() -> None:
    for n in range(1, 11):
        times = {}
        for m in range(2**n // (n + 1) + 2):
            results = []
            times[m] = seconds(
                lambda n=n, m=m, r=results: r.append(tropical_dimension(rbm(n, m))), 1
            )
            assert verify(results[0].certificate).lower == results[0].expected
        hardest = max(times, key=times.__getitem__)
        report(f"n = {n}: all {len(times)} proved; the slowest is m = {hardest}", times[hardest])


if __name__ == "__main__":
    main()
