export default `
create table "install_settings" (
  "id" int not null,
  "sign_up_open" boolean null,
  "allowed_hosts" jsonb not null,
  "ca" text not null default '', primary key ("id"));

create table "key_check" (
  "id" text not null,
  "sealed" text not null, primary key ("id"));
comment on column "key_check"."sealed" is 'sealed';

create table "person" (
  "id" uuid not null default gen_random_uuid(),
  "name" text not null,
  "email" text not null,
  "password_hash" text not null,
  "admin" boolean not null default false,
  "disabled" boolean not null default false,
  "revision" int not null default 0,
  "created_at" timestamptz not null default clock_timestamp(), primary key ("id"));
alter table "person" add constraint "person_email_unique" unique ("email");

create table "agent" (
  "id" uuid not null default gen_random_uuid(),
  "person_id" uuid not null,
  "name" text not null,
  "origin" text not null,
  "permissions" jsonb not null,
  "scope" jsonb not null,
  "working_set_cap" int not null,
  "idle_days" int not null,
  "harnesses" jsonb not null,
  "created_at" timestamptz not null default clock_timestamp(),
  "revoked_at" timestamptz null, primary key ("id"));
create index "agent_person_id_index" on "agent" ("person_id");

create table "action" (
  "id" uuid not null default gen_random_uuid(),
  "person_id" uuid not null,
  "agent_id" uuid null,
  "agent_name" text null,
  "kind" text not null,
  "subject" text not null,
  "concerns" uuid null,
  "data" jsonb not null,
  "prompt" jsonb not null,
  "state" text not null default 'open',
  "choice" text null,
  "result" jsonb not null,
  "waiters" jsonb not null,
  "announced" boolean not null default false,
  "settled" boolean not null default false,
  "created_at" timestamptz not null default clock_timestamp(),
  "expires_at" timestamptz null, primary key ("id"));
create index "action_person_id_state_created_at_index" on "action" ("person_id", "state", "created_at");
create index "action_agent_id_state_index" on "action" ("agent_id", "state");
create index "action_subject_index" on "action" ("subject");
create index "action_settled_index" on "action" ("settled");

create table "session" (
  "id" text not null,
  "person_id" uuid not null,
  "data" jsonb not null,
  "created_at" timestamptz not null default clock_timestamp(), primary key ("id"));
create index "session_person_id_index" on "session" ("person_id");

create table "token" (
  "hash" text not null,
  "agent_id" uuid not null,
  "prefix" text not null,
  "last_four" text not null,
  "grant_id" text null,
  "trusted" boolean not null default false,
  "permissions" jsonb null,
  "expires_at" timestamptz null, primary key ("hash"));
create index "token_agent_id_index" on "token" ("agent_id");
create index "token_grant_id_index" on "token" ("grant_id");

create table "use" (
  "id" bigserial primary key,
  "person_id" uuid not null,
  "agent_id" uuid not null,
  "token" text not null,
  "door" text not null,
  "action" text not null,
  "result" text not null,
  "at" timestamptz not null);
create index "use_agent_id_at_index" on "use" ("agent_id", "at");
create index "use_person_id_at_index" on "use" ("person_id", "at");

create table "webhook" (
  "id" uuid not null default gen_random_uuid(),
  "person_id" uuid not null,
  "url" text not null,
  "format" text not null, primary key ("id"));
comment on column "webhook"."url" is 'sealed';
alter table "webhook" add constraint "webhook_person_id_unique" unique ("person_id");

alter table "agent" add constraint "agent_person_id_foreign" foreign key ("person_id") references "person" ("id") on delete cascade;

alter table "action" add constraint "action_person_id_foreign" foreign key ("person_id") references "person" ("id") on delete cascade;

alter table "session" add constraint "session_person_id_foreign" foreign key ("person_id") references "person" ("id") on delete cascade;

alter table "token" add constraint "token_agent_id_foreign" foreign key ("agent_id") references "agent" ("id") on delete cascade;

alter table "webhook" add constraint "webhook_person_id_foreign" foreign key ("person_id") references "person" ("id") on delete cascade;
`;
