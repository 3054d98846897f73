"""Packets on disk. Nothing is written that has not been through redaction."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import dataclass, fields

from ..core.errors import BadInput, clip
from ..core.services import Service, Services
from ..core.storage.database import Database, Row
from .packet import Mode, Packet, clean_all

_MIGRATIONS = [("CREATE TABLE packets (id TEXT PRIMARY KEY, packet TEXT NOT NULL)",)]
_ONE = "SELECT packet FROM packets WHERE id = ?"


@dataclass(frozen=True)
class PacketListing:
    packet_id: str
    ticker: str
    analysis_date: str
    source: str
    rating: str | None


class PacketStore(Service):
    def __init__(self, services: Services) -> None:
        super().__init__(services)
        self._db = Database(self.settings.home / "reviews.db", _MIGRATIONS)

    async def add(self, packet: Packet) -> Packet:
        """The stored packet: an earlier one of the same report keeps its steps and outcomes."""
        await self._db.commit(
            "INSERT OR IGNORE INTO packets VALUES (?, ?)", (packet.packet_id, self._json(packet))
        )
        return await self.load(packet.packet_id)

    async def load(self, packet_id: str) -> Packet:
        return _parse(await self._db.read(_ONE, (packet_id,)), packet_id)

    async def of_run(self, run_id: str, mode: Mode) -> Packet | None:
        rows = await self._db.read(
            "SELECT packet FROM packets WHERE json_extract(packet, '$.run_id') = ? "
            "AND json_extract(packet, '$.mode') = ? ORDER BY rowid LIMIT 1",
            (run_id, mode),
        )
        return _parse(rows, run_id) if rows else None

    @asynccontextmanager
    async def editing(self, packet_id: str) -> AsyncIterator[Packet]:
        async with self._db.write() as tx:
            packet = _parse(list(await tx.execute_fetchall(_ONE, (packet_id,))), packet_id)
            yield packet
            await tx.execute(
                "UPDATE packets SET packet = ? WHERE id = ?", (self._json(packet), packet_id)
            )

    async def listing(self) -> list[PacketListing]:
        """Newest first."""
        columns = ", ".join(f"json_extract(packet, '$.{f.name}')" for f in fields(PacketListing))
        sql = f"SELECT {columns} FROM packets ORDER BY rowid DESC"
        return [PacketListing(*row) for row in await self._db.read(sql)]

    async def aclose(self) -> None:
        await self._db.aclose()

    def _json(self, packet: Packet) -> str:
        cleaned = clean_all(self.settings, packet.model_dump(mode="json"))
        return Packet.model_validate(cleaned).model_dump_json()


def _parse(rows: list[Row], packet_id: str) -> Packet:
    if not rows:
        raise BadInput(f"There is no packet {clip(packet_id)!r}. List the packets, or ingest one.")
    return Packet.model_validate_json(rows[0]["packet"])
