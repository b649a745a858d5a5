import { redirect, useLoaderData } from 'react-router';
import type { Output } from '../../../proto/capability.ts';
import { limits } from '../../../proto/limits.ts';
import {
  answerQuestion,
  type ConflictView,
  dropChange,
  getConflict,
  submitResolution,
  version,
} from '../../../proto/stops.ts';
import { intents, load } from '../../door/graft.server.ts';
import { invalid } from '../../door/submission.server.ts';
import { ButtonLink } from '../../ui/button.tsx';
import { Code } from '../../ui/code.tsx';
import { Confirm } from '../../ui/dialog.tsx';
import { Disclosure, Input } from '../../ui/fields.tsx';
import { Actions, Form, Submit } from '../../ui/form.tsx';
import { Notice } from '../../ui/notice.tsx';
import { Card, Facts, Page } from '../../ui/page.tsx';
import { Editor } from './editor.tsx';
import { short } from './standing.tsx';
import { QuestionForm } from './stops.tsx';

export { clientAction } from '../../door/outcome.ts';

export const loader = load(({ graft, params: { id } }) => graft.call(getConflict, { id }));

function goOn(answer: Output<typeof submitResolution>) {
  if ('actionId' in answer) return redirect(`/actions/${answer.actionId}`);
  return redirect(answer.syncId ? `/syncs/${answer.syncId}` : `/copies/${answer.copyId}`);
}

export const action = intents(
  {
    async resolve({ graft, form, params: { id } }) {
      return goOn(
        await graft.call(submitResolution, { id, content: form.text('resolved'), path: form.optional('path') }),
      );
    },
    /** For a file that the editor cannot hold: one side's bytes, or the person's own. */
    async bytes({ graft, form, params: { id } }) {
      const conflict = await graft.call(getConflict, { id });
      const side = version.safeParse(form.text('side')).data;
      const file = await form.file('file')?.bytes();
      const content = side && 'encoding' in conflict ? conflict[side] : file && Buffer.from(file).toString('base64');
      if (typeof content !== 'string') throw invalid('file', 'Choose the resolved file.');
      return goOn(await graft.call(submitResolution, { id, content, encoding: 'base64' }));
    },
    async delete({ graft, params: { id } }) {
      return goOn(await graft.call(submitResolution, { id, delete: true }));
    },
    async drop({ graft, params: { id } }) {
      return goOn(await graft.call(dropChange, { id }));
    },
    async answer({ graft, form, params: { id } }) {
      return (await graft.call(answerQuestion, { id, option: form.text('option') })).message;
    },
  },
  // A form's encoding can make a text three times as long.
  3 * limits.request.bytes,
);

function Resolve({ conflict }: { conflict: ConflictView }) {
  if (conflict.encoding === 'base64') {
    return (
      <Card>
        <Form intent="bytes" multipart>
          <Input
            name="file"
            label="Resolved file"
            type="file"
            required={false}
            hint="This file is not UTF-8 text, so it cannot be edited here. Upload it, or take one side whole."
          />
          <Actions>
            <Submit name="side" value="file">
              Submit file
            </Submit>
            {conflict.changed !== null && (
              <Submit name="side" value="changed" tone="plain">
                Keep yours
              </Submit>
            )}
            {conflict.release !== null && (
              <Submit name="side" value="release" tone="plain">
                Keep the release's
              </Submit>
            )}
          </Actions>
        </Form>
      </Card>
    );
  }
  return (
    <Form intent="resolve">
      <Editor conflict={conflict} />
      <Disclosure label="Put the file elsewhere">
        <Input name="path" label="Path" optional placeholder={conflict.path} />
      </Disclosure>
      <Actions>
        <Submit>Submit resolution</Submit>
        <span className="text-xs text-muted">The copy moves only if its tests pass with this.</span>
      </Actions>
    </Form>
  );
}

export default function Conflict() {
  const stop = useLoaderData<typeof loader>();
  const conflict = 'options' in stop ? undefined : stop;
  const reason = stop.reason.replace(stop.subject, '').trim();
  return (
    <Page
      key={stop.id}
      title={conflict?.path ?? 'A question about a change'}
      lead={conflict?.open && conflict.text}
      back={{ to: `/copies/${stop.copyId}`, label: stop.copy }}
      actions={
        conflict?.open && (
          <>
            <Confirm intent="drop" label="Drop the change" title={`Drop “${stop.subject}”?`}>
              The whole change is left out of the new release, with its files that do not conflict.
            </Confirm>
            <Confirm intent="delete" label="Delete the file" title={`Resolve by deleting ${conflict.path}?`}>
              The change is carried without this file, and the tests run on that.
            </Confirm>
          </>
        )
      }
    >
      <Card>
        <Facts
          of={[
            ['Change', `${stop.subject} (${short(stop.commit)})`],
            ['Reason', reason || <span className="text-muted">None is recorded.</span>],
            ['Question', 'options' in stop && stop.question],
          ]}
        />
        {'options' in stop && stop.open && <QuestionForm {...stop} />}
        {conflict?.open && conflict.failure && (
          <Disclosure label={<span className="text-bad">The last try was not taken. See why</span>}>
            <Code label="What went wrong" text={conflict.failure} />
          </Disclosure>
        )}
      </Card>
      {conflict?.open && <Resolve conflict={conflict} />}
      {!stop.open && (
        <div className="grid justify-items-start gap-4">
          <Notice tone="good">This no longer waits: it has been answered, or its sync has ended.</Notice>
          <ButtonLink to={`/copies/${stop.copyId}`}>See how the copy stands</ButtonLink>
        </div>
      )}
    </Page>
  );
}
