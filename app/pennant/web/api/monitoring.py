"""Health checks for monitoring. Neither response is ever cached."""

from fastapi import APIRouter, Response
from fastapi.responses import JSONResponse

from pennant.errors import PennantError
from pennant.reports.health import Health
from pennant.web.api.rendering import create_api_router, to_json_response
from pennant.web.dependencies import ServicesDep

_NO_STORE_HEADERS = {"Cache-Control": "no-store"}

liveness_router = APIRouter(include_in_schema=False)
router = create_api_router("Monitoring")


@liveness_router.get("/healthz")
async def check_liveness(services: ServicesDep) -> Response:
    """Report that the process is up. The database is not checked: a restart would not fix it."""
    return JSONResponse({"ok": True, "demo": services.is_demo}, headers=_NO_STORE_HEADERS)


@router.get("/status", name="status", response_model=Health)
def get_status(services: ServicesDep) -> Response:
    """The health of the data and of the daily run.

    Fails with 503 and the reasons if the data is stale or the last run failed.
    """
    report = services.check_health()
    if not report.ok:
        raise PennantError(" ".join(report.reasons))
    return to_json_response(report, _NO_STORE_HEADERS)
