import json

STREAM = "/api/council/stream"


def body(*models, **more):
    roster = [{"provider": "ollama", "model": model} for model in models or ["m1"]]
    return {"messages": [{"role": "user", "content": "Name a colour."}], "roster": roster} | more


def events_in(text):
    events = []
    for block in text.split("\n\n")[:-1]:
        if not block.startswith(":"):
            name, data = block.split("\n")
            events.append(json.loads(data.removeprefix("data: ")))
            assert name == f"event: {events[-1]['event']}"
    return events


def run(client, request):
    response = client.post(STREAM, content=json.dumps(request), headers={"content-type": "application/json"})
    assert response.status_code == 200, response.text
    assert response.headers["content-type"].startswith("text/event-stream")
    return events_in(response.text)
