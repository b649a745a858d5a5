export default `
create table "oauth_grant" (
  "id" uuid not null default gen_random_uuid(),
  "agent_id" uuid not null,
  "client_id" text not null,
  "origins" jsonb not null,
  "permissions" jsonb not null,
  "created_at" timestamptz not null default clock_timestamp(),
  "rotations" int not null default 0,
  "rotated_at" timestamptz null, primary key ("id"));
create index "oauth_grant_agent_id_index" on "oauth_grant" ("agent_id");

create table "oauth_record" (
  "hash" text not null,
  "kind" text not null,
  "payload" text not null,
  "grant_id" uuid null,
  "used" boolean not null default false,
  "expires_at" timestamptz null, primary key ("hash"));
comment on column "oauth_record"."payload" is 'sealed';
create index "oauth_record_grant_id_index" on "oauth_record" ("grant_id");

create table "oauth_authorization" (
  "id" uuid not null default gen_random_uuid(),
  "person_id" uuid not null,
  "interaction" text not null,
  "client" jsonb not null,
  "client_id" text not null,
  "origins" jsonb not null,
  "permissions" jsonb not null,
  "created_at" timestamptz not null default clock_timestamp(),
  "answered" boolean not null default false,
  "grant_id" uuid null, primary key ("id"));
create index "oauth_authorization_interaction_index" on "oauth_authorization" ("interaction");

alter table "oauth_grant" add constraint "oauth_grant_agent_id_foreign" foreign key ("agent_id") references "agent" ("id") on delete cascade;

alter table "oauth_record" add constraint "oauth_record_grant_id_foreign" foreign key ("grant_id") references "oauth_grant" ("id") on delete cascade;

alter table "oauth_authorization" add constraint "oauth_authorization_person_id_foreign" foreign key ("person_id") references "person" ("id") on delete cascade;
alter table "oauth_authorization" add constraint "oauth_authorization_grant_id_foreign" foreign key ("grant_id") references "oauth_grant" ("id") on delete cascade;
`;
