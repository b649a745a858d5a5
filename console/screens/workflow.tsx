import { Check, CircleAlert, Clock, Dot, LoaderCircle, Workflow } from 'lucide-react';
import { ButtonLink } from '../ui/button.tsx';
import { Section } from '../ui/page.tsx';
import { Time } from '../ui/time.tsx';
import { useSession } from './session.ts';

const marks = {
  past: <Dot className="size-4 stroke-[5] text-muted" />,
  done: <Check className="size-4 text-good" />,
  running: <LoaderCircle className="size-4 animate-spin text-info" />,
  waiting: <Clock className="size-4 text-warn" />,
  stopped: <CircleAlert className="size-4 text-bad" />,
};

export type StepState = keyof typeof marks;

/** Leads to the pending action that a job or a sync waits on, if there is one. */
export const ReviewRequest = ({ actionId }: { actionId?: string | null }) =>
  actionId && (
    <ButtonLink tone="primary" to={`/actions/${actionId}`}>
      Review the request
    </ButtonLink>
  );

interface StepsProps {
  steps: { text: string; at?: string }[];
  /** How the last step stands. */
  last: StepState;
  workflowId: string;
}

/** What a job or a sync has done so far. */
export function Steps({ steps, last, workflowId }: StepsProps) {
  const { temporal } = useSession();
  const shown = steps.length > 0 ? steps : [{ text: last === 'running' ? 'Starting' : 'No steps were taken' }];
  return (
    <Section
      title="Steps"
      actions={
        temporal && (
          <ButtonLink small icon={Workflow} to={`${temporal}/${encodeURIComponent(workflowId)}`} target="_blank">
            Open in Temporal
          </ButtonLink>
        )
      }
    >
      <ol aria-live="polite" className="card px-4 py-2.5">
        {shown.map(({ text, at }, index) => (
          <li
            key={index}
            className="relative flex gap-3 py-1.5 before:absolute before:top-7 before:-bottom-1 before:left-2 before:-translate-x-1/2 not-last:before:border-l before:border-edge"
          >
            <span className="mt-0.5">{marks[index === shown.length - 1 ? last : 'past']}</span>
            <span className="min-w-0 flex-1">{text}</span>
            <span aria-live="off">{at && <Time at={at} />}</span>
          </li>
        ))}
      </ol>
    </Section>
  );
}
