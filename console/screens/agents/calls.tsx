import type { ReactNode } from 'react';
import { Link } from 'react-router';
import type { Output } from '../../../proto/capability.ts';
import type { countUses, listUses } from '../../../proto/uses.ts';
import { Badge } from '../../ui/notice.tsx';
import { Table } from '../../ui/table.tsx';
import { Time } from '../../ui/time.tsx';
import { count } from '../../ui/words.ts';

type Day = Output<typeof countUses>['items'][number];
type Use = Output<typeof listUses>['items'][number];

const dates = new Intl.DateTimeFormat('en', { month: 'short', day: 'numeric', timeZone: 'UTC' });
const dateOf = (day: Day | undefined) => day && dates.format(new Date(day.day));

export function CallsChart({ days }: { days: Day[] }) {
  const sum = (key: 'calls' | 'errors') => days.reduce((total, day) => total + day[key], 0);
  const most = Math.max(1, ...days.map((day) => day.calls));
  const bar = (value: number, className: string) => {
    const height = value && Math.max(4, (100 * value) / most);
    return <rect x="20%" width="60%" y={`${100 - height}%`} height={`${height}%`} rx={2} className={className} />;
  };
  const legend = (className: string, text: string) => (
    <span className="flex items-center gap-1.5 font-medium">
      <span className={`size-2 rounded-full ${className}`} />
      {text}
    </span>
  );
  return (
    <figure className="card p-4">
      <figcaption className="flex flex-wrap gap-x-4">
        {legend('bg-solid', count(sum('calls'), 'call'))}
        {legend('bg-bad', count(sum('errors'), 'error'))}
        <span className="ml-auto text-muted">Last {days.length} days</span>
      </figcaption>
      <div className="mt-3 flex border-b border-edge">
        {days.map((day) => (
          <svg key={day.day} role="img" className="h-20 min-w-0 flex-1 hover:bg-hover/50">
            <title>{`${dateOf(day)}: ${count(day.calls, 'call')}, ${count(day.errors, 'error')}`}</title>
            {bar(day.calls, 'fill-solid')}
            {day.calls === 0 && bar(most / 100, 'fill-line')}
            {bar(day.errors, 'fill-bad')}
          </svg>
        ))}
      </div>
      <div className="mt-1.5 flex justify-between text-xs text-muted">
        <span>{dateOf(days[0])}</span>
        <span>{dateOf(days.at(-1))}</span>
      </div>
    </figure>
  );
}

export function UsesTable({ uses, empty }: { uses: Use[]; empty: ReactNode }) {
  return (
    <Table
      label="Recent calls"
      rows={uses}
      fold={6}
      empty={empty}
      columns={{
        Action: ({ action }) => <code>{action}</code>,
        Result: ({ result }) => (
          <Badge tone={result === 'ok' ? 'good' : 'bad'}>{result === 'ok' ? 'OK' : result}</Badge>
        ),
        Token: ({ agentId, token }) => (
          <Link to={`/agents/${agentId}`} className="text-muted hover:underline">
            <code>{token}</code>
          </Link>
        ),
        Via: ({ door }) => door.toUpperCase(),
        When: ({ at }) => <Time at={at} />,
      }}
    />
  );
}
