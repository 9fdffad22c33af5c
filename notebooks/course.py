"""The check that the exercises use."""


def check(answer: object, truth: object) -> None:
    """Say whether an answer is right, without giving the truth away."""
    if answer is None:
        print("Replace None with your answer, and run both cells again.")
    else:
        print("Right." if answer == truth else "Not yet.")
