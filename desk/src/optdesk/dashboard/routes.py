"""The dashboard's addresses. They are all at one level, so no page needs to hold the token."""

from typing import Annotated

from fastapi import APIRouter, FastAPI, Form, HTTPException, Query
from fastapi.responses import HTMLResponse, RedirectResponse
from fastapi.staticfiles import StaticFiles

from optdesk.dashboard.actions import Actions
from optdesk.dashboard.pages import Pages
from optdesk.drills.scenarios import SCENARIOS
from optdesk.home import Home

Field = Annotated[str, Form()]


def make_app(home: Home) -> FastAPI:
    actions = Actions(home)
    app = FastAPI(openapi_url=None)
    app.include_router(_reading(Pages(home, actions)))
    app.include_router(_acting(actions))
    app.mount("/static", StaticFiles(packages=[("optdesk.dashboard", "static")]))
    return app


def _reading(pages: Pages) -> APIRouter:
    router = APIRouter(default_response_class=HTMLResponse)
    for name, page in (("", pages.desk), ("drills", pages.drills), ("policy", pages.policy)):
        router.add_api_route(f"/{name}", page)

    @router.get("/cycle")
    def cycle(cycle_id: Annotated[str, Query(alias="id")]) -> str:
        return pages.cycle(cycle_id)

    @router.get("/audit")
    def audit(page: Annotated[int, Query(ge=1, le=10**6)] = 1) -> str:
        return pages.audit(page)

    @router.get("/journal")
    def journal(page: Annotated[int, Query(ge=1, le=10**6)] = 1) -> str:
        return pages.journal(page)

    return router


def _acting(actions: Actions) -> APIRouter:
    router = APIRouter()

    @router.post("/run")
    def run(policy: Field, real_money: Annotated[bool, Form()] = False) -> RedirectResponse:
        actions.run_cycle(policy, real_money=real_money)
        return RedirectResponse("./", 303)

    @router.post("/read")
    def read() -> RedirectResponse:
        actions.read_account()
        return RedirectResponse("./", 303)

    @router.post("/drill")
    def drill(name: Field) -> RedirectResponse:
        if not (chosen := [each for each in SCENARIOS if name in (each.name, "all")]):
            raise HTTPException(404, "There is no such drill.")
        actions.drill(chosen)
        return RedirectResponse("drills", 303)

    @router.post("/halt")
    def halt(reason: Field = "") -> RedirectResponse:
        actions.halt(reason)
        return RedirectResponse("./", 303)

    return router
