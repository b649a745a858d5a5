import { day, hour, minute } from '../../proto/limits.ts';
import { useHydrated } from './hydrated.ts';

const relative = new Intl.RelativeTimeFormat('en');

function describe(moment: Date): string {
  const ahead = moment.getTime() - Date.now();
  const size = Math.abs(ahead);
  if (size < minute) return 'just now';
  if (size < hour) return relative.format(Math.trunc(ahead / minute), 'minute');
  if (size < day) return relative.format(Math.trunc(ahead / hour), 'hour');
  if (size < 30 * day) return relative.format(Math.trunc(ahead / day), 'day');
  return moment.toLocaleDateString('en', { dateStyle: 'medium' });
}

export function Time({ at, never = 'Never' }: { at: string | null | undefined; never?: string }) {
  // Only the browser knows the person's clock and time zone.
  const hydrated = useHydrated();
  if (!at) return <span className="text-muted">{never}</span>;
  const moment = new Date(at);
  return (
    <time
      key={String(hydrated)}
      dateTime={at}
      title={hydrated ? moment.toLocaleString() : undefined}
      className="whitespace-nowrap text-muted"
      suppressHydrationWarning
    >
      {describe(moment)}
    </time>
  );
}
