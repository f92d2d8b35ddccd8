create table doctors (name text primary key, on_call boolean);
insert into doctors values ('alice', true), ('bob', true);
