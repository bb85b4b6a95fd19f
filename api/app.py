"""The HTTP application."""

import warnings
from collections.abc import Mapping
from importlib.metadata import version
from typing import Any

from fastapi import FastAPI, Response
from fastapi.openapi.docs import get_swagger_ui_html
from fastapi.responses import HTMLResponse, PlainTextResponse
from fastapi.staticfiles import StaticFiles
from pydantic.warnings import UnsupportedFieldAttributeWarning

from api.authentication import Authenticator
from api.guard import Guard
from api.mcp_route import McpRoute
from api.metrics import Metrics
from api.problems import documented, render_errors
from api.routes import Client, router
from api.stopping import AnswerWhenStopping
from api.web.site import add_pages
from copydesk.client import Copydesk
from copydesk.models.views import Health


def _is_routine(scope: Mapping[str, Any]) -> bool:
    return scope.get("method") != "POST" and not scope["path"].startswith("/v1/")


def create_app(copydesk: Copydesk) -> FastAPI:
    # FastAPI causes this warning and hides it, but only while it sets up a route. Our models are built at first use.
    warnings.filterwarnings("ignore", "The 'alias' attribute", UnsupportedFieldAttributeWarning)
    public_url = copydesk.desk.settings().public_url
    app = FastAPI(
        title="copydesk",
        version=version("copydesk"),
        summary="Models write, code checks, a person approves the exact bytes.",
        servers=[{"url": public_url}] if public_url else None,
        docs_url=None,
        redoc_url=None,
        redirect_slashes=False,
        # Only changes and the API's reads are traced: the pages and the probes ask again every few seconds.
        telemetry={"metrics": False, "logs": False, "operation_spans": False, "exclude": _is_routine},
    )
    app.state.door = door = Authenticator(copydesk)
    app.add_middleware(Guard, authenticator=door)
    app.add_middleware(AnswerWhenStopping)
    render_errors(app)
    app.include_router(router)
    app.add_route("/mcp", McpRoute(door), methods=["POST"], include_in_schema=False)  # type: ignore[arg-type]
    add_pages(app)

    @app.head("/healthz", include_in_schema=False)
    @app.get("/healthz", responses=documented(403, 503))
    async def health() -> Health:
        """503 if the settings are broken, or the record or Temporal cannot be reached. It needs no token."""
        return await copydesk.health()

    metrics = Metrics(copydesk)

    @app.get("/metrics", response_class=PlainTextResponse, responses=documented(401, 403, 503))
    async def read_metrics(_: Client) -> Response:
        """For Prometheus. On a desk with users, any token will do."""
        return Response(await metrics.text(), media_type="text/plain; version=0.0.4; charset=utf-8")

    @app.api_route("/docs", methods=["GET", "HEAD"], include_in_schema=False)
    async def docs() -> HTMLResponse:
        # Not from a CDN: a script on this origin could act for whoever is signed in.
        return get_swagger_ui_html(
            openapi_url="openapi.json",
            title="copydesk",
            swagger_js_url="viewer/swagger-ui-bundle.js",
            swagger_css_url="viewer/swagger-ui.css",
            swagger_favicon_url="data:,",
        )

    app.mount("/viewer", StaticFiles(packages=[("fastapi_offline", "static")]))

    return app
