"""The interactive API documentation at /docs."""

import base64
import hashlib
from typing import Any

from fastapi import APIRouter, FastAPI, Request, Response
from fastapi.openapi.docs import get_swagger_ui_html
from fastapi.responses import HTMLResponse

from pennant.web.dependencies import ServicesDep
from pennant.web.middleware.response_headers import build_content_security_policy
from pennant.web.urls import build_url

DOCS_ASSETS_PATH = "/docs/assets"
API_DESCRIPTION = """Baseball playoff odds for any day since 1901. Reading needs no key.

A document dated D counts every game finished on or before that baseball day, and nothing later.
Teams go by their franchise's code in every season, so the 1951 Brooklyn Dodgers are `LAD`.
Add `format=csv` for a table, or `format=md` where Markdown is offered.
[Back to the site]({root_path}/)."""

_DEMO_BANNER = """<aside class="swagger-ui" aria-label="Demo"><p class="wrapper">
<strong>Demo.</strong> This season is made up: none of its scores or odds are real.</p></aside>"""

router = APIRouter(include_in_schema=False)


def add_model_names(app: FastAPI, model_names: list[str]) -> None:
    """Make the OpenAPI schema of `app` list `model_names` as the values of each `model`."""
    build_default_schema = app.openapi

    def build_schema() -> dict[str, Any]:
        schema = build_default_schema()
        for operations in schema["paths"].values():
            for parameter in operations.get("get", {}).get("parameters", ()):
                if parameter["name"] == "model":
                    parameter["schema"]["enum"] = model_names
        return schema

    app.openapi = build_schema  # type: ignore[method-assign]  # FastAPI's documented hook


@router.get("/docs")
async def render_api_docs(request: Request, services: ServicesDep) -> Response:
    """Serve Swagger UI from the site's own files."""
    page = get_swagger_ui_html(
        title="Demo: Pennant API" if services.is_demo else "Pennant API",
        openapi_url=build_url(request, "/openapi.json"),
        swagger_js_url=build_url(request, f"{DOCS_ASSETS_PATH}/swagger-ui-bundle.js"),
        swagger_css_url=build_url(request, f"{DOCS_ASSETS_PATH}/swagger-ui.css"),
        swagger_favicon_url=build_url(request, f"{DOCS_ASSETS_PATH}/favicon.png"),
    )
    html = bytes(page.body).decode()
    if services.is_demo:
        html = html.replace("<body>", f"<body>{_DEMO_BANNER}")
    # The policy allows the page's one inline script by its hash.
    script = html.partition("<script>")[2].partition("</script>")[0]
    digest = base64.b64encode(hashlib.sha256(script.encode()).digest()).decode()
    policy = build_content_security_policy(f"'self' 'sha256-{digest}'")
    return HTMLResponse(html, headers={"Content-Security-Policy": policy})
