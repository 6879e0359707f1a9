import tomllib
from urllib.parse import urlsplit

from kit import Finish, services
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
    expect(page.get_by_role("alert")).to_contain_text("OpenAI rejected its key")
    assert not written(nimbus).get("providers")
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


def test_a_wrong_address_or_model_is_refused_and_can_be_corrected(app, rig):
    server = rig["custom"]
    page = app.open(nimbus := rig.start(), first_run=True)
    app.press("Own server")
    app.fill({"Address": f"{server.url}/v2", "Name": "My Server", "Model's name": "qwen2.5"})
    app.press("Connect")
    expect(page.get_by_role("alert")).to_contain_text("Nothing answers at that address")
    app.fill({"Address": f"{server.url}/v1"})
    app.press("Connect")
    expect(page.get_by_role("alert")).to_contain_text("Did you mean qwen2.5:3b?")
    app.forgive("422")
    app.check_access()
    app.fill({"Model's name": "qwen2.5:3b"})
    app.press("Connect")
    app.sees("My-Server is set up, with qwen2.5:3b.")
    assert list(written(nimbus)["providers"]) == ["My-Server"]


def test_back_keeps_what_was_typed_and_a_provider_can_be_removed(app, rig):
    app.open(nimbus := rig.start("custom"), first_run=True)
    app.press("Continue")
    app.fill({"Assistant's name": "Iris"})
    app.press("Back")
    app.press("Remove custom")
    app.submit("Remove")
    app.press("Skip for now")
    expect(app.field("Assistant's name")).to_have_value("Iris")
    assert not written(nimbus).get("providers")


def test_azure_is_set_up_from_the_address_in_its_portal(app, rig):
    azure = rig.providers["azure"] = services.Azure()
    app.open(rig.start(), first_run=True)
    app.field("Provider").select_option("azure")
    app.fill({"Address": azure.url, "API key": azure.key})
    app.check_access()
    app.press("Verify and save")
    app.sees("Azure accepted the key, and will use gpt-6.2-sol.")


def test_an_ollama_with_no_model_is_told_to_pull_one(app, rig):
    ollama = rig.providers["ollama"] = services.Ollama()
    ollama.key = ""
    ollama.models = []
    app.open(rig.start(server={"model_ports": [urlsplit(ollama.url).port]}), first_run=True)
    app.press("Own server")
    app.sees("ollama pull")
