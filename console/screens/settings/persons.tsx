import { useLoaderData } from 'react-router';
import { getPlan, type Plan, setPlan } from '../../../proto/models.ts';
import { getSettings, listPersons, updatePerson, updateSettings } from '../../../proto/persons.ts';
import { intents, load } from '../../door/graft.server.ts';
import { DialogButton, DialogForm } from '../../ui/dialog.tsx';
import { Input, Pair, Select } from '../../ui/fields.tsx';
import { ActionButton } from '../../ui/form.tsx';
import { Badge } from '../../ui/notice.tsx';
import { Card, Section } from '../../ui/page.tsx';
import { SearchBox } from '../../ui/search.tsx';
import { Table } from '../../ui/table.tsx';
import { Time } from '../../ui/time.tsx';
import { dollars } from '../../ui/words.ts';
import { useSession } from '../session.ts';
import { planNames, planTerms } from './plans.ts';

export { clientAction } from '../../door/outcome.ts';

export const loader = load(async ({ graft, query }) => {
  const [{ signUpOpen }, { items, total }] = await Promise.all([
    graft.call(getSettings, {}),
    graft.call(listPersons, { page: query.page, query: query.query }),
  ]);
  const withPlans = items.map(async (person) => ({ ...person, ...(await graft.call(getPlan, { id: person.id })) }));
  return { signUpOpen, persons: await Promise.all(withPlans), total };
});

export const action = intents({
  async signUp({ graft, form }) {
    const { signUpOpen } = await graft.call(updateSettings, { signUpOpen: form.text('open') === 'true' });
    return signUpOpen ? 'Sign-up opened.' : 'Sign-up closed.';
  },
  async disable({ graft, form }) {
    const person = await graft.call(updatePerson, { id: form.text('id'), disabled: form.text('disabled') === 'true' });
    return `${person.name} is ${person.disabled ? 'disabled, with their agents' : 'enabled'}.`;
  },
  async plan({ graft, form }) {
    await graft.call(setPlan, {
      id: form.text('id'),
      plan: form.text('plan'),
      monthlySyncs: form.optional('monthlySyncs') ?? null,
      monthlySpendUsd: form.text('monthlySpendUsd'),
    });
    return 'Plan saved.';
  },
});

function PlanForm({ id, plan, monthlySyncs, monthlySpendUsd }: Plan & { id: string }) {
  return (
    <DialogForm intent="plan" values={{ id }} submit="Save plan">
      <Select
        name="plan"
        label="Plan"
        options={planNames}
        defaultValue={plan}
        hint={`Free: ${planTerms.free} Premium: ${planTerms.premium}`}
      />
      <Pair>
        <Input
          name="monthlySyncs"
          label="Monthly syncs"
          type="number"
          min={0}
          optional
          placeholder="Unlimited"
          defaultValue={monthlySyncs ?? ''}
        />
        <Input
          name="monthlySpendUsd"
          label="Monthly model spend (USD)"
          type="number"
          min={0}
          step="any"
          defaultValue={monthlySpendUsd}
        />
      </Pair>
    </DialogForm>
  );
}

export default function Persons() {
  const { signUpOpen, persons, total } = useLoaderData<typeof loader>();
  const session = useSession();
  return (
    <>
      <Card>
        <Section
          title={signUpOpen ? 'Sign-up is open' : 'Sign-up is closed'}
          lead={`${signUpOpen ? 'Anyone' : 'Nobody'} who reaches ${session.url} can create an account.`}
          actions={
            <ActionButton intent="signUp" values={{ open: String(!signUpOpen) }}>
              {signUpOpen ? 'Close sign-up' : 'Open sign-up'}
            </ActionButton>
          }
        />
      </Card>
      <Section title="Persons" lead="Every account on this Graft. None sees anything of another's.">
        <SearchBox label="Search persons" />
        <Table
          empty="No name or email matches."
          label="Persons"
          rows={persons}
          total={total}
          columns={{
            Person: ({ name, email, admin, disabled }) => (
              <>
                <span className="mr-2 font-medium">{name}</span>
                {admin && <Badge tone="info">Admin</Badge>}
                {disabled && <Badge tone="bad">Disabled</Badge>}
                <p className="text-xs text-muted">{email}</p>
              </>
            ),
            Plan: ({ plan }) => planNames[plan],
            'Spend this month': ({ spend }) => dollars(spend.usedUsd),
            Joined: ({ createdAt }) => <Time at={createdAt} />,
          }}
          actions={(person) => (
            <>
              {person.id !== session.person.id && (
                <ActionButton intent="disable" values={{ id: person.id, disabled: String(!person.disabled) }} small>
                  {person.disabled ? 'Enable' : 'Disable'}
                </ActionButton>
              )}
              <DialogButton label="Set plan" title={`Plan for ${person.name}`} small>
                <PlanForm {...person} />
              </DialogButton>
            </>
          )}
        />
      </Section>
    </>
  );
}
