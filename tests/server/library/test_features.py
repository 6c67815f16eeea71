import io
from unittest.mock import Mock

import numpy as np
import pandas as pd
import pytest

from earmark.server.library.features import import_features
from earmark.server.store import features
from earmark.server.store.database import StoreUnavailable
from support.studied import rows
from support.tables import everything, workbook, written

pytestmark = pytest.mark.usefixtures("three_clips")

IDS, MATRIX = ["007", "8"], [[1234.5, -0.25], [2.0, 0.125]]
PLAIN = "clip_id,a,b\n007,1234.5,-0.25\n8,2,1.25e-1\n"


@pytest.fixture(autouse=True, params=[0, 1 << 20], ids=["large", "small"])
def _size(request, monkeypatch):
    """A large text is first tried another way, which must make no difference."""
    monkeypatch.setattr("earmark.server.library.features.LARGE_BYTES", request.param)


def npz(**arrays):
    file = io.BytesIO()
    np.savez(file, **arrays)
    return file.getvalue()


def stored(campaign):
    with campaign.db.read() as connection:
        ids, matrix = features.load(connection, features.IMPORTED)
    return dict(zip(ids.tolist(), matrix.tolist(), strict=True))


FORMS = {
    "plain": PLAIN,
    "untidy": 'Title\n\na, b, clip_id\n1234.5, -0.25, "007"\n2, .125, 8\n',
    "decimal commas": "clip_id;a;b\n007;1234,5;\u22120,25\n8;2;0,125\n",
    "quoted commas": 'clip_id,a,b\n007,"1234,5","-0,25"\n8,2,"0,125"\n',
    "described": "filename,a,b,label\none.mp3,1234.5,-0.25,blues\nx/two.mp3,2,0.125,jazz\n",
    "workbook": workbook([["clip_id", "a", "b"], ["007", *MATRIX[0]], [8, *MATRIX[1]]]),
    "parquet": pd.DataFrame(MATRIX, pd.Index(IDS, name="clip_id"), ["a", "b"]).assign(artist="Air").to_parquet(),
    "parquet lists": pd.DataFrame({"clip_id": [7, 8], "embedding": MATRIX}, index=[5, 3]).to_parquet(),
    "npz": npz(clip_id=IDS, features=MATRIX),
    "npz of bytes": npz(ids=np.array(IDS, "S"), x=np.array(MATRIX, "f4")),
}


@pytest.mark.parametrize("form", FORMS)
def test_each_form_gives_the_same_vectors(campaign, tmp_path, form):
    import_features(campaign, written(tmp_path, FORMS[form]))
    assert stored(campaign) == {1: MATRIX[0], 2: MATRIX[1]}


def test_a_later_table_adds_and_corrects_by_column_name(any_campaign, tmp_path):
    import_features(any_campaign, written(tmp_path, PLAIN))
    later = written(tmp_path, "clip_id,b,a\n8,1,2\nc,3,4\nnew,5,6\n")
    assert import_features(any_campaign, later, unknown="add")["added"] == 3
    assert stored(any_campaign) == {1: MATRIX[0], 2: [2, 1], 3: [4, 3], 4: [6, 5]}
    before = everything(any_campaign)
    assert import_features(any_campaign, later)["present"] == 3
    assert everything(any_campaign) == before


def test_other_columns_need_replace(campaign, tmp_path, refused):
    import_features(campaign, written(tmp_path, PLAIN))
    assert "add --replace" in refused(import_features, "clip_id,z\nc,1\n")
    assert "names no clip" in refused(import_features, "clip_id,z\nq,1\n", replace=True, unknown="skip")
    import_features(campaign, written(tmp_path, "clip_id,z\nc,1\n"), replace=True)
    assert stored(campaign) == {3: [1]}


def test_the_old_vectors_stay_until_all_their_replacements_are_stored(any_campaign, tmp_path, monkeypatch):
    def save_once(*arguments, save=features.save):
        monkeypatch.setattr(features, "save", Mock(side_effect=StoreUnavailable("The disk is full.")))
        save(*arguments)

    import_features(any_campaign, written(tmp_path, PLAIN))
    monkeypatch.setattr("earmark.server.store.pacing.ROWS_AT_REST", 1)
    monkeypatch.setattr(features, "save", save_once)
    with pytest.raises(StoreUnavailable):
        import_features(any_campaign, written(tmp_path, "clip_id,z\nc,1\n8,2\n"), replace=True)
    monkeypatch.undo()
    assert stored(any_campaign) == {1: MATRIX[0], 2: MATRIX[1]}
    with any_campaign.db.read() as connection:
        assert (features.counts(connection), features.imported_names(connection)) == ({"imported": 2}, ["a", "b"])
    import_features(any_campaign, written(tmp_path, "clip_id,y\n8,3\n"), replace=True)
    assert stored(any_campaign) == {2: [3]}
    assert len(rows(any_campaign, "features")) == 1


BAD = {
    "row 3: 'n/a' under 'b' is not a number": "clip_id,a,b\nc,1,2\n8,1,n/a\n",
    "row 2: '' under 'b' is not a number": "clip_id,a,b\nc,1\n",
    "row 2: the number under 'a' is missing, NaN or too large": "clip_id,a\nc,nan\n",
    "row 2: the number under 'b' is missing, NaN or too large": "clip_id,a,b\nc,1,1e60\n",
    "row 2: the comma in '1,234' may separate thousands": 'clip_id,a\nc,"1,234"\n8,999\n',
    "row 3: the comma in '1,5' may separate thousands": "clip_id;a\nc;1.234\n8;1,5\n",
    "row 4: no clip is called 'y'": "clip_id,a\nc,1\n\ny,2\n",
    "row 5: no clip is called 'y'": "Title\n\nclip_id,a\nc,1\ny,2\n",
    "row 3: 'c' has other numbers in row 2": "clip_id,a\nc,1\nc,2\n",
    "row 2: no clip is called 'z'": npz(clip_id=["c", "z"], x=[1, 2]),
    "'x' does not hold numbers for each of the 2 clips": npz(clip_id=IDS, x=[1, 2, 3]),
    "has no list 'clip_id'": npz(x=[1]),
    "Save the ids as text": npz(clip_id=np.array(IDS, object), x=MATRIX),
    "row 2: the list 'e' has another length": pd.DataFrame({"clip_id": IDS, "e": [[1], [1, 2]]}).to_parquet(),
}


@pytest.mark.parametrize("message", BAD)
def test_a_bad_row_is_named_and_nothing_changes(refused, message):
    assert message in refused(import_features, BAD[message])
