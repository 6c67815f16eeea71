import gzip
import io

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from earmark.server.errors import InputError
from earmark.server.library import limits
from earmark.server.library.table import Table, cleaned
from support.tables import workbook, written

ROWS = [["clip_id", "tag"], ["007", "café"], ["null", "nan"]]
PLAIN = "clip_id,tag\n007,café\nnull,nan\n"


def parquet(columns):
    file = io.BytesIO()
    pq.write_table(pa.table(columns), file)
    return file.getvalue()


FORMS = {
    "plain": PLAIN,
    "semicolons": PLAIN.replace(",", ";"),
    "tabs": PLAIN.replace(",", "\t"),
    "spaces": PLAIN.replace(",", " , "),
    "quoted": '"clip_id"\t"tag"\r\n"007"\t"café"\r\n"null"\t"nan"',
    "old mac": PLAIN.replace("\n", "\r"),
    "bom": PLAIN.encode("utf-8-sig"),
    "utf-16": PLAIN.replace(",", "\t").encode("utf-16"),
    "windows": PLAIN.encode("cp1252"),
    "gzip": gzip.compress(PLAIN.encode()),
    "header case": PLAIN.replace("clip_id,tag", "Clip ID,TAG"),
    "empty rows": PLAIN.replace("\n", "\n\n,\n"),
    "title": "Tags, by clip; spring\n\n" + PLAIN,
    "excel's hint": "sep=;\n" + PLAIN.replace(",", ";"),
    "trailing commas": PLAIN.replace("\n", ",,\n"),
    "joined files": PLAIN.replace("null", "clip_id,tag\nnull"),
    "fenced": f"```csv\n{PLAIN}```\n",
    "workbook": workbook([["Notes"]], [["My tags"], [], *ROWS]),
    "parquet": parquet({"clip_id": ["007", "null"], "tag": ["café", "nan"]}),
}


def read(path, encoding=None):
    table = Table(path, encoding)
    return [[cleaned(cells[table.clip]), cleaned(cells[table.require("tag")])] for _, cells in table.rows()]


@pytest.mark.parametrize("form", FORMS)
def test_a_table_reads_the_same_however_it_was_saved(tmp_path, form):
    assert read(written(tmp_path, FORMS[form])) == ROWS[1:]


def test_a_workbooks_whole_number_is_an_id_without_a_point(tmp_path):
    assert read(written(tmp_path, workbook([ROWS[0], [7, 80]]))) == [["7", "80"]]


def test_another_encoding_can_be_named_and_must_be_right(tmp_path):
    path = written(tmp_path, "clip_id,tag\n1,ロック\n".encode("shift_jis"))
    assert read(path, "shift_jis") == [["1", "ロック"]]
    with pytest.raises(InputError, match="is not in the encoding utf-8"):
        read(path, "utf-8")


BAD = {
    "no header": "",
    "row 1: no header with a column 'clip_id'": "007,rock\n",
    "a header but no rows": "clip_id,tag\n\n",
    "row 2: there is no column 'tag'": "Title\nclip_id,word\n1,a\n",
    "two columns are called 'tag'": "clip_id,tag,Tag\n1,a,b\n",
    "row 4: 3 cells under 2 headings": "clip_id,tag\n1,a\n\n2,a,b\n",
    "row 3: a quotation mark is not closed": 'clip_id,tag\n1,a\n2,"b\n3,c\n',
    "row 2: a zero byte": "clip_id,tag\n1,a\0\n",
    "Name its --encoding": "clip_id,tag\n1,ロック、\n".encode("shift_jis"),
    "gzip file is damaged": gzip.compress(PLAIN.encode())[:-9],
    "damaged or cut short": workbook(ROWS)[:-50],
    "Parquet file is damaged": FORMS["parquet"][:-20],
    "is not a workbook": b"\xd0\xcf\x11\xe0" + bytes(600),
    "tables on several sheets": workbook(ROWS, ROWS),
    "row 2: the line is longer than 1 MB": "clip_id,tag\n" + "," * (limits.LINE_BYTES + 1),
    "more than 20,000 columns": "clip_id" + ",a" * 20_000,
    "more than 10,000,000 rows": "clip_id,tag" + "\n" * 10_000_002,
    "more than 250,000,000 cells": "clip_id" + ",a" * 19_000 + "\n1" * 20_000,
}


@pytest.mark.parametrize("cause", BAD)
def test_a_bad_table_is_refused_with_its_name_and_the_cause(tmp_path, cause):
    with pytest.raises(InputError, match=rf"table\.csv.*{cause}"):
        read(written(tmp_path, BAD[cause]))


def test_a_table_full_of_faults_is_not_read_to_its_end(tmp_path):
    with pytest.raises(InputError, match="at least 990") as refusal:
        read(written(tmp_path, "clip_id,tag\n" + "1,a,b\n" * 5000))
    assert len(str(refusal.value).splitlines()) == 12
