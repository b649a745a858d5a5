export default `
create table "github_app" (
  "id" text not null,
  "base_url" text not null,
  "keys" text not null,
  "created_at" timestamptz not null default clock_timestamp(), primary key ("id"));
comment on column "github_app"."keys" is 'sealed';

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

create table "own_model" (
  "person_id" uuid not null,
  "provider" text not null,
  "model" text not null,
  "base_url" text not null,
  "key" text not null, primary key ("person_id"));
comment on column "own_model"."key" is 'sealed';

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

create table "github_account" (
  "git_host_id" uuid not null,
  "app_id" text not null,
  "user_id" bigint not null,
  "login" text not null,
  "installed_on" jsonb not null, primary key ("git_host_id"));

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
  "notes" json not null default '{}',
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

create table "person_plan" (
  "person_id" uuid not null,
  "plan" text null,
  "monthly_syncs" int null,
  "monthly_spend_usd" double precision null, primary key ("person_id"));

create table "session" (
  "id" text not null,
  "person_id" uuid not null,
  "data" jsonb not null,
  "created_at" timestamptz not null default clock_timestamp(), primary key ("id"));
create index "session_person_id_index" on "session" ("person_id");

create table "spec" (
  "id" uuid not null default gen_random_uuid(),
  "connection_id" uuid not null,
  "person_id" uuid not null,
  "state" text not null,
  "reading" int not null default 1,
  "edition" int not null default 0,
  "text" text null,
  "url" text null,
  "digest" text null,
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

create table "spend" (
  "id" uuid not null default gen_random_uuid(),
  "person_id" uuid not null,
  "purpose" text not null,
  "subject" text not null,
  "own_key" boolean not null,
  "model" text not null,
  "input_tokens" int not null default 0,
  "output_tokens" int not null default 0,
  "cost_usd" double precision not null,
  "at" timestamptz not null default clock_timestamp(), primary key ("id"));
create index "spend_person_id_at_index" on "spend" ("person_id", "at");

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

create table "vendor_consent" (
  "id" text not null,
  "person_id" uuid not null,
  "connection_id" uuid not null,
  "terms" text not null,
  "verifier" text not null,
  "created_at" timestamptz not null default clock_timestamp(), primary key ("id"));
comment on column "vendor_consent"."verifier" is 'sealed';

create table "vendor_grant" (
  "connection_id" uuid not null,
  "terms" text not null,
  "tokens" text null,
  "dead" boolean not null default false,
  "leased_until" timestamptz null, primary key ("connection_id"));
comment on column "vendor_grant"."tokens" is 'sealed';

create table "webhook" (
  "id" uuid not null default gen_random_uuid(),
  "person_id" uuid not null,
  "url" text not null,
  "format" text not null, primary key ("id"));
comment on column "webhook"."url" is 'sealed';
alter table "webhook" add constraint "webhook_person_id_unique" unique ("person_id");

alter table "own_model" add constraint "own_model_person_id_foreign" foreign key ("person_id") references "person" ("id") on update cascade on delete cascade;

alter table "monthly_syncs" add constraint "monthly_syncs_person_id_foreign" foreign key ("person_id") references "person" ("id") on delete cascade;

alter table "git_host" add constraint "git_host_person_id_foreign" foreign key ("person_id") references "person" ("id") on delete cascade;

alter table "github_account" add constraint "github_account_git_host_id_foreign" foreign key ("git_host_id") references "git_host" ("id") on update cascade on delete cascade;
alter table "github_account" add constraint "github_account_app_id_foreign" foreign key ("app_id") references "github_app" ("id") on delete cascade;

alter table "copy" add constraint "copy_person_id_foreign" foreign key ("person_id") references "person" ("id") on delete cascade;

alter table "connection" add constraint "connection_person_id_foreign" foreign key ("person_id") references "person" ("id") on delete cascade;

alter table "agent" add constraint "agent_person_id_foreign" foreign key ("person_id") references "person" ("id") on delete cascade;

alter table "paused_run" add constraint "paused_run_agent_id_foreign" foreign key ("agent_id") references "agent" ("id") on delete cascade;
alter table "paused_run" add constraint "paused_run_connection_id_foreign" foreign key ("connection_id") references "connection" ("id") on delete cascade;

alter table "oauth_grant" add constraint "oauth_grant_agent_id_foreign" foreign key ("agent_id") references "agent" ("id") on delete cascade;

alter table "oauth_record" add constraint "oauth_record_grant_id_foreign" foreign key ("grant_id") references "oauth_grant" ("id") on delete cascade;

alter table "oauth_authorization" add constraint "oauth_authorization_person_id_foreign" foreign key ("person_id") references "person" ("id") on delete cascade;
alter table "oauth_authorization" add constraint "oauth_authorization_grant_id_foreign" foreign key ("grant_id") references "oauth_grant" ("id") on delete cascade;

alter table "kept_result" add constraint "kept_result_agent_id_foreign" foreign key ("agent_id") references "agent" ("id") on delete cascade;
alter table "kept_result" add constraint "kept_result_connection_id_foreign" foreign key ("connection_id") references "connection" ("id") on delete cascade;

alter table "job" add constraint "job_person_id_foreign" foreign key ("person_id") references "person" ("id") on delete cascade;
alter table "job" add constraint "job_agent_id_foreign" foreign key ("agent_id") references "agent" ("id") on delete cascade;
alter table "job" add constraint "job_connection_id_foreign" foreign key ("connection_id") references "connection" ("id") on delete cascade;

alter table "history_entry" add constraint "history_entry_agent_id_foreign" foreign key ("agent_id") references "agent" ("id") on delete cascade;

alter table "approval" add constraint "approval_person_id_foreign" foreign key ("person_id") references "person" ("id") on delete cascade;
alter table "approval" add constraint "approval_agent_id_foreign" foreign key ("agent_id") references "agent" ("id") on delete cascade;
alter table "approval" add constraint "approval_connection_id_foreign" foreign key ("connection_id") references "connection" ("id") on delete cascade;

alter table "action" add constraint "action_person_id_foreign" foreign key ("person_id") references "person" ("id") on delete cascade;

alter table "person_plan" add constraint "person_plan_person_id_foreign" foreign key ("person_id") references "person" ("id") on update cascade on delete cascade;

alter table "session" add constraint "session_person_id_foreign" foreign key ("person_id") references "person" ("id") on delete cascade;

alter table "spec" add constraint "spec_connection_id_foreign" foreign key ("connection_id") references "connection" ("id") on delete cascade;
alter table "spec" add constraint "spec_person_id_foreign" foreign key ("person_id") references "person" ("id") on delete cascade;

alter table "spec_operation" add constraint "spec_operation_connection_id_foreign" foreign key ("connection_id") references "connection" ("id") on delete cascade;

alter table "spend" add constraint "spend_person_id_foreign" foreign key ("person_id") references "person" ("id") on delete cascade;

alter table "stop" add constraint "stop_copy_id_foreign" foreign key ("copy_id") references "copy" ("id") on delete cascade;
alter table "stop" add constraint "stop_person_id_foreign" foreign key ("person_id") references "person" ("id") on delete cascade;

alter table "sync" add constraint "sync_copy_id_foreign" foreign key ("copy_id") references "copy" ("id") on delete cascade;
alter table "sync" add constraint "sync_person_id_foreign" foreign key ("person_id") references "person" ("id") on delete cascade;
alter table "sync" add constraint "sync_pushes_what_was_tested" check (branch is null or (tested_tree = tree) is true);

alter table "token" add constraint "token_agent_id_foreign" foreign key ("agent_id") references "agent" ("id") on delete cascade;

alter table "tool" add constraint "tool_person_id_foreign" foreign key ("person_id") references "person" ("id") on delete cascade;
alter table "tool" add constraint "tool_connection_id_foreign" foreign key ("connection_id") references "connection" ("id") on delete cascade;

alter table "repair" add constraint "repair_tool_id_foreign" foreign key ("tool_id") references "tool" ("id") on delete cascade;
alter table "repair" add constraint "repair_person_id_foreign" foreign key ("person_id") references "person" ("id") on delete cascade;

alter table "promotion" add constraint "promotion_agent_id_foreign" foreign key ("agent_id") references "agent" ("id") on delete cascade;
alter table "promotion" add constraint "promotion_tool_id_foreign" foreign key ("tool_id") references "tool" ("id") on delete cascade;

alter table "tool_version" add constraint "tool_version_tool_id_foreign" foreign key ("tool_id") references "tool" ("id") on delete cascade;

alter table "vendor_consent" add constraint "vendor_consent_person_id_foreign" foreign key ("person_id") references "person" ("id") on delete cascade;
alter table "vendor_consent" add constraint "vendor_consent_connection_id_foreign" foreign key ("connection_id") references "connection" ("id") on delete cascade;

alter table "vendor_grant" add constraint "vendor_grant_connection_id_foreign" foreign key ("connection_id") references "connection" ("id") on update cascade on delete cascade;

alter table "webhook" add constraint "webhook_person_id_foreign" foreign key ("person_id") references "person" ("id") on delete cascade;
`;
