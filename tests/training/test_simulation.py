from arguendo.document import parse_document
from arguendo_label_config import Schema, load_template
from benchmarks.simulation import Corpus, Models, Project
from tests.backend.examples import debates


def test_the_simulated_gate_promotes_right_labels_and_stops_wrong_ones(
    tiny_env, tmp_path, monkeypatch
):
    for name, value in tiny_env.items():
        monkeypatch.setenv(name, value)
    trees = [parse_document(d | {"id": f"{n}-{d['id']}"}) for n in range(4) for d in debates()]
    for claim in (tree.claims[1] for tree in trees):
        claim.stance = "pro" if claim.text.startswith("Yes") else "con"
    schema = Schema.parse(load_template("tree").config)
    corpus = Corpus(schema, ("stance",), [[tree] for tree in trees], [])
    right, wrong = Project(Models(tmp_path, {}), corpus, "doubt", "wrong", 0).run([60, 160])
    assert right.served == right.trained, right.decisions
    assert wrong.served == right.trained
    assert wrong.decisions["stance"].reason.startswith("Worse")
