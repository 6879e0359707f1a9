import json
from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st

from nimbus.core.contract.fields import ACTION_KEYS
from nimbus.core.device import validate
from nimbus.core.errors import Forbidden, Refused

UNUSED = {key: None for keys in ACTION_KEYS.values() for key in keys}


def checked(**item):
    return validate(json.dumps(UNUSED | item)).values


def test_each_action_keeps_only_its_own_keys():
    assert checked(type="lights", value="off", text="x") == {"value": "off"}
    assert checked(type="tts", text=" hello ") == {"text": "hello"}
    assert checked(type="orch_model", provider="p", model="m") == {"provider": "p", "model": "m"}
    assert checked(type="config", name="Mon\nkey", theme="dark") == {"name": "Mon key", "theme": "dark"}
    assert checked(type="reboot") == {}


def test_levels_are_clamped():
    levels = checked(type="led", r=-1, g=12.7, b=999, brightness=float("inf"))
    assert levels == {"mode": "solid", "r": 0, "g": 12, "b": 255, "brightness": 255}


@pytest.mark.parametrize(
    "item",
    [{}, {"type": ["led"]}, {"type": "format"}, {"type": "led", "mode": "disco"}, {"type": "led", "r": True},
     {"type": "lights"}, {"type": "tts", "text": " "}, {"type": "orch_model", "provider": "p"},
     {"type": "config"}, {"type": "config", "theme": "pink"}, {"type": "config", "colour": "red"}],
)  # fmt: skip
def test_a_bad_action_is_refused(item):
    with pytest.raises(Refused):
        checked(**item)


@pytest.mark.parametrize(
    "key", ["oaiKey", "api_key", "API-KEY", "providerPriority", "botToken", "monthly_dollars", "allowFrom"]
)
def test_a_protected_setting_refuses_the_whole_item_and_its_value_is_not_repeated(key):
    for item in ({key: "v-123", "theme": "dark"}, {"name": key, "value": "v-123"}, {"set": {key: "v-123"}}):
        with pytest.raises(Forbidden, match="protected") as refusal:
            checked(type="config", **item)
        assert "v-123" not in str(refusal.value)


values = st.none() | st.integers() | st.floats(allow_nan=False) | st.text(max_size=4) | st.just([{}])


@given(st.sampled_from(list(ACTION_KEYS)), st.dictionaries(st.sampled_from(list(UNUSED)), values))
def test_an_action_is_either_refused_or_holds_only_known_keys(kind, item):
    with suppress(Refused):
        assert checked(type=kind, **item).keys() <= set(ACTION_KEYS[kind])
