import { useLoaderData } from 'react-router';
import { getUsage } from '../../../proto/copies.ts';
import { getModel } from '../../../proto/models.ts';
import { load } from '../../door/graft.server.ts';
import { Section } from '../../ui/page.tsx';
import { count, dollars, number } from '../../ui/words.ts';
import { planNames, planTerms } from './plans.ts';

export const loader = load(async ({ graft }) => {
  const [{ syncs }, { plan, spend }] = await Promise.all([graft.call(getUsage, {}), graft.call(getModel, {})]);
  return { syncs, spend, plan: plan.plan };
});

function Figure({ label, value, note }: { label: string; value: string; note: string }) {
  return (
    <div className="card p-4">
      <dt className="text-muted">{label}</dt>
      <dd className="my-1 text-2xl font-semibold tracking-tight tabular-nums">{value}</dd>
      <dd className="text-xs text-muted">{note}</dd>
    </div>
  );
}

export default function Usage() {
  const { syncs, spend, plan } = useLoaderData<typeof loader>();
  return (
    <Section
      title="Usage"
      lead={`This calendar month, in UTC. Models used ${count(spend.inputTokens + spend.outputTokens, 'token')}; spend is estimated from list prices.`}
    >
      <dl className="grid grid-cols-2 gap-3 lg:grid-cols-4">
        <Figure label="Plan" value={planNames[plan]} note={planTerms[plan]} />
        <Figure
          label="Syncs"
          value={number(syncs.used)}
          note={syncs.limit === null ? 'No limit' : `Of ${number(syncs.limit)} a month`}
        />
        <Figure
          label="On the operator's key"
          value={dollars(spend.usedUsd)}
          note={`Of ${dollars(spend.limitUsd)} a month`}
        />
        <Figure
          label="On your own key"
          value={dollars(spend.ownKeyUsd)}
          note={spend.ownKey ? 'No limit' : 'You have not set one'}
        />
      </dl>
    </Section>
  );
}
