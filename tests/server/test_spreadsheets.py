import pytest
from hypothesis import given, strategies

from earmark.server.spreadsheets import guarded, unguarded


@pytest.mark.parametrize("text", ["=1+1", "+a", "-a", "@a", "\t=1"])
def test_a_formula_becomes_text(text):
    assert guarded(text) == "'" + text


@pytest.mark.parametrize("text", ["rock", "-1.5", "'70s", ""])
def test_other_text_is_left_alone(text):
    assert guarded(text) == text


@given(strategies.text("'=+-@\t1.a"))
def test_guarding_can_be_undone(text):
    assert unguarded(guarded(text)) == text
