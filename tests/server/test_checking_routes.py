"""The routes of labelling and of screening."""

import pytest


def caller(server, prefix=""):
    def call(route, body=None, status=200, **params):
        url = f"/api/{prefix}{route}"
        http = server.http
        answer = http.get(url, params=params) if body is None else http.post(url, json=body)
        assert answer.status_code == status, answer.text
        return answer.text if route.endswith(".svg") else answer.json()

    return call


def test_a_stale_decision_is_a_409_and_a_repeat_is_the_first_answer(server):
    call = caller(server)
    [item] = call("queue/hold", {"reviewer": "Ann", "count": 1})
    seen = {"entity": item["iri"], "version": item["version"]}
    theirs = seen | {"reviewer": "Bo", "labels": ["Robotics"], "note": "new"}
    assert "no class 'Robotics'" in call("decide", theirs, 400)["detail"]
    theirs["new_classes"] = True
    assert call("decide", theirs) == call("decide", theirs) == call("latest", reviewer="Bo")[0]
    assert "Bo has" in call("decide", seen | {"reviewer": "Ann", "labels": []}, 409)["detail"]
    now = call("entity", entity=item["iri"])
    assert (now["decision"]["note"], now["held_by"], now["version"]) == ("new", "Ann", 1)
    assert [hit["id"] for hit in call("vocabulary", text="robot")] == ["Robotics"]


def test_the_target_counts_checks_as_the_planner_does(server):
    call = caller(server)
    assert call("plan")["needed"] is None
    plan = call("target", {"target": 0.99})
    assert plan == call("plan")
    expected = server.review.plan().checks_for(0.99)
    assert plan["needed"] == expected._asdict() | {"for_class": None} and expected.expected > 0
    assert plan["curve"][-1]["checks"] == len(server.review.predictions)
    assert "<td>20%</td>" in server.http.get("/report").text


def test_blind_reviewers_learn_nothing_of_each_others_votes(screened):
    call = caller(screened, "screening/")

    def all_that_is_shown(reviewer):
        status = call("status", reviewer=reviewer)
        del status["reviewers"], status["stopping"]["read_by_others"]
        papers = call("hold", {"reviewer": reviewer or None, "keep": ["r0", "r1"], "count": 5})
        return status, papers, call("prisma.svg", reviewer=reviewer), call("conflicts", status=403)

    call("decide", {"reviewer": "Bo", "entity": "r0", "decision": "exclude"})
    before = all_that_is_shown("Bo"), all_that_is_shown("")
    ann = {"reviewer": "Ann", "note": "secret", "version": 0}
    call("decide", ann | {"entity": "r0", "decision": "include"})
    call("decide", ann | {"entity": "r1", "decision": "exclude", "reason": "secret"})
    assert (all_that_is_shown("Bo"), all_that_is_shown("")) == before
    settling = {"reviewer": "Cy", "entity": "r0", "decision": "include", "settles": True}
    call("decide", settling, 403)
    call("hold", {"queue": "conflicts", "keep": ["r0"]}, 403)

    status = call("settings", {"reviewer": "Cy", "mode": "open"})
    assert (status["everyone"]["conflicts"], status["opened"][:3]) == (1, "Cy,")
    [paper] = call("conflicts")["first"]
    assert [vote["note"] for vote in paper["votes"]] == ["", "secret"]
    settling["version"] = paper["version"]
    assert call("decide", settling) == call("decide", settling)
    call("decide", settling | {"reviewer": "Bo", "decision": "exclude"}, 409)
    assert screened.review.decisions() == {"r0": "include", "r1": "exclude"}


@pytest.mark.parametrize("mode", ["blind", "together"])
def test_only_reviewers_who_split_the_reading_hold_records(screened, mode):
    call = caller(screened, "screening/")
    call("settings", {"reviewer": "Ann", "mode": mode, "topic": "herring", "recall": 0.9})
    ann, bo = (call("hold", {"reviewer": name, "count": 3}) for name in ("Ann", "Bo"))
    assert all(paper["name"].startswith("Herring") for paper in ann + bo)
    assert len({paper["iri"] for paper in ann + bo}) == (3 if mode == "blind" else 6)
    vote = {"entity": ann[0]["iri"], "version": 0, "decision": "include", "offered": True}
    assert call("decide", vote | {"reviewer": "Ann"})["offered"]
    call("decide", vote | {"reviewer": "Bo"}, 200 if mode == "blind" else 409)
    assert call("status")["stopping"]["recall"] == 0.9
