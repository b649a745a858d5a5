export default `
create table "monthly_syncs" (
  "id" uuid not null default gen_random_uuid(),
  "person_id" uuid not null,
  "month" timestamptz not null,
  "used" int not null, primary key ("id"));
alter table "monthly_syncs" add constraint "monthly_syncs_person_id_month_unique" unique ("person_id", "month");

create table "git_host" (
  "id" uuid not null default gen_random_uuid(),
  "person_id" uuid not null,
  "forge" text not null,
  "base_url" text not null,
  "username" text null,
  "secret" text null,
  "created_at" timestamptz not null default clock_timestamp(), primary key ("id"));
comment on column "git_host"."secret" is 'sealed';
alter table "git_host" add constraint "git_host_person_id_base_url_unique" unique ("person_id", "base_url");

create table "copy" (
  "id" uuid not null default gen_random_uuid(),
  "person_id" uuid not null,
  "repo" text not null,
  "repo_key" text not null,
  "name" text not null,
  "branch" text not null,
  "upstream" text null,
  "upstream_trusted" boolean not null default false,
  "set_by_person" boolean not null default false,
  "typed_base" text null,
  "base" jsonb null,
  "landing" jsonb null,
  "tip" text null,
  "tag_pattern" text null,
  "range" text null,
  "resolver" text not null,
  "test_command" text null,
  "install_command" text null,
  "test_env" text null,
  "accept_untested" boolean not null default false,
  "approved" jsonb not null,
  "paused" boolean not null default false,
  "revision" int not null default 0,
  "changes" jsonb null,
  "webhook_secret" text null,
  "watched_at" timestamptz null,
  "watch_problem" text null,
  "created_at" timestamptz not null default clock_timestamp(), primary key ("id"));
comment on column "copy"."test_env" is 'sealed';
comment on column "copy"."webhook_secret" is 'sealed';
create index "copy_repo_key_index" on "copy" ("repo_key");
alter table "copy" add constraint "copy_person_id_repo_key_branch_unique" unique ("person_id", "repo_key", "branch");

create table "stop" (
  "id" uuid not null default gen_random_uuid(),
  "copy_id" uuid not null,
  "person_id" uuid not null,
  "sync_id" uuid not null,
  "met_at" timestamptz not null default clock_timestamp(),
  "fingerprint" text not null,
  "state" text not null,
  "type" text not null,
  "kind" text not null,
  "path" text null,
  "text" text not null,
  "options" jsonb not null,
  "change" jsonb not null,
  "position" int not null,
  "detail" jsonb not null,
  "decision" jsonb null,
  "decided_by" jsonb null,
  "decided_at" timestamptz null,
  "failure" text null, primary key ("id"));
create index "stop_person_id_index" on "stop" ("person_id");
alter table "stop" add constraint "stop_copy_id_fingerprint_unique" unique ("copy_id", "fingerprint");

create table "sync" (
  "id" uuid not null default gen_random_uuid(),
  "copy_id" uuid not null,
  "person_id" uuid not null,
  "trigger" text not null,
  "agent" jsonb null,
  "state" text not null default 'running',
  "summary" text not null,
  "reason" text null,
  "error" text null,
  "steps" jsonb not null,
  "counted" boolean not null default false,
  "revision" int not null default 0,
  "base" jsonb null,
  "tip" text null,
  "release" jsonb null,
  "changes" jsonb not null,
  "commit" text null,
  "tree" text null,
  "start" text null,
  "approvals" jsonb not null,
  "bundle" bytea null,
  "tests" jsonb null,
  "tested_tree" text null,
  "test_key" text null,
  "log" text null,
  "model_failures" int not null default 0,
  "action_id" uuid null,
  "branch" text null,
  "pull_request" jsonb null,
  "delivery" text null,
  "created_at" timestamptz not null default clock_timestamp(),
  "ended_at" timestamptz null, primary key ("id"));
create index "sync_copy_id_created_at_index" on "sync" ("copy_id", "created_at");
create unique index "sync_one_at_a_time" on "sync" ("copy_id") where "ended_at" is null;

alter table "monthly_syncs" add constraint "monthly_syncs_person_id_foreign" foreign key ("person_id") references "person" ("id") on delete cascade;

alter table "git_host" add constraint "git_host_person_id_foreign" foreign key ("person_id") references "person" ("id") on delete cascade;

alter table "copy" add constraint "copy_person_id_foreign" foreign key ("person_id") references "person" ("id") on delete cascade;

alter table "stop" add constraint "stop_copy_id_foreign" foreign key ("copy_id") references "copy" ("id") on delete cascade;
alter table "stop" add constraint "stop_person_id_foreign" foreign key ("person_id") references "person" ("id") on delete cascade;

alter table "sync" add constraint "sync_copy_id_foreign" foreign key ("copy_id") references "copy" ("id") on delete cascade;
alter table "sync" add constraint "sync_person_id_foreign" foreign key ("person_id") references "person" ("id") on delete cascade;
alter table "sync" add constraint "sync_pushes_what_was_tested" check (branch is null or (tested_tree = tree) is true);
`;
