export default `
create table "connection" (
  "id" uuid not null default gen_random_uuid(),
  "person_id" uuid not null,
  "vendor" text not null,
  "settings" jsonb not null,
  "secret" text null,
  "reclassified" jsonb not null,
  "created_at" timestamptz not null default clock_timestamp(), primary key ("id"));
comment on column "connection"."secret" is 'sealed';
alter table "connection" add constraint "connection_person_id_vendor_unique" unique ("person_id", "vendor");

create table "job" (
  "id" uuid not null default gen_random_uuid(),
  "person_id" uuid not null,
  "agent_id" uuid null,
  "connection_id" uuid not null,
  "goal" text not null,
  "operation" text null,
  "module" text null,
  "example" text null,
  "rebuild" boolean not null default false,
  "status" text not null,
  "progress" jsonb not null,
  "report" json not null,
  "draft" json null,
  "created_at" timestamptz not null default clock_timestamp(),
  "changed_at" timestamptz not null default clock_timestamp(), primary key ("id"));
create index "job_person_id_created_at_index" on "job" ("person_id", "created_at");
create index "job_agent_id_status_index" on "job" ("agent_id", "status");
create index "job_status_index" on "job" ("status");

create table "history_entry" (
  "id" bigserial primary key,
  "agent_id" uuid not null,
  "tool" text not null,
  "event" text not null,
  "cause" text not null,
  "at" timestamptz not null default clock_timestamp());
create index "history_entry_agent_id_index" on "history_entry" ("agent_id");

create table "approval" (
  "id" uuid not null default gen_random_uuid(),
  "person_id" uuid not null,
  "agent_id" uuid not null,
  "connection_id" uuid not null,
  "subject" text not null,
  "tool" text null,
  "choice" text not null,
  "request_hash" text null,
  "created_at" timestamptz not null default clock_timestamp(), primary key ("id"));
create index "approval_agent_id_connection_id_index" on "approval" ("agent_id", "connection_id");

create table "spec" (
  "id" uuid not null default gen_random_uuid(),
  "connection_id" uuid not null,
  "person_id" uuid not null,
  "state" text not null,
  "reading" int not null default 1,
  "edition" int not null default 0,
  "text" text null,
  "url" text null,
  "title" text null,
  "operations" int not null default 0,
  "skipped" json null,
  "search_index" text null,
  "problem" text null,
  "read_at" timestamptz null, primary key ("id"));
alter table "spec" add constraint "spec_connection_id_unique" unique ("connection_id");

create table "spec_operation" (
  "connection_id" uuid not null,
  "edition" int not null,
  "key" text not null,
  "operation_id" text null,
  "summary" text not null,
  "effect" text not null,
  "base" text not null,
  "operation" json not null, primary key ("connection_id", "edition", "key"));

create table "tool" (
  "id" uuid not null default gen_random_uuid(),
  "person_id" uuid not null,
  "connection_id" uuid not null,
  "vendor" text not null,
  "name" text not null,
  "version" int not null,
  "operation" text null,
  "description" text not null,
  "effect" text not null,
  "input_schema" json not null,
  "author" text not null,
  "proof" text not null,
  "retired_at" timestamptz null, primary key ("id"));
create index "tool_connection_id_index" on "tool" ("connection_id");
alter table "tool" add constraint "tool_person_id_vendor_name_unique" unique ("person_id", "vendor", "name");

create table "promotion" (
  "id" uuid not null default gen_random_uuid(),
  "agent_id" uuid not null,
  "tool_id" uuid not null,
  "cause" text not null,
  "promoted_at" timestamptz not null default clock_timestamp(),
  "last_used_at" timestamptz null, primary key ("id"));
create index "promotion_tool_id_index" on "promotion" ("tool_id");
alter table "promotion" add constraint "promotion_agent_id_tool_id_unique" unique ("agent_id", "tool_id");

create table "tool_version" (
  "id" uuid not null default gen_random_uuid(),
  "tool_id" uuid not null,
  "version" int not null,
  "definition" json not null,
  "author" text not null,
  "proof" text not null,
  "reason" text not null,
  "created_at" timestamptz not null default clock_timestamp(), primary key ("id"));
alter table "tool_version" add constraint "tool_version_tool_id_version_unique" unique ("tool_id", "version");

alter table "connection" add constraint "connection_person_id_foreign" foreign key ("person_id") references "person" ("id") on delete cascade;

alter table "job" add constraint "job_person_id_foreign" foreign key ("person_id") references "person" ("id") on delete cascade;
alter table "job" add constraint "job_agent_id_foreign" foreign key ("agent_id") references "agent" ("id") on delete cascade;
alter table "job" add constraint "job_connection_id_foreign" foreign key ("connection_id") references "connection" ("id") on delete cascade;

alter table "history_entry" add constraint "history_entry_agent_id_foreign" foreign key ("agent_id") references "agent" ("id") on delete cascade;

alter table "approval" add constraint "approval_person_id_foreign" foreign key ("person_id") references "person" ("id") on delete cascade;
alter table "approval" add constraint "approval_agent_id_foreign" foreign key ("agent_id") references "agent" ("id") on delete cascade;
alter table "approval" add constraint "approval_connection_id_foreign" foreign key ("connection_id") references "connection" ("id") on delete cascade;

alter table "spec" add constraint "spec_connection_id_foreign" foreign key ("connection_id") references "connection" ("id") on delete cascade;
alter table "spec" add constraint "spec_person_id_foreign" foreign key ("person_id") references "person" ("id") on delete cascade;

alter table "spec_operation" add constraint "spec_operation_connection_id_foreign" foreign key ("connection_id") references "connection" ("id") on delete cascade;

alter table "tool" add constraint "tool_person_id_foreign" foreign key ("person_id") references "person" ("id") on delete cascade;
alter table "tool" add constraint "tool_connection_id_foreign" foreign key ("connection_id") references "connection" ("id") on delete cascade;

alter table "promotion" add constraint "promotion_agent_id_foreign" foreign key ("agent_id") references "agent" ("id") on delete cascade;
alter table "promotion" add constraint "promotion_tool_id_foreign" foreign key ("tool_id") references "tool" ("id") on delete cascade;

alter table "tool_version" add constraint "tool_version_tool_id_foreign" foreign key ("tool_id") references "tool" ("id") on delete cascade;
`;
