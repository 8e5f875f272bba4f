import pytest

import hetnet


def test_a_stack_of_sources_is_served(serve, task):
    model = hetnet.model_from({"sources": ["knn", "representation", {"view": "spectrum"}]})
    text = "query optimisation in databases"
    server = serve(model.fit(task.X, task.y))
    answer = server.http.post("/v1/projects/library/suggest", data={"text": text}).json()
    best = answer["results"][0]
    assert best["uri"] == model.predict([text])[0]
    assert best["score"] == pytest.approx(model.predict_proba([text]).max(), abs=1e-3)
