import { getAgent, listAgents } from '../../proto/agents.ts';
import { Refusal } from '../../proto/errors.ts';
import { listTools, listWorkingSet } from '../../proto/toolbox.ts';
import { type Graft, load } from '../door/graft.server.ts';

async function everyPage<Item>(read: (page: number) => Promise<{ items: Item[]; total: number }>): Promise<Item[]> {
  const all: Item[] = [];
  for (let page = 1; ; page++) {
    const { items, total } = await read(page);
    all.push(...items);
    if (items.length === 0 || all.length >= total) return all;
  }
}

const lists = {
  /** The tools in an agent's scope that are not in its working set. */
  async promotable(graft: Graft, id: string) {
    const [{ scope }, promoted, tools] = await Promise.all([
      graft.call(getAgent, { id }),
      graft.call(listWorkingSet, { id }),
      everyPage((page) => graft.call(listTools, { page })),
    ]);
    const taken = new Set(promoted.items.map((tool) => tool.id));
    return tools
      .filter((tool) => !tool.retiredAt && scope.includes(tool.connectionId) && !taken.has(tool.id))
      .map((tool) => ({ id: tool.id, name: tool.tool }));
  },
  /** The agents that may use a connection. */
  holders: (graft: Graft, connectionId: string) => everyPage((page) => graft.call(listAgents, { page, connectionId })),
  /** Those that may not, though they can use tools. */
  async outsiders(graft: Graft, connectionId: string) {
    const agents = await everyPage((page) => graft.call(listAgents, { page }));
    return agents.filter(
      ({ revokedAt, permissions, scope }) =>
        !revokedAt && permissions.includes('tools') && !scope.includes(connectionId),
    );
  },
};

export type ChoiceList = keyof typeof lists;

/** A list that its own choice had emptied would take the form away before that closed its dialog. */
export const shouldRevalidate = () => false;

/** What a `Picker` offers: names by their ids. */
export const loader = load(async ({ graft, params: { list = '', id = '' } }) => {
  if (!Object.hasOwn(lists, list)) throw new Refusal('not_found', 'No such list.');
  const choices = await lists[list as ChoiceList](graft, id);
  return Object.fromEntries(choices.map((choice) => [choice.id, choice.name]));
});
