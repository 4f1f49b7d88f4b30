"""The features of data sets' photos, by the digests of their files. All libraries share this cache."""

from fuzzytagger.index.database import Database

SCHEMA = "CREATE TABLE IF NOT EXISTS regions (digest BLOB PRIMARY KEY, arrays BLOB NOT NULL);"


class FeatureStore(Database):
    def prepare(self, format: int) -> None:
        self.path.parent.mkdir(parents=True, exist_ok=True)
        self.create(SCHEMA, format)

    def get(self, digest: bytes) -> bytes | None:
        row = self.sql.execute("SELECT arrays FROM regions WHERE digest = ?", (digest,)).fetchone()
        return bytes(row[0]) if row else None

    def put(self, digest: bytes, arrays: bytes) -> None:
        with self.sql:
            self.sql.execute("REPLACE INTO regions VALUES (?, ?)", (digest, arrays))
