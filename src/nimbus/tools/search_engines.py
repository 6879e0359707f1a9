"""Web search through Tavily, Brave or SearXNG."""

import html
import json
from dataclasses import dataclass
from typing import Any

import httpx2

from nimbus.core.errors import Unavailable
from nimbus.core.settings.web import WebSettings
from nimbus.core.text import one_line, shorten, whole
from nimbus.tools.safe_fetch import HEADERS, explained, read_body

HITS = 8
SNIPPET_BYTES = 500
URLS = {"tavily": "https://api.tavily.com", "brave": "https://api.search.brave.com"}
ADVICE = {
    401: "Check [web] search_key.",
    403: "Check [web] search_key; a SearXNG must have json among its search formats.",
    429: "Its rate limit or quota is used up.",
}


@dataclass(frozen=True, slots=True)
class Hit:
    title: str
    url: str
    snippet: str

    def __str__(self) -> str:
        return f"{self.title}\n{self.url}\n{self.snippet}".strip()


async def search(settings: WebSettings, query: str) -> list[Hit]:
    """The owner chose this host, so it may be on a private network."""
    engine = f"The search engine {settings.search}"
    async with explained(engine, settings.timeout), httpx2.AsyncClient(timeout=None) as client:
        response = await client.send(_request(settings, query), stream=True)
        if not response.is_success:
            status = response.status_code
            raise Unavailable(f"{engine} answered with status {status}. {ADVICE.get(status, '')}".strip())
        body = await read_body(response, settings.max_mb)
    try:
        answer = json.loads(body)
        rows = answer.get("web", {}).get("results", []) if settings.search == "brave" else answer["results"]
        return [_hit(row) for row in rows if row.get("url")][:HITS]
    except (ValueError, LookupError, TypeError, AttributeError):
        raise Unavailable(f"{engine} did not answer with results. Check [web] search_url.") from None


def _request(settings: WebSettings, query: str) -> httpx2.Request:
    url, key = settings.search_url or URLS[settings.search], settings.search_key.get_secret_value()
    headers = {**HEADERS, "accept": "application/json"}
    match settings.search:
        case "tavily":
            headers["authorization"] = f"Bearer {key}"
            body = {"query": query, "max_results": HITS}
            return httpx2.Request("POST", f"{url}/search", headers=headers, json=body)
        case "brave":
            headers["x-subscription-token"] = key
            params = {"q": query, "count": str(HITS), "text_decorations": "false"}
            return httpx2.Request("GET", f"{url}/res/v1/web/search", headers=headers, params=params)
    url = f"{url.removesuffix('/search')}/search"
    return httpx2.Request("GET", url, headers=headers, params={"q": query, "format": "json"})


def _hit(row: dict[str, Any]) -> Hit:
    def plain(text: str | None) -> str:
        return shorten(one_line(whole(html.unescape(text or ""))), SNIPPET_BYTES)

    snippet = row.get("content") or row.get("description")
    return Hit(plain(row.get("title")), one_line(whole(row["url"])), plain(snippet))
