"""The page as one file: its style, scripts and data are all inside it."""

import base64
import hashlib
import json
from collections.abc import Iterable
from pathlib import Path

import jinja2

PAGE = Path(__file__).parent / "page"


def document(title: str, data: str, figures: Iterable[str]) -> str:
    """The `data` and each of the `figures` are `zipped` already."""
    # The scripts stay separate ES modules: an import map gives each a name, so nothing is bundled.
    scripts = sorted(PAGE.rglob("*.js"))
    urls = {
        f"report/{s.stem}": _data_url("text/javascript;charset=utf-8", s.read_bytes())
        for s in scripts
    }
    start = urls.pop("report/main")
    import_map = json.dumps({"imports": urls})
    template: jinja2.Template = jinja2.Template(_text("report.html"), autoescape=True)
    return template.render(
        title=title,
        logo=_data_url("image/svg+xml", (PAGE / "logo.svg").read_bytes()),
        style=_text("report.css"),
        data=data,
        figures=figures,
        licences=_text("vendor/LICENSES.txt"),
        import_map=import_map,
        import_map_hash=_base64(hashlib.sha256(import_map.encode()).digest()),
        start=start,
    )


def _text(name: str) -> str:
    return (PAGE / name).read_text(encoding="utf-8")


def _base64(content: bytes) -> str:
    return base64.b64encode(content).decode()


def _data_url(kind: str, content: bytes) -> str:
    return f"data:{kind};base64,{_base64(content)}"
