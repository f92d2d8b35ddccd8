from datetime import date

import hotel
import pytest
from pg8000.native import Connection, DatabaseError

NIGHT = date(2030, 6, 1)


@pytest.mark.parametrize("guest", ["Ada", "Grace", "Edsger"])
def test_a_booking_takes_the_room(database: Connection, guest: str) -> None:
    hotel.book(database, "attic", NIGHT, guest)
    assert hotel.free_rooms(database, NIGHT) == ["garden"]


def test_a_room_cannot_be_booked_twice(database: Connection) -> None:
    hotel.book(database, "attic", NIGHT, "Ada")
    with pytest.raises(DatabaseError, match="duplicate key"):
        hotel.book(database, "attic", NIGHT, "Grace")


def test_a_test_may_wreck_its_database(database: Connection) -> None:
    database.run("drop table bookings")
    with pytest.raises(DatabaseError, match="does not exist"):
        hotel.free_rooms(database, NIGHT)
