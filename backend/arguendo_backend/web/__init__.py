"""The Flask app. It only uses the store, so it answers at once whatever the models do."""

import sqlite3

from flask import Flask, Response, jsonify
from pydantic import ValidationError
from werkzeug.exceptions import HTTPException

from arguendo.errors import ArguendoError, describe
from arguendo_backend.failures import explain
from arguendo_backend.service import Service
from arguendo_backend.web import access, pages, protocol


def create_app(service: Service) -> Flask:
    app = Flask(__name__)
    app.config["MAX_CONTENT_LENGTH"] = access.LARGEST_REQUEST
    access.guard(app, service.settings)
    app.register_blueprint(protocol.routes(service))
    app.register_blueprint(pages.routes(service))

    app.register_error_handler(ArguendoError, lambda error: _refuse(str(error), 400))
    app.register_error_handler(ValidationError, lambda error: _refuse(describe(error), 400))
    app.register_error_handler(RecursionError, lambda _: _refuse("Nested too deeply.", 400))
    app.register_error_handler(HTTPException, lambda e: _refuse(e.description, e.code))
    for failure in sqlite3.DatabaseError, OSError:
        app.register_error_handler(failure, lambda error: _refuse(explain(error), 503))
    return app


def _refuse(message: str, status: int) -> tuple[Response, int]:
    return jsonify(error=message), status
