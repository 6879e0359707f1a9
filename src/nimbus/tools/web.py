"""The web family."""

import asyncio

from nimbus.core.people import Role
from nimbus.core.transcript import Json
from nimbus.store.config_file import Config
from nimbus.tools.documents import article_of, is_pdf, text_of
from nimbus.tools.safe_fetch import Fetcher, Page
from nimbus.tools.search_engines import search
from nimbus.tools.tool import Caller, Output, tool
from nimbus.tools.vision import for_vision, image_type


class WebTools:
    def __init__(self, config: Config) -> None:
        self._config = config

    @tool("web.search", read_only=True, outside=True, essential=True, available="can_search")
    async def search(self, caller: Caller, query: str) -> str:
        """Search the web."""
        return "\n\n".join(map(str, await search(self._config.settings.web, query))) or "Nothing was found."

    @tool(
        "web.fetch", read_only=True, outside=True, essential=True, available="can_fetch", approval="made_up"
    )
    async def fetch(self, caller: Caller, url: str) -> Output:
        """Read a web page or PDF."""
        settings = self._config.settings.web
        if caller.actor.role is not Role.ADMIN:
            settings = settings.model_copy(update={"allow_hosts": []})
        return await asyncio.to_thread(_readable, await Fetcher(settings).get(url))

    def can_search(self, caller: Caller) -> bool:
        return bool(self._config.settings.web.search)

    def can_fetch(self, caller: Caller) -> bool:
        return self._config.settings.web.fetch

    def made_up(self, caller: Caller, arguments: Json) -> str:
        if caller.outside and not caller.supplied(str(arguments.get("url"))):
            return "Outside text has entered this turn, and neither you nor a result gave this address."
        return ""


def _readable(page: Page) -> Output:
    if image_type(page.data):
        return Output(f"The image at {page.url}.", (for_vision("image", page.data),))
    named = page.data.decode(page.charset, "replace") if page.charset and not is_pdf(page.data) else None
    if "html" in page.media_type and not is_pdf(page.data):
        return Output(article_of(named or page.data, page.url))
    return Output(named or text_of(page.data))
