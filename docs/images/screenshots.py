"""Takes the screenshots beside this file, from sample data in the forest-tending domain.

python -m docs.images.screenshots
"""

import asyncio
import html
import re
import shutil
import tempfile
from contextlib import chdir
from pathlib import Path

import polars as pl
from rich.cells import cell_len
from textual.pilot import Pilot

import casuist
from casuist import frontend
from casuist_tui.app import CasuistApp
from casuist_tui.domain_handle import ConsultationViewModel
from casuist_tui.screens.batch import BatchPage
from casuist_tui.screens.result import ResultPage
from samples.forest_office import INVENTORY_FILE, write_office_files
from samples.forest_tending import generate_stands

HERE = Path(__file__).resolve().parent
CELL_WIDTH = 12.2
FONTS = '"DejaVu Sans Mono", Menlo, Consolas, monospace'
ENGLISH_HEADERS = {
    "Township": "township",
    "Compartment": "compartment",
    "Stand": "sub_compartment",
    "Net area": "area",
    "Land type": "land_class",
    "Age group": "age_group",
    "Crown closure": "canopy_closure",
    "Main species": "species",
    "Origin": "origin",
    "Site quality": "site",
    "Stems": "stems",
    "Average height": "height",
    "Average diameter": "diameter",
    "Target suppressed": "target_suppressed",
}
STAND = {
    "quarantine_pest": "no",
    "land_class": "tree forest",
    "species": "larch",
    "origin": "planted",
    "storeys": "one storey",
    "age_group": "middle-aged",
    "canopy_closure": 0.82,
    "cover_class": "sparse",
    "stems": 1650,
    "height": 13,
    "diameter": 14.2,
    "volume": 135,
    "site": "good",
    "forest_use": "general timber",
    "damaged_share": 0,
    "dying_share": 0,
    "largest_gap": 0,
    "rainfall": 800,
    "last_tended": 2015,
    "crop_trees_even": "yes",
    "precious_species": "no",
    "large_timber": "no",
    "few_target_trees": "no",
    "in_drought": "no",
    "branches_hinder": "no",
    "saplings_smothered": "no",
}


async def take_screenshot(keys: list[str]) -> str:
    application = CasuistApp(casuist.Workspace(Path()))
    async with application.run_test(size=(156, 38)) as pilot:
        handle = application.get_handle("forest-tending")
        await application.push_screen(
            ResultPage(ConsultationViewModel(handle, lambda d: d.consult(STAND)))
        )
        await press_keys(pilot, *keys)
        return application.export_screenshot(title="casuist consult forest-tending")


async def take_route_screenshots(table: Path, keys: list[str]) -> dict[str, str]:
    """Return the matching screen and the plan for `table`, in which areas are in mu."""
    application = CasuistApp(casuist.Workspace(Path()))
    async with application.run_test(size=(100, 28)) as pilot:
        handle = application.get_handle("forest-tending")
        settings = frontend.RunSettings(budgets={"area": "2000 mu"}, unit_costs={"*": "300元/亩"})
        settings.save(handle.domain)
        await press_keys(pilot, *keys)
        await application.push_screen(BatchPage(handle))
        await press_keys(pilot)
        await press_keys(pilot, *table.name, "enter")
        await press_keys(pilot, "down", "down", "down", "f4")
        await press_keys(pilot, *"mu", "enter")
        matching = application.export_screenshot(title="Casuist")
        for key in ("f3", "f9", "enter", "f9"):
            await press_keys(pilot, key)
        return {"matching": matching, "plan": application.export_screenshot(title="Casuist")}


async def press_keys(pilot: Pilot[None], *keys: str) -> None:
    """Press `keys`, and wait until the application has no pending job."""
    await pilot.press(*keys)
    await pilot.pause(0.5)
    while any(not worker.is_finished for worker in pilot.app.workers):
        await pilot.pause(0.5)
    await pilot.pause(0.5)


def make_self_contained(svg: str) -> str:
    """Remove Rich's web fonts, and correct its one-cell width for Chinese characters."""

    def fix_width(text: re.Match[str]) -> str:
        return f'textLength="{cell_len(html.unescape(text[2])) * CELL_WIDTH:g}"{text[1]}{text[2]}'

    svg = re.sub(r"@font-face \{.*?\}|<!--.*?-->", "", svg, flags=re.DOTALL)
    svg = re.sub(r'textLength="[\d.]+"([^>]*>)([^<]*)', fix_width, svg)
    return svg.replace("Fira Code, monospace", FONTS)


def main() -> None:
    with tempfile.TemporaryDirectory() as workspace, chdir(workspace):
        for part in ("knowledge", "rules", "cases"):
            shutil.copytree(HERE.parents[1] / part / "forest-tending", f"{part}/forest-tending")
        write_office_files(Path())
        stands = generate_stands(150, seed=7, on_site=True).with_columns(township=pl.lit("East"))
        stands = stands.with_columns(area=(pl.col("area") * 15).round().cast(pl.Int64))
        stands.select(**ENGLISH_HEADERS).write_csv("sample-stands.csv")
        for suffix, language, table, keys in (
            ("", "en", "sample-stands.csv", []),
            ("-zh", "zh", INVENTORY_FILE, ["ctrl+t"]),
        ):
            casuist.set_language(language)
            images = asyncio.run(take_route_screenshots(Path(table), keys))
            images["advice"] = asyncio.run(take_screenshot(keys))
            for name, svg in images.items():
                (HERE / f"{name}{suffix}.svg").write_text(make_self_contained(svg), "utf-8")


if __name__ == "__main__":
    main()
