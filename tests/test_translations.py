import string

import pytest
from babel.messages.extract import extract_from_dir
from babel.messages.pofile import read_po
from catalogue import ROOT, portuguese

from reta.messages import RetaError, current_language, language, listing, number

KINDS = [("**.py", "python"), ("app/templates/**.html", "jinja2.ext:babel_extract")]


@pytest.fixture(scope="module")
def spoken():
    """Each message in the source, as (context, English text), with the file that has it."""
    return {
        (context, message if isinstance(message, str) else message[0]): file
        for file, _line, message, _comments, context in extract_from_dir(
            ROOT / "src" / "reta", KINDS
        )
    }


def forms(text):
    return [text] if isinstance(text, str) else list(text)


def translated():
    return {(m.context, forms(m.id)[0]): m for m in portuguese() if m.id}


def placeholders(text):
    return {field for _, field, _, _ in string.Formatter().parse(text) if field}


def test_every_message_is_translated(spoken):
    done = {key for key, message in translated().items() if all(forms(message.string))}
    assert [f"{file}: {key[1]}" for key, file in spoken.items() if key not in done] == []


def test_no_translation_is_left_over(spoken):
    with (ROOT / "translations" / "pt_BR" / "click.po").open("rb") as file:
        of_click = {forms(message.id)[0] for message in read_po(file)}
    assert {key[1] for key in translated() if key not in spoken} <= of_click


def test_translations_keep_their_placeholders():
    for message in translated().values():
        for english, other in zip(forms(message.id), forms(message.string), strict=True):
            assert placeholders(english) == placeholders(other), english


def test_zero_takes_the_plural_in_portuguese():
    assert portuguese().plural_expr == "(n != 1)"


def test_language_comes_from_the_call_then_the_variable_then_the_locale(monkeypatch):
    monkeypatch.delenv("RETA_LANG")
    monkeypatch.setenv("LC_ALL", "pt_BR.UTF-8")
    assert current_language() == "pt"
    monkeypatch.setenv("RETA_LANG", "en")
    assert current_language() == "en"
    with language("pt-BR"):
        assert (number(7.5612, 3), listing("abc")) == ("7,56", "a, b e c")
    with pytest.raises(RetaError, match="klingon"), language("klingon"):
        pass
