"""Write docs/commands.md from the commands' own help.

python -m benchmarks.reference
"""

from pathlib import Path

from testbed.generated_docs import commands_page

if __name__ == "__main__":
    page = Path(__file__).parents[1] / "docs/commands.md"
    page.write_text(commands_page(), "utf-8")
