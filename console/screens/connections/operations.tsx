import { RefreshCw, Upload } from 'lucide-react';
import type { Effect, Output } from '../../../proto/capability.ts';
import type { ConnectionView, searchOperations } from '../../../proto/connections.ts';
import { limits } from '../../../proto/limits.ts';
import { DialogButton, DialogForm } from '../../ui/dialog.tsx';
import { Input, Select, TextArea } from '../../ui/fields.tsx';
import { ActionButton } from '../../ui/form.tsx';
import { Notice } from '../../ui/notice.tsx';
import { Section } from '../../ui/page.tsx';
import { SearchBox } from '../../ui/search.tsx';
import { Table } from '../../ui/table.tsx';
import { count } from '../../ui/words.ts';
import { EffectBadge } from '../badges.tsx';

type Found = Output<typeof searchOperations>;
type Operation = Found['items'][number];

const effects: Record<Effect | '', string> = {
  '': 'As Graft classifies it',
  read: 'Read-only: never asks',
  write: 'Write: asks first',
  destructive: 'Destructive: asks first',
};

function OperationActions({ operation, effect, reclassified }: Operation) {
  return (
    <>
      <DialogButton label="Reclassify" small tone="quiet">
        <DialogForm intent="reclassify" values={{ operation }} submit="Save">
          <p className="text-muted">
            Say what <code className="text-ink">{operation}</code> really does. A search by POST only reads, for
            instance, and some GETs write.
          </p>
          <Select name="effect" label="Effect" options={effects} defaultValue={reclassified ? effect : ''} />
        </DialogForm>
      </DialogButton>
      <DialogButton label="Add tool" small>
        <DialogForm intent="addTool" values={{ operation }} submit="Build tool">
          <p className="text-muted">
            Builds a tool for <code className="text-ink">{operation}</code>.{' '}
            {effect === 'read' ? 'To prove it, Graft calls it once.' : 'Its proof is a dry run: nothing is sent.'}
          </p>
          <TextArea
            name="example"
            label="Example input"
            optional
            placeholder="{}"
            hint="A JSON object. A tool that needs input and gets none is published unproved."
          />
        </DialogForm>
      </DialogButton>
    </>
  );
}

export function Operations({ spec, operations }: { spec: ConnectionView['spec']; operations: Found }) {
  return (
    <Section
      title="Operations"
      lead={
        spec.state === 'ready' &&
        `${count(spec.operations, 'operation')} in ${spec.title ?? 'its spec'}${spec.url ? '' : ', as you uploaded it'}.${spec.operations > limits.request.pageSize ? ' Search to find yours.' : ''}`
      }
      actions={
        <>
          <ActionButton intent="readSpec" small icon={RefreshCw}>
            Read again
          </ActionButton>
          <DialogButton label="Upload a spec" small icon={Upload}>
            <DialogForm intent="uploadSpec" multipart submit="Use this spec">
              <Input
                name="file"
                label="File"
                type="file"
                required={false}
                hint="OpenAPI 2.0 to 3.1, in JSON or YAML."
              />
              <TextArea name="text" label="Or paste it" rows={8} required={false} />
            </DialogForm>
          </DialogButton>
        </>
      }
    >
      {spec.state === 'reading' && <Notice tone="info">Reading the spec…</Notice>}
      {spec.problem && <Notice tone="warn">{spec.problem}</Notice>}
      {spec.state === 'ready' && (
        <>
          <SearchBox label="Search operations" placeholder="Say what the tool should do" among={spec.operations} />
          <Table
            label="Operations"
            rows={operations.items}
            fold={10}
            empty="No operation matches. Try other words, or a part of its path."
            columns={{
              Operation: ({ operation, summary }) => (
                <>
                  <code className="font-medium">{operation}</code>
                  <p className="line-clamp-2 text-xs text-muted">{summary}</p>
                </>
              ),
              Effect: ({ effect, reclassified }) => (
                <>
                  <EffectBadge of={effect} />
                  {reclassified && <span className="ml-1.5 text-xs text-muted">set by you</span>}
                </>
              ),
            }}
            actions={(operation) => <OperationActions key={operation.operation} {...operation} />}
          />
          {operations.skipped.map(({ operation, reason }) => (
            <p key={operation} className="text-xs text-muted">
              No tool can be made of <code className="text-ink">{operation}</code>: {reason}
            </p>
          ))}
        </>
      )}
    </Section>
  );
}
