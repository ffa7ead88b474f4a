import re

from pages import ROOT


def test_the_architecture_page_has_the_layers_that_import_linter_holds():
    page = (ROOT / "docs/architecture.md").read_text(encoding="utf-8")
    table = page.partition("## Layers")[2].partition("\n## ")[0]
    shown = [re.findall(r"`(\w+)`", row) for row in re.findall(r"^\| (`.*?) \|", table, re.M)]
    contract = re.search(r"^layers = \[(.*?)\]", (ROOT / "pyproject.toml").read_text(), re.M | re.S)
    assert shown == [layer.split(" | ") for layer in re.findall(r'"(.*?)"', contract[1])]
