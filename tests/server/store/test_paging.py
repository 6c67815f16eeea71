import pytest

from earmark.server.store import clip_records, paging
from support.stocked import stock


@pytest.mark.parametrize(
    ("asked", "expected"),
    [(1, (1, 100, True)), (2, (2, 200, True)), (4, (4, 230, False)), (10**30, (5, 230, False))],
)
def test_a_long_list_is_counted_only_some_way_past_the_page(any_campaign, monkeypatch, asked, expected):
    monkeypatch.setattr(paging, "COUNTED_ROWS", 100)
    with stock(any_campaign, 230).db.read() as connection:
        page = clip_records.page(connection, asked, "", "unlabelled")
    assert (page.number, page.total, page.more) == expected
    assert page.rows[0].name == f"c{page.first}"


@pytest.mark.parametrize(("search", "names"), [("TITLE 7", ["c7"]), ("C3", ["c3"]), ("%", []), ("c3 Title", [])])
def test_a_search_ignores_case_and_stays_within_one_field(any_campaign, search, names):
    with stock(any_campaign).db.read() as connection:
        assert [row.name for row in clip_records.page(connection, 1, search, "active").rows] == names
