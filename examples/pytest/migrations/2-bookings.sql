create table bookings (
  room text references rooms,
  night date,
  guest text not null,
  primary key (room, night)
);
