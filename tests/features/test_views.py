"""Views that wrap others."""

import pytest
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer

from hetnet import features as f
from hetnet.core.errors import InputError
from hetnet.features.base import fitted
from hetnet.graph import Entities, Labels

X, Y = Entities.from_texts(["cats purr", "dogs bark"]), Labels.of(["cat", "dog"])


def test_columns_are_numbered_if_a_step_of_a_pipeline_has_no_names():
    view = fitted(make_pipeline(CountVectorizer(), FunctionTransformer(abs)), X, Y)
    assert view.column_name(1) == ("column 1", "")


def test_a_view_needs_links_if_the_one_inside_it_does():
    assert f.Topics(f.LinkedEntities("cites")).needs_links
    assert not f.Topics(f.Representation()).needs_links


def test_diffusion_checks_its_views():
    with pytest.raises(InputError, match="rank is 0"):
        f.Diffusion([f.Topics(f.Representation(), 0)]).check(X, Y)
