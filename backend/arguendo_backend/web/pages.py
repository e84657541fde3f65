"""The status page and its buttons."""

import shutil
from io import BytesIO
from pathlib import Path
from tempfile import TemporaryDirectory

from flask import Blueprint, abort, redirect, render_template, request, send_file, url_for
from werkzeug import Response

from arguendo.errors import ArguendoError
from arguendo_backend import datasets
from arguendo_backend.service import Service
from arguendo_backend.status import Status, ago
from arguendo_backend.store import Project, runs, versions
from arguendo_backend.studio.client import Studio
from arguendo_backend.studio.sync import sync
from arguendo_exports.dataset import write_dataset
from arguendo_exports.formats import WRITABLE


def routes(service: Service) -> Blueprint:
    pages = Blueprint("pages", __name__)
    pages.add_app_template_filter(ago)
    store, settings = service.store, service.settings

    def project_at(key: str) -> Project:
        return Project.get(store, key) or abort(404)

    def back_to(project: Project) -> Response:
        return redirect(url_for(".overview", _anchor=project.key), 303)

    @pages.get("/")
    def overview(refusal: str | None = None) -> str:
        return render_template(
            "status.html",
            statuses=[Status(project, settings) for project in Project.where(store)],
            problems=store.problems(),
            refusal=refusal,
            studio_url=settings.label_studio_url,
            formats=WRITABLE,
        )

    @pages.post("/projects/<key>/train")
    def train(key: str) -> Response:
        runs.request(project := project_at(key))
        return back_to(project)

    @pages.post("/projects/<key>/freeze")
    def freeze(key: str) -> Response:
        (project := project_at(key)).update(frozen="undo" not in request.form)
        return back_to(project)

    @pages.post("/projects/<key>/rollback/<int:number>")
    def rollback(key: str, number: int) -> Response:
        versions.roll_back(project := project_at(key), number)
        return back_to(project)

    @pages.post("/projects/<key>/export")
    def export(key: str) -> Response:
        project = project_at(key)
        if not project.gone:
            project = sync(Studio(settings), project, sweep=True)
        dataset = datasets.build(project, url=settings.label_studio_url)
        with TemporaryDirectory() as scratch:
            folder = Path(scratch, f"project-{project.id}")
            write_dataset(dataset, request.form["format"], folder, title=project.title)
            archive = Path(shutil.make_archive(str(folder), "zip", scratch, folder.name))
            return send_file(BytesIO(archive.read_bytes()), None, True, archive.name)

    @pages.errorhandler(ArguendoError)
    def refuse(error: ArguendoError) -> tuple[str, int]:
        return overview(str(error)), 400

    return pages
