// PostgreSQL's default compression takes longer over these large values than all the rest of storing them.
export default `
do $$ begin
  alter table "kept_result" alter "content" set compression lz4;
  alter table "spec" alter "search_index" set compression lz4, alter "text" set compression lz4;
  alter table "spec_operation" alter "operation" set compression lz4;
exception when feature_not_supported then null;
end $$;
`;
