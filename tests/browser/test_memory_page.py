"""The Memory page says what became of each thing that it was given."""


def test_an_import_goes_on_after_a_bad_file_and_reports_on_each(app, rig):
    page = app.open(rig.start("openai"), "memory")
    broken = {"name": "broken.json", "mimeType": "application/json", "buffer": b'{"memories": ['}
    notes = {
        "name": "notes.md",
        "mimeType": "text/markdown",
        "buffer": b"<!-- private -->\n- The car is blue.",
    }
    page.locator("[type=file]").set_input_files([broken, notes])
    app.sees("broken.json was not imported.")
    app.sees("was left out on line 1.")
    app.sees("The car is blue.")
    (refusal,) = app.errors
    assert "status of 4" in refusal
    app.errors.clear()
