import { eventually } from '../../support/eventually.ts';
import { sql, withTemporal } from '../../support/graft.ts';

export const CROWD = { agents: 1000, tools: 5000, uses: 1_000_000, waiting: 10_000 };
const WAITING_PER_AGENT = 50;

const inTurns = (count, work) =>
  Promise.all(
    Array.from({ length: 8 }, async (_, first) => {
      for (let at = first; at < count; at += 8) await work(at);
    }),
  );

/** Copies of one tool, which would each take a job to make. Their descriptions differ, as the search must tell them apart. */
const COPY_TOOL = `
  with copies as (
    insert into tool
    select (json_populate_record(tool, json_build_object(
      'id', gen_random_uuid(), 'name', name || '_' || n, 'operation', operation || '/' || n,
      'description', description || ' of ' || md5(n::text)))).*
    from tool, generate_series(1, $2) as n where id = $1 returning id)
  insert into tool_version
  select (json_populate_record(tool_version, json_build_object('id', gen_random_uuid(), 'tool_id', copies.id))).*
  from tool_version, copies where tool_id = $1`;

/** A tenth of the rows are the timed agent's; all lie in the last 80 days. */
const ADD_USES = `
  insert into "use" (person_id, agent_id, token, door, action, result, at)
  select $1, case when n % 10 = 0 then $2::uuid else ($3::uuid[])[n % cardinality($3::uuid[]) + 1] end,
    'graft_…', 'mcp', 'notes__list_notes', 'ok', now() - interval '80 days' * (1 - n::float / $4)
  from generate_series(1, $4::int) as n`;

/** Gives one person all of a large install. Agents and waiting workflows are made through the doors. */
export async function crowd(graft, { person, vendor, ids }) {
  const agents = [];
  await inTurns(CROWD.agents, async (at) => agents.push(await person.newAgent({ name: `Agent ${at}` })));
  await sql(graft, COPY_TOOL, [ids.toolId, CROWD.tools]);
  await sql(graft, ADD_USES, [person.id, ids.agentId, agents.map(({ id }) => id), CROWD.uses]);
  await inTurns(CROWD.waiting, (at) =>
    agents[Math.floor(at / WAITING_PER_AGENT)].rest.call('POST /connection-requests', {
      ...{ vendor: `vendor${at}`, baseUrl: vendor.url, scheme: 'none' },
    }),
  );
  await sql(graft, 'update person set revision = revision + 1');
  await withTemporal(graft, async ({ workflow }) => {
    const [{ id }] = await sql(graft, 'select id from action order by created_at desc limit 1');
    const last = workflow.getHandle(`pendingAction-${id}`);
    const waiting = async () =>
      (await workflow.count('ExecutionStatus = "Running"')).count >= CROWD.waiting &&
      (await last.fetchHistory()).events.some(({ timerStartedEventAttributes }) => timerStartedEventAttributes);
    await eventually(waiting, { timeout: 1_200_000, interval: 2000 });
  });
  await sql(graft, 'vacuum analyze');
}
