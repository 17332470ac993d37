"""The reader's doubts as data."""

import pickle
import re

import pytest

import reta
from reta.messages import ReadError, language
from reta.reader.remarks import Remark, _sentences


@pytest.mark.parametrize(
    ("cells", "row"),
    [("1,5 falta 2 7", 1), ("1,5 2 -9999 7", 2), ("1.234 5 7.100 9", 0), ("1 None 2 7", None)],
)
def test_each_answer_settles_a_column(read, save, cells, row):
    content = "g\tx\n" + "".join(f"A\t{cell}\n" for cell in cells.split())
    (question,) = reta.describe(save(content)).questions
    assert (question.column, question.row, question.stops) == ("x", row, True)
    assert question.answers
    for _label, options in question.answers:
        assert read(content, **options).reading.problems == {}


def test_a_refusal_carries_its_question(read):
    content = "x;y\n1;2\n2;4\n3;6\n4;9\n10;21\n"
    with pytest.raises(ReadError) as refusal:
        read(content)
    question = pickle.loads(pickle.dumps(refusal.value)).question
    assert [read(content, **options).frame.height for _label, options in question.answers] == [4, 5]


@pytest.mark.parametrize("lang", ["en", "pt"])
def test_a_question_names_no_option(lang):
    with language(lang):
        for key, sentence in _sentences().items():
            facts = dict.fromkeys(re.findall(r"{(\w+)}", sentence), "?")
            text = Remark(key, facts).without_options()
            assert "=" not in text and (text or key in ("ends above", "starts below")), key


def test_no_answer_drops_the_rows_below_a_mistyped_line(read):
    with pytest.raises(ReadError, match="Line 3 ") as refusal:
        read("x,y\n1.5,2\n15.2,30,87\n3.5,6\n4.5,9\n")
    assert not refusal.value.question.answers
