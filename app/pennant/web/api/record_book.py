"""The API route for the greatest collapses and comebacks."""

from fastapi import Response

from pennant.reports.record_book import RecordBook
from pennant.web.api.rendering import CSV_RESPONSES, RendererDep, create_api_router
from pennant.web.dependencies import MLB_ONLY, ModelName, ServicesDep

router = create_api_router("Records")


@router.get(
    "/records",
    name="records",
    response_model=RecordBook,
    responses=CSV_RESPONSES,
    dependencies=MLB_ONLY,
)
def get_record_book(services: ServicesDep, model: ModelName, render: RendererDep) -> Response:
    """The highest playoff odds of teams that missed, and the lowest of teams that got in.

    The figures come with Pennant, and need no stored games. A day that this site has stored
    has the odds of its forecast here.
    """
    return render(services.record_books.load_record_book(model))
