"""The options that a question offers, as a user would paste them."""

import ast
import re


def answers(message):
    found = re.findall(r"\b(count|layout|omit|levels|drop_missing|missing)=(.+?) \(--", message)
    return [{name: ast.literal_eval(value)} for name, value in found]
