export default `
create table "github_app" (
  "id" text not null,
  "base_url" text not null,
  "keys" text not null,
  "created_at" timestamptz not null default clock_timestamp(), primary key ("id"));
comment on column "github_app"."keys" is 'sealed';

create table "github_account" (
  "git_host_id" uuid not null,
  "app_id" text not null,
  "user_id" bigint not null,
  "login" text not null,
  "installed_on" jsonb not null, primary key ("git_host_id"));

alter table "github_account" add constraint "github_account_git_host_id_foreign" foreign key ("git_host_id") references "git_host" ("id") on update cascade on delete cascade;
alter table "github_account" add constraint "github_account_app_id_foreign" foreign key ("app_id") references "github_app" ("id") on delete cascade;
`;
