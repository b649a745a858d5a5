import type { Effect } from '../../proto/capability.ts';
import { segmentsOf } from './address.ts';

const setOf = (words: string) => new Set(words.split(/\s+/));

/** Verbs that name a change wherever they stand. */
const ACTIONS = setOf(`abort activate add append approve associate attach ban buy cancel clear create deactivate del
  delete deregister destroy detach disable disassociate disconnect edit enable erase execute flush insert invalidate
  kick kill logout modify promote purge reboot regenerate reject reload remove rename renew resend reset restart
  restrict revoke save sell send set shutdown submit subscribe terminate toggle truncate unarchive unban unblock
  undelete unfollow uninstall unlink unlock unpin unpublish unregister unset unsubscribe update upsert wipe
  withdraw`);

/** Verbs that are as often the name of something to read: an archive, a post, a run. */
const MAYBE_ACTIONS = setOf(`accept answer apply archive assign authorize block change close confirm copy decline
  deploy drop follow force forward grant import initiate install invite join leave link lock mark merge move mute open
  pause pay pin post publish push put refresh refund register replace reply restore resume retry rotate run start stop
  suspend sync transfer trigger turn upload write`);

const READS = setOf(`browse check count describe download export fetch find get index list load look lookup query read
  retrieve return search show view`);

export const wordsOf = (name: string): string[] =>
  name
    .replace(/([a-z\d])(?=[A-Z])|([A-Z])(?=[A-Z][a-z])/g, '$1$2 ')
    .toLowerCase()
    .split(/[^a-z\d]+/)
    .filter(Boolean);

/** The word where a verb would stand in `sendMessage`, `chat.postMessage`, `jobs:cancel` or `delete.php`. */
function verbOf(name: string): string {
  const bare = name
    .slice(0, 200)
    .replace(/\{[^{}]*\}/g, '')
    .replace(/\.(json|xml|php|aspx?|cgi|do|action|view|html?)$/i, '');
  const last = bare.split(/[.:/=]/).findLast(Boolean) ?? '';
  const words = wordsOf(last);
  const [first = ''] = words;
  // `user_delete`, but not `last-update` or `getUpdate`.
  const trails = !READS.has(first) && /^(delete|remove|destroy|create|send)$/.test(words.at(-1) ?? '');
  if (trails) return 'delete';
  // `deploy_keys` and `merge-requests` are things.
  return MAYBE_ACTIONS.has(first) && /[_-].*[^su]s$/.test(last) ? '' : first;
}

/** Whether a name, with nothing else known of it, is an action. */
export function isAction(name: string): boolean {
  const verb = verbOf(name);
  return ACTIONS.has(verb) || MAYBE_ACTIONS.has(verb);
}

/** The same for a path with its values filled in, where `/delete/7` is an action and `/post/7` is not. */
export function isActionPath(path: string): boolean {
  const segments = segmentsOf(path);
  return isAction(segments.at(-1) ?? '') || ACTIONS.has(verbOf(segments.at(-2) ?? ''));
}

export const effectOfMethod = (method: string): Effect =>
  method === 'GET' || method === 'HEAD' ? 'read' : method === 'DELETE' ? 'destructive' : 'write';

export interface Described {
  method: string;
  path: string;
  operationId?: string;
  summary: string;
  /** Whether the spec gives the path a method that writes too. */
  sharesPath: boolean;
}

/** What an operation of a spec does. A GET that is named as an action writes. */
export function effectOfOperation({ method, path, operationId = '', summary, sharesPath }: Described): Effect {
  if (effectOfMethod(method) !== 'read') return effectOfMethod(method);
  const [opening = '', next = ''] = wordsOf(summary.slice(0, 60));
  const stem = opening.replace(/ies$/, 'y').replace(/(?<=[cs]h)es$|s$/, '');
  const idWords = wordsOf(operationId);
  const describedAsRead = READS.has(stem) || /^execut\w+ .*\b(search|query)/i.test(summary);
  const namedAsRead = idWords.some((word) => READS.has(word));
  // "Updates the user" is an action and "Updates by date" is not.
  const takesObject = /^(an?|the|all|one)$/.test(next);
  const commands = stem === opening ? !/^(of|for|history|status|list)$/.test(next) : takesObject;
  if (ACTIONS.has(stem) && commands && !describedAsRead) return 'write';
  // "Stop all scans" is one too, and "Run a report" is not.
  if (MAYBE_ACTIONS.has(stem) && takesObject && !/\b(search|quer(y|ies)|report|return)/i.test(summary)) return 'write';
  if (ACTIONS.has(verbOf(operationId)) && !describedAsRead && !namedAsRead) return 'write';

  const verb = verbOf(segmentsOf(path).findLast((segment) => !/^\{[^{}]*\}$/.test(segment)) ?? '');
  // Generators put "get" in the id of any GET, so only the summary, or a sibling that does the writing, clears a verb.
  if (ACTIONS.has(verb))
    return (describedAsRead && !summary.includes('/')) || (sharesPath && namedAsRead) ? 'read' : 'write';
  if (!MAYBE_ACTIONS.has(verb) || describedAsRead || (sharesPath && namedAsRead)) return 'read';
  return path.endsWith('}') && stem !== verb ? 'read' : 'write';
}
