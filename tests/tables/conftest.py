import pytest

from casuist.i18n import Label
from casuist.vocabulary.attributes import Attribute, ChildTable, Decision, Kind, Value, Vocabulary


def index_by_name(*terms):
    return {term.name: term for term in terms}


@pytest.fixture(scope="session")
def vocabulary():
    origins = (
        Value(name="natural", label=Label("natural", "天然"), aliases=("10",)),
        Value(name="planted", label=Label("planted", "植苗"), aliases=("021",)),
        Value(name="none"),
    )
    harms = tuple(Value(name=name) for name in ("fire", "wind", "root rot"))
    share = {"kind": Kind.NUMBER, "minimum": 0, "maximum": 1}
    depth = Attribute(name="depth", kind=Kind.NUMBER, unit="cm", minimum=0)
    return Vocabulary(
        attributes=index_by_name(
            Attribute(name="area", label=Label(zh="面积"), kind=Kind.NUMBER, unit="ha"),
            Attribute(name="closure", label=Label("canopy closure", "郁闭度"), **share),
            Attribute(
                name="origin", label=Label(zh="林分起源类别"), kind=Kind.CATEGORY, values=origins
            ),
            Attribute(name="soil", kind=Kind.CATEGORY, values=(Value(name="loam"),), open=True),
            Attribute(name="surveyed", kind=Kind.DATE),
            Attribute(name="aspect", kind=Kind.ANGLE),
            Attribute(name="fenced", kind=Kind.YES_NO),
            Attribute(name="harm", kind=Kind.SET, values=harms),
            Attribute(name="remark", kind=Kind.TEXT),
        ),
        decisions=index_by_name(
            Decision(outcome=Attribute(name="action", kind=Kind.CATEGORY, open=True))
        ),
        tables=index_by_name(
            ChildTable(name="pits", label=Label(zh="样点"), attributes=index_by_name(depth))
        ),
    )


@pytest.fixture
def save_file(tmp_path):
    def save(content, name="table.csv", encoding="utf-8"):
        path = tmp_path / name
        path.write_bytes(content if isinstance(content, bytes) else content.encode(encoding))
        return path

    return save


@pytest.fixture
def save_workbook(tmp_path):
    """Saves sheets of rows with openpyxl, which shares no code with the reader."""
    import openpyxl

    def save(edit_sheet=None, **sheets):
        book = openpyxl.Workbook()
        book.remove(book.active)
        for name, rows in sheets.items():
            sheet = book.create_sheet(name)
            for row in rows:
                sheet.append(row)
        if edit_sheet:
            edit_sheet(book.worksheets[0])
        book.save(tmp_path / "book.xlsx")
        return tmp_path / "book.xlsx"

    return save
