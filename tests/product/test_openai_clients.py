"""What other clients send to the OpenAI-compatible API."""


def test_a_part_that_cannot_be_read_is_refused_and_not_dropped(rig):
    nimbus = rig.start("openai")
    parts = [{"type": "text", "text": "Sum this up"}, {"type": "file", "file": {"file_id": "f1"}}]
    answer = nimbus.http.post("/v1/chat/completions", json={"messages": [{"role": "user", "content": parts}]})
    assert answer.status_code == 422 and "not file" in answer.json()["error"]["message"]
    assert not rig["openai"].turns()
