"""Lists the benchmarks: python -m benchmarks"""

import ast
from pathlib import Path

DIRECTORY = Path(__file__).parent

for path in sorted([*DIRECTORY.glob("[!_]*.py"), *DIRECTORY.glob("*/__main__.py")]):
    source = path.read_text("utf-8")
    if 'if __name__ == "__main__":' in source:
        name = path.relative_to(DIRECTORY).parts[0].removesuffix(".py")
        summary = (ast.get_docstring(ast.parse(source)) or "").split("\n")[0]
        print(f"python -m benchmarks.{name:<14}{summary.split(': python -m')[0].rstrip('.')}")
