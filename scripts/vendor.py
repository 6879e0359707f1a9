"""Copies the npm files that package.json pins, with their licences, into the web app.

Run it after `npm install`. With --check it changes nothing, and fails if the copies are stale.
"""

import json
import re
import shutil
import sys
from pathlib import Path

ROOT = Path(__file__).parent.parent
MODULES = ROOT / "node_modules"
VENDOR = ROOT / "src/nimbus/web/static/vendor"

# The copy's name: its source, and the package whose types describe it.
SCRIPTS = {
    "preact": ("preact/dist/preact.mjs", "preact"),
    "hooks": ("preact/hooks/dist/hooks.mjs", "preact/hooks"),
    "htm": ("htm/dist/htm.module.js", "htm"),
    "marked": ("marked/lib/marked.esm.js", "marked"),
    "tokenize": ("@speed-highlight/core/dist/tokenize.js", "@speed-highlight/core/tokenize"),
}
GRAMMARS = "bash c css diff docker go html ini java js jsdoc json lua py regex rs sql todo toml ts xml yaml"
FONT = "@fontsource-variable/inter/files/inter-latin-wght-normal.woff2"
PACKAGES = ["preact", "htm", "marked", "@speed-highlight/core", "lucide-static", "@fontsource-variable/inter"]


def read(path: str) -> str:
    return (MODULES / path).read_text(encoding="utf-8")


def script(path: str) -> str:
    source = read(path).replace('from"preact"', 'from"./preact.js"')  # a browser needs a path
    return re.sub(r"//# sourceMappingURL=.*\n?", "", source)


def sprite() -> str:
    symbols = []
    for name in (ROOT / "scripts/icons.txt").read_text().split():
        shapes = re.findall(r"^  (<.+/>)$", read(f"lucide-static/icons/{name}.svg"), re.MULTILINE)
        symbols.append(f'<symbol id="{name}" viewBox="0 0 24 24">{"".join(shapes)}</symbol>\n')
    return f'<svg xmlns="http://www.w3.org/2000/svg">\n{"".join(symbols)}</svg>\n'


def licences() -> str:
    versions = {name: json.loads(read(f"{name}/package.json"))["version"] for name in PACKAGES}
    return "\n\n".join(f"==== {name} {versions[name]} ====\n\n{read(f'{name}/LICENSE')}" for name in PACKAGES)


def wanted() -> dict[Path, bytes]:
    texts = {"icons.svg": sprite(), "LICENSES.txt": licences()}
    for name, (source, package) in SCRIPTS.items():
        exports = "{ default }" if name == "htm" else "*"
        texts[f"{name}.js"] = script(source)
        texts[f"{name}.d.ts"] = f'export {exports} from "{package}";\n'
    for name in GRAMMARS.split():
        texts[f"grammars/{name}.js"] = script(f"@speed-highlight/core/dist/languages/{name}.js")
    files = {VENDOR / name: text.encode() for name, text in texts.items()}
    return files | {VENDOR / "inter.woff2": (MODULES / FONT).read_bytes()}


def main() -> None:
    files = wanted()
    if "--check" in sys.argv:
        if files != {path: path.read_bytes() for path in VENDOR.rglob("*") if path.is_file()}:
            sys.exit("The web app's vendor folder is stale. Run: python scripts/vendor.py")
        return
    shutil.rmtree(VENDOR, ignore_errors=True)
    for path, content in files.items():
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content)


if __name__ == "__main__":
    main()
