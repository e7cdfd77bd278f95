"""Prints whether each query in the JSON list argv[1] exists: a qualified name, optionally followed by a parameter."""

import inspect
import json
import pkgutil
import sys
import warnings


def check_query(query):
    name, _, parameter = query.partition(" ")
    is_builtin = "." not in name and name != "math"
    try:
        target = pkgutil.resolve_name(f"builtins.{name}" if is_builtin else name)
    except (ImportError, AttributeError):
        return False
    return not parameter or parameter in inspect.signature(target).parameters


warnings.simplefilter("ignore")
print(json.dumps([check_query(query) for query in json.loads(sys.argv[1])]))
