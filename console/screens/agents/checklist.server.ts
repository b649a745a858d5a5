import { createCookie, redirect } from 'react-router';
import { listAgents } from '../../../proto/agents.ts';
import { listCopies } from '../../../proto/copies.ts';
import { day, second } from '../../../proto/limits.ts';
import { listTools } from '../../../proto/toolbox.ts';
import type { Visit } from '../../door/graft.server.ts';

/** Holds the id of the person who put the checklist away in this browser. */
const hidden = createCookie('graft_checklist', { httpOnly: true, sameSite: 'lax', maxAge: (400 * day) / second });

export type Progress = Record<'agent' | 'harness' | 'connection' | 'tool' | 'copy', boolean>;

/** What the person has done so far, read from their records; undefined once all is done. */
export async function progressOf({ graft, request }: Visit, connections: number) {
  const [agents, tools, copies] = await Promise.all([
    graft.call(listAgents, {}),
    graft.call(listTools, {}),
    graft.call(listCopies, {}),
  ]);
  const done: Progress = {
    agent: agents.total > 0,
    harness: agents.items.some(({ lastUsedAt }) => lastUsedAt),
    connection: connections > 0,
    tool: tools.total > 0,
    copy: copies.total > 0,
  };
  if (Object.values(done).every(Boolean)) return undefined;
  const hiddenBy: unknown = await hidden.parse(request.headers.get('cookie'));
  return { done, hiddenBy, agentId: agents.items[0]?.id };
}

export const hideChecklist = async (personId: string) =>
  redirect('/agents', { headers: { 'Set-Cookie': await hidden.serialize(personId) } });
