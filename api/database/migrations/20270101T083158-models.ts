export default `
create table "own_model" (
  "person_id" uuid not null,
  "provider" text not null,
  "model" text not null,
  "base_url" text not null,
  "key" text not null, primary key ("person_id"));
comment on column "own_model"."key" is 'sealed';

create table "person_plan" (
  "person_id" uuid not null,
  "plan" text null,
  "monthly_syncs" int null,
  "monthly_spend_usd" double precision null, primary key ("person_id"));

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

alter table "own_model" add constraint "own_model_person_id_foreign" foreign key ("person_id") references "person" ("id") on update cascade on delete cascade;

alter table "person_plan" add constraint "person_plan_person_id_foreign" foreign key ("person_id") references "person" ("id") on update cascade on delete cascade;

alter table "spend" add constraint "spend_person_id_foreign" foreign key ("person_id") references "person" ("id") on delete cascade;
`;
