import contextlib

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import reta
from reta.data.collation import collation_key
from reta.data.columns import Batch
from reta.formula.evaluate import evaluate
from reta.formula.parser import parse_expression
from reta.formula.terms import formula_of

NAMES = ("y", "a", "b", "c", "Preço médio", "x.1", "l", "L")
DATA = {name: [(i * i * (k + 2)) % 11 + 1 for i in range(9)] for k, name in enumerate(NAMES)}

leaves = st.sampled_from(["a", "b", "`Preço médio`", "x.1", "2", "0.5", "1e-07", '"t\\"x"', "TRUE"])
signs = st.sampled_from(["+", "-", "*", "/", "^", "<", "==", "&", "|", "%in%", "%%"])
expressions = st.recursive(
    leaves,
    lambda inner: st.one_of(
        st.builds("({}{}{})".format, inner, signs, inner),
        st.builds("{} + {} * {}".format, inner, inner, inner),
        st.builds("-{}".format, inner),
        st.builds("log({}, base={})".format, inner, inner),
    ),
    max_leaves=8,
)


@given(expressions)
def test_an_expression_prints_as_text_that_reads_back_the_same(text):
    tree = parse_expression(text)
    assert parse_expression(str(tree)) == tree


pieces = [*"ab yc~+-*:/^().,01`'\"=!$", "I(", "log(", "factor(", "poly(", "%in%", "cut(", "c("]


@settings(max_examples=400)
@given(st.one_of(st.lists(st.sampled_from(pieces), max_size=9).map("".join), expressions))
@pytest.mark.filterwarnings("ignore::reta.RetaWarning")
def test_any_text_gives_a_model_or_a_reta_error(text):
    for formula in (f"y ~ {text}", f"y ~ I({text})"):
        with contextlib.suppress(reta.RetaError):
            assert reta.lm(formula, DATA).nobs <= 9


@pytest.mark.parametrize(
    ("text", "value"),
    [("-2^2", -4), ("2^3^2", 512), ("2^-1", 0.5), ("7 - 2 - 1", 4), ("-7 %% 3", 2), ("8/2/2", 2)],
)
def test_arithmetic_has_the_precedence_of_r(text, value):
    assert evaluate(parse_expression(text), Batch(0, 0, {}), {}) == value


@pytest.mark.parametrize(
    ("right", "labels"),
    [
        ("a*b*c", "a b c a:b a:c b:c a:b:c"),
        ("b:a + a + b", "a b b:a"),
        ("a/b/c", "a a:b a:b:c"),
        ("(a + b + c)^2 - a:c", "a b c a:b b:c"),
    ],
)
def test_terms_come_in_the_order_of_r(right, labels):
    assert formula_of(f"y ~ {right}", NAMES).labels == tuple(labels.split())


def test_names_match_exactly_first_and_then_loosely():
    assert formula_of("Y ~ `preco MEDIO ` + l + L", NAMES).text == "y ~ `Preço médio` + l + L"
    with pytest.raises(reta.DataError, match="could be any of the columns Área and area"):
        formula_of("y ~ AREA", ("y", "Área", "area"))


def test_text_sorts_as_in_a_brazilian_locale():
    ordered = ["_x", "10", "9", "a", "A", "Água", "bauru", "Curitiba", "São José", "Sapé", "Zona"]
    assert sorted(set(ordered), key=collation_key) == ordered


def test_two_coefficients_never_share_a_name():
    data = {"y": [1, 4, 2, 8, 5], "q": list("aabba"), "qb": [1, 2, 4, 3, 9]}
    assert list(reta.lm("y ~ q + qb", data).coef) == ["(Intercept)", "qb", "qb.1"]
