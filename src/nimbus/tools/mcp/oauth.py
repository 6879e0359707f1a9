"""Signing in to a remote server. The library does discovery, registration, PKCE and refresh."""

import json
import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from mcp.client import oauth

from nimbus.core.errors import Refused, Unavailable
from nimbus.core.secrets import Secrets
from nimbus.core.settings.mcp import McpServerSettings

_OWNER = "owner"  # the routes are the owner's alone, so there is one user and one session


_TOKEN = re.compile(r'"(?:access_token|refresh_token|id_token|client_secret)"\s*:\s*("(?:\\.|[^"\\])*")')


class _Store(oauth.FileOAuthStore):
    """Every token passes through the store, which makes it a known secret before it is used."""

    def __init__(self, folder: Path, secrets: Secrets) -> None:
        super().__init__(folder, encryption_key=None)
        self._secrets = secrets

    async def get(self, key: oauth.StoreKey) -> str | None:
        value = await super().get(key)
        self._learn(value)
        return value

    async def compare_and_set(
        self, key: oauth.StoreKey, expected: str | None, value: str | None, ttl: int | None
    ) -> bool:
        self._learn(value)
        return await super().compare_and_set(key, expected, value, ttl)

    def _learn(self, value: str | None) -> None:
        self._secrets.add(map(json.loads, _TOKEN.findall(value or "")))


class SignIn:
    def __init__(
        self, name: str, settings: McpServerSettings, folder: Path, secrets: Secrets | None = None
    ) -> None:
        own = settings.oauth
        client = None
        if own.client_id:
            secret = own.client_secret.get_secret_value() or None
            client = oauth.RegisteredClient(issuer=own.issuer, client_id=own.client_id, client_secret=secret)
        server = oauth.ServerSettings(
            client=client,
            issuer=own.issuer or None,
            scopes=own.scopes or None,
            allow_insecure_http=settings.allow_http,
        )
        store = _Store(folder, secrets or Secrets())
        self._app = oauth.OAuthApp("Nimbus", store=store, server_settings={settings.url: server})
        with _explained():
            self.auth = self._app.auth(settings.url, user_id=_OWNER, account=name)

    async def begin(self, origin: str) -> oauth.AuthorizationRequest:
        """Where to send the browser. It comes back to `origin`."""
        with _explained():
            back = f"{origin}/oauth/{{issuer_hash}}/callback"
            return await self.auth.start_authorization(session_id=_OWNER, redirect_uri=back)

    async def finish(self, callback_url: str) -> None:
        with _explained():
            await self._app.finish_authorization(callback_url, user_id=_OWNER, session_id=_OWNER)

    async def forget(self) -> None:
        with _explained():
            await self.auth.delete_tokens()


@contextmanager
def _explained() -> Iterator[None]:
    try:
        yield
    except oauth.PreRegistrationRequiredError as error:
        raise Refused(
            f"Register Nimbus at {error.issuer} with the redirect address {error.redirect_uri}, then set "
            "oauth.issuer, oauth.client_id and oauth.client_secret for this server."
        ) from None
    except oauth.OAuthUnavailableError as error:
        raise Unavailable(f"The sign-in failed: {error}.") from None
    except (oauth.OAuthError, ValueError) as error:
        if getattr(error, "reason", "") == "insecure_server_url":
            raise Refused("Signing in needs https:// or localhost, unless allow_http is set.") from None
        raise Refused(f"The sign-in failed: {error}.") from None
