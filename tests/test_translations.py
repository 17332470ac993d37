import re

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
    """A dict in an example, as in {"g": "sum"}, is none."""
    return set(re.findall(r"\{(\w+)(?:[!:][^{}\s]*)?\}", text))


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


def test_a_message_has_one_translation():
    seen = {}
    for path in (ROOT / "translations" / "pt_BR").glob("*.po"):
        with path.open("rb") as file:
            for m in filter(lambda m: m.id, read_po(file)):
                assert seen.setdefault((m.context, m.id), m.string) == m.string, (path.name, m.id)


@pytest.mark.parametrize(
    ("term", "rivals"),
    [
        ("variável explicativa", r"preditor\w*|variáve\w+ independentes?"),
        ("predição", r"previs(ão|ões)|prevê|prever"),
        ("pressuposto", r"suposiç\w+|premissas?"),
        ("desvio-padrão residual", r"erro-padrão (residual|dos resíduos)|desvio padrão"),
        ("erro-padrão", r"erros? padrão"),
        ("valor-p", r"p-valor\w*|valor p"),
        ("valor atípico", r"outliers?|discrepantes?"),
        ("valor ausente", r"faltantes?"),
        ("intervalo de confiança de 95%", r"intervalos? de %? de confiança"),
        ("GL", r"(?-i:gl)"),
    ],
)
def test_each_thing_has_one_name_in_portuguese(term, rivals):
    texts = (text for message in translated().values() for text in forms(message.string))
    found = [t for t in texts if re.search(rf"\b({rivals})\b", re.sub(r"\{.*?\}", "", t), re.I)]
    assert found == [], f"Write {term}."


def test_a_row_of_data_is_an_observation(spoken):
    """A `linha` is a line of a file, a sheet, a matrix or a printed table."""
    of_data = ("design/", "formula/", "inference/", "plots/", "prose/check/", "solve/")
    assert [
        text
        for key, message in translated().items()
        if spoken.get(key, "").startswith(of_data)
        for text in forms(message.string)
        if re.search(r"\blinhas?\b", text, re.I)
    ] == []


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
