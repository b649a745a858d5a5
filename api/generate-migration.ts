// Writes the migration that takes the schema to the entities as they now are. It works in a scratch database
// on the server of DATABASE_URL: node dist/api/generate-migration.js <name>
import 'reflect-metadata';
import { writeFile } from 'node:fs/promises';
import { Client } from 'pg';
import './app.module.ts';
import { openOrm } from './database/open.ts';
import { required } from './platform/environment.ts';

const server = new Client(required('DATABASE_URL'));
const scratch = `graft_scratch_${process.pid}`;
await server.connect();
await server.query(`create database ${scratch}`);
const orm = await openOrm(Object.assign(new URL(required('DATABASE_URL')), { pathname: scratch }).href);
try {
  await orm.migrator.up();
  const sql = (await orm.schema.getUpdateSchemaSQL({ wrap: false })).trim();
  const file = `api/database/migrations/${new Date().toISOString().replace(/[-:]|\..*/g, '')}-${process.argv[2]}.ts`;
  if (sql) await writeFile(file, `export default \`\n${sql.replaceAll(/(?<=[(,]) ?(?="\w+" \w)/g, '\n  ')}\n\`;\n`);
  console.log(sql ? `Wrote ${file}` : 'The schema already matches the entities.');
} finally {
  await orm.close();
  await server.query(`drop database ${scratch}`);
  await server.end();
}
