// Unlogged, as every call writes here and a crash may forget a minute's counts.
export default `
create unlogged table "rate" ("key" text primary key, "count" int not null, "resets_at" timestamptz not null)
  with (fillfactor = 50);
`;
