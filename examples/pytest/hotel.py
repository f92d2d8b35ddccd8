"""The application under test."""

from datetime import date
from pathlib import Path

from pg8000.native import Connection


def connect(host: str, port: int) -> Connection:
    return Connection("postgres", host=host, port=port)


def migrate(connection: Connection) -> None:
    for script in sorted(Path(__file__).with_name("migrations").glob("*.sql")):
        connection.run(script.read_text())


def book(connection: Connection, room: str, night: date, guest: str) -> None:
    connection.run("insert into bookings values (:room, :night, :guest)", room=room, night=night, guest=guest)


def free_rooms(connection: Connection, night: date) -> list[str]:
    rows = connection.run("select name from rooms except select room from bookings where night = :night order by 1", night=night)
    return [name for name, in rows]
