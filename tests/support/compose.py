"""The services of the Compose files, as commands and environments for a machine that has no Docker."""

import re

import yaml

from support.helpers import PROJECT
from support.processes import program

SECRETS = {"FAULTBOOK_WEAVIATE_API_KEY": "a-key-for-the-test", "POSTGRES_PASSWORD": "unused"}


class Compose:
    """`places` has, for each host or path of the containers, what stands in its place here."""

    def __init__(self, places):
        def load(name):
            text = re.sub(
                r"\$\{(\w+):[?-]([^}]*)}", lambda found: SECRETS.get(found[1], found[2]), (PROJECT / name).read_text()
            )
            return yaml.safe_load(text)

        self.base, self.celery, self.places = load("compose.yaml"), load("compose.celery.yaml"), places
        self.dagster_yaml = self.celery["configs"]["dagster"]["content"]

    def _layers(self, service):
        own = self.celery["services"].get(service, {})
        return self.base["services"].get(own.get("extends", {}).get("service", service), {}), own

    def _here(self, text):
        return re.sub("|".join(map(re.escape, self.places)), lambda found: str(self.places[found[0]]), str(text))

    def environment(self, service):
        return {
            name: self._here(value)
            for layer in self._layers(service)
            for name, value in layer.get("environment", {}).items()
        }

    def command(self, service):
        """A service without an entry point of its own has the Dockerfile's."""
        name, *arguments = next(
            (layer["entrypoint"] for layer in reversed(self._layers(service)) if "entrypoint" in layer), ["faultbook"]
        )
        return [program(name), *map(self._here, arguments)]
