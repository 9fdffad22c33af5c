"""A sweep of many mid-sized cases, on one single-threaded worker and on two."""

from common import report, seconds

from algkron import sweep


def main() -> None:
    ranges = {"n": range(14, 26), "m": range(15, 37)}
    sweep("rbm(n, 2)", {"n": [3]}, workers=1)  # Starts what both runs share.
    one, two = (seconds(lambda k=k: sweep("rbm(n, m)", ranges, workers=k), 1) for k in (1, 2))
    report("264 RBMs on one worker", one)
    report("264 RBMs on two workers", two, f"{one / two:.2f} times faster")


if __name__ == "__main__":
    main()
