export default `
create table "kept_result" (
  "id" uuid not null default gen_random_uuid(),
  "agent_id" uuid not null,
  "connection_id" uuid not null,
  "content_type" text null,
  "bytes" int not null,
  "content" bytea not null,
  "created_at" timestamptz not null default clock_timestamp(), primary key ("id"));
create index "kept_result_agent_id_index" on "kept_result" ("agent_id");
create index "kept_result_connection_id_index" on "kept_result" ("connection_id");

create table "repair" (
  "id" uuid not null default gen_random_uuid(),
  "tool_id" uuid not null,
  "person_id" uuid not null,
  "open" boolean not null,
  "failed_at" timestamptz not null,
  "input" text null,
  "checked_at" timestamptz null,
  "checked_version" int null,
  "idle_checks" int not null default 0,
  "problem" text null,
  "repaired_version" int null,
  "changes" json null,
  "told" text[] null, primary key ("id"));
alter table "repair" add constraint "repair_tool_id_unique" unique ("tool_id");

alter table "spec" add "digest" text null;

alter table "kept_result" add constraint "kept_result_agent_id_foreign" foreign key ("agent_id") references "agent" ("id") on delete cascade;
alter table "kept_result" add constraint "kept_result_connection_id_foreign" foreign key ("connection_id") references "connection" ("id") on delete cascade;

alter table "repair" add constraint "repair_tool_id_foreign" foreign key ("tool_id") references "tool" ("id") on delete cascade;
alter table "repair" add constraint "repair_person_id_foreign" foreign key ("person_id") references "person" ("id") on delete cascade;
`;
