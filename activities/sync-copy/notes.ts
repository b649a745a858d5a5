import type { NotedChange, StopDetail } from '../../api/copies/entities.ts';
import type { Decided } from '../../api/copies/stops.ts';
import type { ChangeReport } from '../../core/git/types.ts';

function deedOf({ kind, path, by, decision }: Decided): string {
  if (by.kind === 'graft') return `Graft regenerated ${path}`;
  if (decision.kind === 'drop' || decision.kind === 'dismiss') return `${by.name} chose to drop it`;
  if (decision.kind === 'answer') return `${by.name} answered "${decision.option}"${path ? ` for ${path}` : ''}`;
  return `${by.name} ${kind === 'tests' ? 'fixed' : 'resolved'} ${path}`;
}

const sentence = (text: string) => text && `${text[0]?.toUpperCase()}${text.slice(1)}.`;

/** Says of each change why it was dropped, who rewrote it or what it is stuck on. */
export function withNotes(changes: ChangeReport[], decided: Decided[], stops: StopDetail[]): NotedChange[] {
  const deeds = new Map(decided.map((each) => [each.fingerprint, deedOf(each)]));
  const held = Map.groupBy(stops, ({ change }) => change);
  return changes.map((change) => {
    const own = held.get(change.commit) ?? [];
    if (own.length > 0 || change.outcome === 'stuck') {
      const on = own.map((stop) => (stop.type === 'conflict' ? `a conflict in ${stop.path}` : 'a question'));
      const note = `It waits on ${on.join(', ') || 'an earlier change'}.`;
      return { ...change, outcome: 'stuck', stops: own.map(({ fingerprint }) => fingerprint), note };
    }
    const done = sentence(
      [...new Set(change.decisions.flatMap((fingerprint) => deeds.get(fingerprint) ?? []))].join('; '),
    );
    const notes = [
      change.outcome === 'dropped' && change.proof.text,
      done,
      change.group && 'It could not be separated from other changes, and went as one commit with them.',
    ];
    return { ...change, note: notes.filter(Boolean).join(' ') || undefined };
  });
}
