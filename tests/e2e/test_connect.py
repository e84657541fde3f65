"""`connect`, `disconnect` and `import`, against a real Label Studio."""

import pytest

from arguendo.errors import ArguendoError
from arguendo_backend.store import registry
from arguendo_backend.studio.client import Studio
from arguendo_backend.studio.courier import Courier
from tests.backend.examples import VERDICTS, argument
from tests.e2e.harness import Site, free_port
from tests.exports.samples import near_copies

pytestmark = pytest.mark.label_studio

OWN_CONFIG = """<View>
  <Relations><Relation value="backs"/></Relations>
  <Labels name="parts" toName="post"><Label value="Why"/><Label value="What"/></Labels>
  <Text name="post" value="$body"/>
</View>"""
OWN_NAMES = ["--label", "Why=Premise", "--label", "What=Conclusion", "--label", "backs=supports"]


@pytest.fixture
def own(admin):
    return admin("POST", "projects/", {"title": "Our own", "label_config": OWN_CONFIG})["id"]


def wiring(admin, number):
    project = admin("GET", f"projects/{number}/")
    kept = ["sampling", "model_version", "maximum_annotations", "overlap_cohort_percentage"]
    backends = [(ml["url"], ml["title"]) for ml in admin("GET", "ml/", project=number)]
    hooks = [hook["headers"] for hook in admin("GET", "webhooks/", project=number)]
    return [project[name] for name in kept], backends, hooks


def test_a_teams_own_project_is_wired_once_and_restored(site, admin, own):
    imported = {
        "data": {"body": argument(1)},
        "predictions": [{"result": [], "model_version": "old"}],
    }
    admin("POST", f"projects/{own}/import", [imported])
    before = wiring(admin, own)
    with pytest.raises(ArguendoError, match="Why, What"):
        site.run("connect", own)
    assert "Would: Add the model" in site.run("connect", own, *OWN_NAMES, "--dry-run")
    assert wiring(admin, own) == before

    site.run("connect", own, *OWN_NAMES, "--overlap", 0.2)
    version = site.project(own).serving
    settings, backends, (headers,) = wiring(admin, own)
    assert settings == ["Uncertainty sampling", version, 2, 20]
    assert backends == [(site.url, version)]
    assert headers["Authorization"].startswith("Basic ")
    assert site.run("connect", own).startswith("Nothing to change.")
    (shown,) = admin.open_next(own)["predictions"]
    assert shown["model_version"] == version
    assert {item.get("from_name", "parts") for item in shown["result"]} == {"parts"}

    site.run("disconnect", own)
    assert wiring(admin, own) == before


def test_a_backend_that_cannot_be_used_leaves_no_trace(site, admin, own, tmp_path):
    before = wiring(admin, own)
    attempts = {
        "Can't connect": {"ARGUENDO_BACKEND_URL": f"http://127.0.0.1:{free_port()}"},
        "401": {"ARGUENDO_PASSWORD": "wrong"},
        "another state folder": {"ARGUENDO_HOME": str(tmp_path)},
    }
    for cause, variables in attempts.items():
        with pytest.raises(ArguendoError, match=cause):
            site.run("connect", own, *OWN_NAMES, **variables)
        assert wiring(admin, own) == before


def test_a_new_address_replaces_the_old(site, admin, connected):
    number = connected("verdicts")
    moved = site.url.replace("127.0.0.1", "localhost")
    site.run("connect", number, "--backend-url", moved)
    assert [ml["url"] for ml in admin("GET", "ml/", project=number)] == [moved]
    assert [hook["url"] for hook in admin("GET", "webhooks/", project=number)] == [
        f"{moved}/webhook"
    ]


def test_both_kinds_of_token_work_and_a_revoked_one_says_so(site, login, connected):
    number = connected("verdicts")
    site.run("connect", number, ARGUENDO_LABEL_STUDIO_TOKEN=login["ARGUENDO_LABEL_STUDIO_TOKEN"])
    with pytest.raises(ArguendoError, match="refused the token"):
        site.run("connect", number, ARGUENDO_LABEL_STUDIO_TOKEN="0" * 40)

    studio = Studio(site.settings)
    studio.get("projects/")
    studio._sdk._client_wrapper._tokens_client._access_token += "spoilt"
    assert studio.get(f"projects/{number}/")["id"] == number


def test_a_token_that_is_revoked_later_shows_in_the_status(site, admin, connected, tmp_path):
    number = connected("verdicts")
    colleague = admin.invite("leaving@example.org")
    token = colleague("POST", "token/")["token"]
    own = Site(tmp_path / "home", **site.variables | {"ARGUENDO_HOME": str(tmp_path / "home")})
    own.variables["ARGUENDO_LABEL_STUDIO_TOKEN"] = token
    registry.register(own.store, site.project(number).key, VERDICTS)
    Courier(own.store, own.settings).round()
    assert "Problem" not in own.run("status")

    colleague("POST", "token/blacklist/", {"refresh": token})
    Courier(own.store, own.settings).round()
    assert "refused the token" in own.run("status")


def test_a_sync_sets_off_no_predictions(site, admin, connected):
    number = connected("verdicts")
    admin("PATCH", f"projects/{number}/", {"evaluate_predictions_automatically": True})
    site.add(number, [{"id": str(n), "text": argument(n)} for n in range(40)])
    site.run("import", number, site.home.with_suffix(".jsonl"))  # Which lists them all.
    assert admin("GET", f"projects/{number}/")["total_predictions_number"] <= 8


def test_imported_near_copies_share_a_split(site, admin, connected):
    number = connected("verdicts")
    first, copy = near_copies(0)
    site.add(number, [{"id": "a", "text": first, "split": "test"}, {"id": "b", "text": copy}])
    site.add(number, [{"id": "c", "text": f"{first} Indeed."}])
    assert [task["data"]["split"] for task in admin.tasks(number)] == ["test"] * 3


def test_import_adds_everything_once_or_nothing(site, admin, connected):
    number = connected("verdicts")
    labelled = {"id": "a", "text": argument(1), "verdicts": [{"sufficient": False}], "source": "x"}
    plain = {"id": "b", "text": argument(2)}
    with pytest.raises(ArguendoError, match="tree"):
        site.add(number, [plain, {"id": "t", "claims": [{"id": "1", "text": "A thesis."}]}])
    assert admin.tasks(number) == []

    assert "Added 2 tasks, 1 of them with labels, skipped 1" in site.add(
        number, [labelled, plain, plain]
    )
    assert "Added 0 tasks, skipped 2" in site.add(number, [labelled, plain])
    first, _ = admin.tasks(number)
    assert (first["data"]["source"], len(first["annotations"])) == ("x", 1)
