"""The drawn points, smooths and labels against those that answers.R recorded from R."""

import json
from pathlib import Path

import numpy as np
import polars as pl
import pytest
from numpy.testing import assert_allclose

import reta
from reta.inference.plot_data.smoother import lowess

R = json.loads(Path(__file__).with_name("answers.json").read_text())


@pytest.mark.parametrize("case", R["smooths"])
def test_lowess(case):
    x, y, smooth = (np.array(R["smooths"][case][key], float) for key in ("x", "y", "smooth"))
    assert_allclose(np.interp(np.sort(x), *lowess(x, y)), smooth, atol=1e-5 * y.std())


def in_order(points):
    return points[np.lexsort(points.round(7).T)]


@pytest.mark.parametrize("case", R["models"], ids=lambda case: case["formula"])
def test_panels_hold_the_same_points_and_label_the_same_rows(case):
    data = pl.DataFrame(R["data"], strict=False).head(case["rows"])
    model = reta.lm(case["formula"], data, weights="w" if case["weighted"] else None)
    for ax, panel in zip(model.plot("all").axes, case["panels"], strict=True):
        labelled = [int(text.get_text()) for text in ax.texts if text.get_bbox_patch()]
        assert sorted(labelled) == sorted(panel["labelled"]), ax.get_title()
        if "x" in panel:
            points = np.array([panel["x"], panel["y"]], float).T
            points = in_order(points[np.isfinite(points).all(1)])
            assert_allclose(in_order(ax.collections[0].get_offsets()), points, atol=1e-7)


@pytest.mark.parametrize("case", R["histograms"])
def test_histogram_bins(case):
    bars = reta.hist(case["values"]).patches
    assert_allclose([bar.get_x() for bar in bars], case["breaks"][:-1], atol=1e-12)
    assert [bar.get_height() for bar in bars] == case["counts"]
