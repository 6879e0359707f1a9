"""What a turn really did stands beside its reply."""

from kit import Call, Finish


def test_a_claim_is_shown_beside_what_happened(app, rig):
    save = ("artifact.save", {"project": "lists", "name": "packing.md", "text": "- torch"})
    edit = ("files.edit", {"project": "lists", "name": "shop.md", "old": "rice", "new": "oats"})
    rig["custom"].on("my lists", Call(save, edit), Finish("Both lists are saved."))
    nimbus = rig.start("custom")
    nimbus.say("Update my lists", chat="lists")
    page = app.open(nimbus, "chat/lists")
    app.sees("Both lists are saved.")
    shown = page.locator(".did").inner_text()
    assert "Saved lists/packing.md" in shown
    assert "Could not change lists/shop.md" in shown
