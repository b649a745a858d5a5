import { Circle, CircleCheck } from 'lucide-react';
import type { ReactNode } from 'react';
import { Link } from 'react-router';
import { ActionButton } from '../../ui/form.tsx';
import { useLive } from '../../ui/live.ts';
import { Section } from '../../ui/page.tsx';
import { useSession } from '../session.ts';
import type { Progress } from './checklist.server.ts';

const to = (path: string, text: string) => (
  <Link to={path} className="link">
    {text}
  </Link>
);

const stepsFor = (agentId?: string): Record<keyof Progress, [title: string, how: ReactNode]> => ({
  agent: ['Create an agent', 'Choose New agent, or Connect Claude Code.'],
  harness: [
    'Connect its harness',
    <>
      Paste {agentId ? to(`/agents/${agentId}`, 'its setup') : 'its setup'} into the harness. Its first call ticks this.
    </>,
  ],
  connection: [
    'Connect an API',
    <>
      Tell the agent “Connect GitHub through Graft”, or {to('/connections', 'pick a preset')} and add the agent to it.
    </>,
  ],
  tool: ['Acquire a tool', 'Ask for something like “List my open issues”, then approve the build here.'],
  copy: ['Track a fork', <>{to('/copies', 'Add a copy')}, and get a pull request for each upstream release.</>],
});

export function Checklist({ done, hiddenBy, agentId }: { done: Progress; hiddenBy: unknown; agentId?: string }) {
  const { person } = useSession();
  const shown = hiddenBy !== person.id;
  useLive(shown && 3);
  if (!shown) return null;
  const steps = Object.entries(stepsFor(agentId)).map(
    ([name, step]) => [done[name as keyof Progress], ...step] as const,
  );
  return (
    <Section
      title="Get started"
      lead={`${steps.filter(([ticked]) => ticked).length} of ${steps.length} done. Each step ticks itself.`}
      actions={
        <ActionButton intent="hideChecklist" values={{ personId: person.id }} tone="quiet" small>
          Hide
        </ActionButton>
      }
    >
      <ol className="card divide-y">
        {steps.map(([ticked, title, how]) => (
          <li key={title} className="flex gap-3 px-4 py-3">
            {ticked ? (
              <CircleCheck role="img" aria-label="Done" className="mt-0.5 size-4 shrink-0 text-good" />
            ) : (
              <Circle className="mt-0.5 size-4 shrink-0 text-edge" />
            )}
            <div className="gap-3 lg:flex">
              <p className={`w-40 shrink-0 font-medium ${ticked ? 'text-muted' : ''}`}>{title}</p>
              {!ticked && <p className="text-muted">{how}</p>}
            </div>
          </li>
        ))}
      </ol>
    </Section>
  );
}
