"""The parts of a library that only the operations which change it need. A search imports none of them."""

from typing import NamedTuple

from fuzzytagger.index.index import Index
from fuzzytagger.index.journal import Journal
from fuzzytagger.library.deferred import DeferredWrites
from fuzzytagger.library.gate import Gate
from fuzzytagger.library.register import Register
from fuzzytagger.library.scan.exclusion import Exclusions
from fuzzytagger.library.sync.presence import Presence
from fuzzytagger.places import Places
from fuzzytagger.settings import Settings


class Parts(NamedTuple):
    journal: Journal
    register: Register
    presence: Presence
    exclusions: Exclusions
    gate: Gate

    @classmethod
    def of(cls, index: Index, places: Places, settings: Settings) -> "Parts":
        register = Register(places.data)
        exclusions = Exclusions(settings.exclude, lambda: [*settings.folders, *register.folders])
        gate = Gate(settings.write, exclusions, DeferredWrites(places.data))
        return cls(Journal.at(index.folder), register, Presence(index, register), exclusions, gate)
