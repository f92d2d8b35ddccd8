create table accounts (
  name text primary key,
  balance integer not null check (balance >= 0)
);
insert into accounts values ('shop', 0), ('customer', 100);
