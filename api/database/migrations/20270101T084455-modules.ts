export default `
create table "paused_run" (
  "id" text not null,
  "agent_id" uuid not null,
  "connection_id" uuid not null,
  "input" text not null,
  "journal" text not null,
  "wrote" boolean not null,
  "action_id" uuid null,
  "paused_at" timestamptz not null,
  "resumed_at" timestamptz null, primary key ("id"));
comment on column "paused_run"."input" is 'sealed';
comment on column "paused_run"."journal" is 'sealed';
create index "paused_run_agent_id_index" on "paused_run" ("agent_id");
create index "paused_run_connection_id_index" on "paused_run" ("connection_id");

alter table "job" add "notes" json not null default '{}';

alter table "paused_run" add constraint "paused_run_agent_id_foreign" foreign key ("agent_id") references "agent" ("id") on delete cascade;
alter table "paused_run" add constraint "paused_run_connection_id_foreign" foreign key ("connection_id") references "connection" ("id") on delete cascade;
`;
