import { readdirSync } from 'node:fs';
import { Migration } from '@mikro-orm/migrations';

const folder = new URL('./migrations/', import.meta.url);

/** Each file of the folder default-exports its SQL. They run in the order of their names. */
export const migrationsList = await Promise.all(
  readdirSync(folder)
    .filter((file) => file.endsWith('.js'))
    .sort()
    .map(async (file) => {
      const sql: string = (await import(new URL(file, folder).href)).default;
      return {
        name: file.replace(/\.js$/, ''),
        class: class extends Migration {
          override up(): void {
            this.addSql(sql);
          }
        },
      };
    }),
);
