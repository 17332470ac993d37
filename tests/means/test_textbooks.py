"""The textbook trials kept beside the project, with the answers of emmeans and ExpDes.pt."""

import json

import pytest

import reta


@pytest.mark.parametrize("place", range(6))
def test_the_shared_answers(shared, place):
    folder = shared / "experiments"
    r = json.loads((folder / "answers.json").read_text("utf-8"))["means"][place]
    model = reta.lm(r["formula"], folder / r["file"])
    found = model.means(r["of"], by=r["by"])
    assert found[r["of"]].to_list() == r["level"]
    for ours, name in [(found["mean"], "mean"), (found["se"], "se")]:
        assert ours.to_list() == pytest.approx(r[name], rel=1e-10)
    for name in ("se", "df"):
        assert found.pairs[name].to_list() == pytest.approx(r[f"pair_{name}"], rel=1e-10)
    assert found.pairs["p"].to_list() == pytest.approx(r["tukey_p"], abs=1e-6)
    if "cv" in r:
        assert model.cv == pytest.approx(r["cv"])
    if "scott_knott_from_highest" in r:
        groups = model.means(r["of"], test="scott-knott").table.sort("mean", descending=True)
        assert groups["letters"].to_list() == r["scott_knott_from_highest"]


def test_pimentels_potatoes(shared):
    model = reta.lm("producao ~ bloco + variedade", shared / "experiments/PimentelEg5.2.txt")
    found = model.means("variedade")
    letters = found.table.sort("mean", descending=True)["letters"]
    assert " ".join(letters) == "a a ab ab ab bc c c"
    assert "difference: 6.93. CV = 14.83%." in " ".join(str(found).split())
