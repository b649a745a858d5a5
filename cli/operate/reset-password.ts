import { hashPassword, newPassword } from '../../api/persons/passwords.ts';
import { readEnvironment } from '../../proto/environment.ts';
import { Refusal } from '../../proto/errors.ts';
import { withRecords } from '../data/database.ts';

const RESET = `
  with changed as (update person set password_hash = $2 where email = $1 returning id),
    ended as (delete from session where person_id in (select id from changed)),
    unlocked as (delete from rate where key = 'sign-in:' || $1)
  select id from changed`;

/** Gives a person a generated password, which unlike a typed one stays out of the shell's history. */
export async function resetPassword(typed: string): Promise<void> {
  const email = typed.trim().toLowerCase();
  const password = newPassword();
  await withRecords(readEnvironment(process.env), async ({ client }) => {
    if ((await client.query(RESET, [email, await hashPassword(password)])).rowCount) return;
    const { rows } = await client.query<{ email: string }>('select email from person where admin');
    const admins = rows.map((admin) => admin.email).join(', ');
    throw new Refusal('not_found', `No person has the email ${email}. Check its spelling; the admin's is ${admins}.`);
  });
  console.log(`${email} is signed out everywhere, and now has the password ${password}`);
}
