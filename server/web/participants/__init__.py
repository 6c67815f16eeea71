"""What a person meets on the way in and out: an invitation, Prolific's link, consent, and their own data."""

from flask import Blueprint

from earmark.server.web.participants import consent, invitation, own_data, prolific, sound_check

blueprint = Blueprint("participants", __name__)
for part in (consent, invitation, own_data, prolific, sound_check):
    blueprint.register_blueprint(part.blueprint)
