"""What a provider's error means."""

from collections.abc import Mapping

from nimbus.core.failures import Failure


def classify(status: int, body: bytes, headers: Mapping[str, str]) -> Failure:
    raise NotImplementedError
