"""Tasks and calls in the shapes that Label Studio sends."""

import random

from arguendo_label_config import load_template

KEY = "3.1798869219"
EVENT_PROJECT = {"id": 3, "created_at": "2027-01-02T05:53:39.418968Z", "token": "their-secret"}
# Spares a test the generator.
VERDICTS = """<View><Text name="text" value="$text"/><Choices name="verdict" toName="text">
<Choice value="Sufficient"/><Choice value="Insufficient"/></Choices></View>"""
THINGS = ["trams", "parks", "schools", "markets", "bridges", "ferries", "clinics", "museums"]
PEOPLE = ["children", "workers", "visitors", "farmers", "students", "neighbours", "patients"]


def config(template):
    return load_template(template).config


def argument(number):
    chance = random.Random(number)
    thing, people = chance.choice(THINGS), chance.choice(PEOPLE)
    return f"Last year {number} {people} used the {thing}, so the town should build more of them."


def api_task(number, *results, data=None, predictions=(), skipped=False):
    """A task as the API gives it, with one annotation for each result."""
    annotations = [
        {
            "id": number * 10 + user,
            "result": result,
            "completed_by": user,
            "was_cancelled": skipped,
            "parent_prediction": predictions[0]["id"] if predictions else None,
            "created_at": "2027-01-02T06:00:00Z",
        }
        for user, result in enumerate(results, 1)
    ]
    return {
        "id": number,
        "project": 3,
        "data": data or {"text": argument(number)},
        "annotations": annotations,
        "predictions": list(predictions),
        "updated_at": "2027-01-02T06:00:00Z",
        "total_annotations": len(annotations),
        "cancelled_annotations": 0,
        "total_predictions": len(predictions),
    }


def choice(name, value, to_name="text"):
    return {"from_name": name, "to_name": to_name, "type": "choices", "value": {"choices": [value]}}


def predict_call(tasks, template="argument"):
    params = {"context": None, "login": None, "password": None}
    return {"project": KEY, "label_config": config(template), "tasks": tasks, "params": params}


def setup_call(template="argument", **changes):
    call = {"project": KEY, "schema": config(template), "hostname": "http://127.0.0.1:18299"}
    return call | {"access_token": "their-secret", "extra_params": None} | changes


def debates():
    """Stances that even a tiny model learns in a second."""
    for number in range(56):
        thesis = f"Build {THINGS[number % 8]} for the {PEOPLE[number % 7]}."
        reply = {"id": "2", "parent": "1", "text": ["Yes ", "No "][number // 4 % 2] * 12}
        split = "dev" if number % 4 == 0 else "train"
        yield {"id": str(number), "split": split, "claims": [{"id": "1", "text": thesis}, reply]}


def truth(task):
    return "Supports" if task["data"]["claim"].startswith("Yes") else "Opposes"


def stance(answer):
    return [choice("stance", answer, "claim")]
