export default `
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

alter table "vendor_consent" add constraint "vendor_consent_person_id_foreign" foreign key ("person_id") references "person" ("id") on delete cascade;
alter table "vendor_consent" add constraint "vendor_consent_connection_id_foreign" foreign key ("connection_id") references "connection" ("id") on delete cascade;

alter table "vendor_grant" add constraint "vendor_grant_connection_id_foreign" foreign key ("connection_id") references "connection" ("id") on update cascade on delete cascade;
`;
