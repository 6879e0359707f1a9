import tomllib
from urllib.parse import urlsplit

from kit import Finish
from playwright.sync_api import expect


def written(nimbus):
    return tomllib.loads((nimbus.home / "config.toml").read_text())


def test_a_key_is_verified_and_the_first_turn_needs_no_restart(app, rig):
    provider = rig["openai"]
    provider.on("hello", Finish("Hello from the new key."))
    page = app.open(nimbus := rig.start(), first_run=True)
    app.check_access()
    app.field("Provider").select_option("openai")
    page.get_by_text("Use another address").click()
    app.fill({"Address": provider.url, "API key": "sk-mistyped-0123456789"})
    app.press("Verify and save")
    expect(page.get_by_role("alert")).to_contain_text("openai")
    assert not written(nimbus)["providers"]
    provider.violations.clear()
    app.forgive("422")

    app.fill({"API key": provider.key})
    app.press("Verify and save")
    app.sees("OpenAI accepted the key")
    app.check_access()
    app.fill({"Assistant's name": "Iris", "Directive": "Answer in rhyme."})
    app.press("Start chatting")
    app.say("hello")
    app.sees("Hello from the new key.")
    assert "Answer in rhyme." in provider.turns()[0].system
    assert written(nimbus)["assistant"] == {
        "name": "Iris",
        "timezone": "Europe/Paris",
        "directive": "Answer in rhyme.",
    }
    assert provider.key not in page.content()


def test_a_server_on_this_machine_is_found(app, rig):
    nimbus = rig.start(server={"model_ports": [urlsplit(rig["custom"].url).port]})
    app.open(nimbus, first_run=True)
    app.press("Own server")
    app.press("Use this server")
    app.press("Start chatting")
    app.sees("Ask anything")
    assert written(nimbus)["providers"]["custom"]["model"] == "qwen2.5:3b"
    assert "directive" not in written(nimbus)["assistant"]


def test_a_download_shows_its_progress_and_sets_the_model_up(app, rig):
    nimbus = rig.start()
    status = nimbus.get("/api/local").json() | {
        "installed": True
    }  # the download itself is played by the test

    def answer(route):
        if route.request.method == "POST":
            status.update(route.request.post_data_json, state="downloading", step="weights", done=1, total=4)
        route.fulfill(json=status)

    app.page.route("**/api/local", answer)
    page = app.open(nimbus, first_run=True)
    app.press("Local model")
    page.get_by_role("button", name="smollm2-360m").click()
    expect(page.get_by_role("progressbar")).to_have_js_property("position", 0.25)
    app.check_access()
    status["state"] = "ready"
    app.sees("smollm2-360m is on this machine.")
    assert written(nimbus)["providers"] == {"local": {"model": "smollm2-360m"}}


def test_it_is_offered_once_even_when_a_model_is_already_set_up(app, rig):
    page = app.open(rig.start("custom"), first_run=True)
    app.sees("Already set up: custom")
    app.press("Continue")
    app.press("Start chatting")
    app.sees("Ask anything")
    page.reload()
    app.sees("Ask anything")
