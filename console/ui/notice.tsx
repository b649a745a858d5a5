import { CircleAlert, CircleCheck, Info, TriangleAlert } from 'lucide-react';
import type { ComponentProps, ReactNode } from 'react';

const tones = {
  good: { colors: 'bg-good-soft text-good', icon: CircleCheck },
  warn: { colors: 'bg-warn-soft text-warn', icon: TriangleAlert },
  bad: { colors: 'bg-bad-soft text-bad', icon: CircleAlert },
  info: { colors: 'bg-info-soft text-info', icon: Info },
  neutral: { colors: 'bg-hover text-muted', icon: Info },
};
export type Tone = keyof typeof tones;

export function Notice({ tone, children, ...rest }: { tone: Tone } & ComponentProps<'div'>) {
  const { colors, icon: Icon } = tones[tone];
  return (
    <div className={`flex gap-2.5 rounded-md border border-current/15 px-3 py-2.5 ${colors}`} {...rest}>
      <Icon className="mt-0.5 size-4 shrink-0" />
      <div className="min-w-0 flex-1 whitespace-pre-line text-ink">{children}</div>
    </div>
  );
}

export function Badge({ tone = 'neutral', children }: { tone?: Tone; children: ReactNode }) {
  return (
    <span
      className={`inline-block shrink-0 rounded-full px-2 py-0.5 align-middle text-xs font-medium tracking-normal whitespace-nowrap ${tones[tone].colors}`}
    >
      {children}
    </span>
  );
}

/** Makes the badge for a set of states from each one's tone and label. */
export const badgeOf =
  <State extends string>(looks: Record<State, [Tone, string]>) =>
  ({ of }: { of: State }) => <Badge tone={looks[of][0]}>{looks[of][1]}</Badge>;
