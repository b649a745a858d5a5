import type { CopyView, Resolver } from '../../../proto/copies.ts';
import type { Submission } from '../../door/submission.server.ts';
import { Checkbox, Input, Pair, Select, TextArea } from '../../ui/fields.tsx';

const texts = ['upstream', 'base', 'tagPattern', 'range', 'testCommand', 'installCommand'] as const;

/** What the form changes. A setting that it leaves as it was is not sent, so that what is detected stays detected. */
export function settingsIn(form: Submission, copy?: CopyView) {
  const was = { ...copy, base: '' };
  const typed = (name: string) => form.text(name).trim().replaceAll('\r\n', '\n');
  const changed = texts.filter((name) => typed(name) !== (was[name] ?? ''));
  const replacesVariables = form.optional('testEnv') || form.checked('clearEnv');
  return {
    ...Object.fromEntries(changed.map((name) => [name, typed(name)])),
    testEnv: replacesVariables ? form.pairs('testEnv', '=') : undefined,
    resolver: form.text('resolver'),
    acceptUntested: form.checked('acceptUntested'),
  };
}

const detected = { optional: true, placeholder: 'Detected' };

export function FollowingFields({ copy }: { copy?: CopyView }) {
  return (
    <Pair>
      <Input name="upstream" label="Upstream" defaultValue={copy?.upstream ?? ''} {...detected} />
      <Input name="base" label="Base" hint="The upstream tag or commit that the branch sits on." {...detected} />
      <Input
        name="tagPattern"
        label="Tag pattern"
        defaultValue={copy?.tagPattern ?? ''}
        hint="Which tags are releases, such as v*."
        {...detected}
      />
      <Input
        name="range"
        label="Version range"
        defaultValue={copy?.range ?? ''}
        hint="Such as <3, to stay on a major version."
        optional
        placeholder="Any stable release"
      />
    </Pair>
  );
}

const resolvers: Record<Resolver, string> = { model: "Graft's model", agent: 'An agent, or you' };

export function TestFields({ copy }: { copy?: CopyView }) {
  const variables = copy?.testEnv.join(', ');
  return (
    <>
      <Pair>
        <TextArea
          name="installCommand"
          label="Install command"
          rows={1}
          defaultValue={copy?.installCommand ?? ''}
          {...detected}
        />
        <TextArea
          name="testCommand"
          label="Test command"
          rows={1}
          defaultValue={copy?.testCommand ?? ''}
          {...detected}
        />
      </Pair>
      <TextArea
        name="testEnv"
        label="Environment variables"
        optional
        rows={2}
        placeholder="NAME=value"
        hint={variables ? `Now set: ${variables}. What you enter replaces them all.` : 'One on each line.'}
      />
      {variables && <Checkbox name="clearEnv" label="Remove the variables that are set" />}
      <Checkbox
        name="acceptUntested"
        label="Accept untested clean carries"
        hint="Applies only while the copy has no tests. A rewritten change always needs them."
        defaultChecked={copy?.acceptUntested}
      />
      <Select name="resolver" label="Who resolves conflicts" options={resolvers} defaultValue={copy?.resolver} />
    </>
  );
}
