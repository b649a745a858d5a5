import { load } from '../door/graft.server.ts';
import { countWaiting } from './waiting.server.ts';

export const loader = load(async ({ graft }) => Response.json(await countWaiting(graft)));
