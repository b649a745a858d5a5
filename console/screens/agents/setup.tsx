import { type ReactNode, useEffect, useId, useRef, useState } from 'react';
import type { AgentView } from '../../../proto/agents.ts';
import { Button } from '../../ui/button.tsx';
import { Code } from '../../ui/code.tsx';
import { DialogForm, useClose } from '../../ui/dialog.tsx';
import { Notice } from '../../ui/notice.tsx';
import { useSession } from '../session.ts';
import { type HarnessName, harnesses } from './harnesses.ts';

export const useMcpUrl = () => `${useSession().url}/mcp`;

export function HarnessSetup({ token, first = 'hermes' }: { token: string; first?: HarnessName }) {
  const [chosen, choose] = useState(first);
  const url = useMcpUrl();
  const group = useId();
  return (
    <>
      <Code label="MCP server URL" text={url} />
      <fieldset className="min-w-0">
        <legend className="mb-1.5 font-medium">Harness</legend>
        <div className="grid grid-cols-2 gap-0.5 rounded-lg bg-hover p-0.5 sm:grid-cols-4">
          {Object.entries(harnesses).map(([name, { label }]) => (
            <label
              key={name}
              className="relative rounded-md py-1.5 text-center font-medium text-muted outline-good has-checked:bg-surface has-checked:text-ink has-checked:shadow-xs has-focus-visible:outline-2"
            >
              <input
                type="radio"
                name={group}
                checked={name === chosen}
                onChange={() => choose(name as HarnessName)}
                className="absolute inset-0 size-full cursor-pointer opacity-0"
              />
              {label}
            </label>
          ))}
        </div>
      </fieldset>
      {harnesses[chosen].blocks(url, token).map((block) => (
        <Code key={block.label} {...block} />
      ))}
      <p className="text-xs text-muted">Only the first block holds the token. {harnesses[chosen].next}</p>
    </>
  );
}

function ShownOnce({ token, children }: { token: string; children: ReactNode }) {
  const warning = useRef<HTMLDivElement>(null);
  useEffect(() => warning.current?.focus(), []);
  return (
    <div className="grid grid-cols-1 gap-3">
      <div ref={warning} tabIndex={-1} className="outline-none">
        <Notice tone="warn">
          <strong className="font-semibold">This token is shown once.</strong> Copy it now: Graft keeps only its hash.
          If it is lost, revoke it and make another.
        </Notice>
      </div>
      <Code label="Token" text={token} />
      {children}
      <Button tone="primary" onClick={useClose()} className="justify-self-end">
        I have copied the token
      </Button>
    </div>
  );
}

interface TokenFormProps {
  intent: string;
  submit: string;
  /** What to show under the new token. */
  setup: (token: string) => ReactNode;
  children: ReactNode;
}

/** A dialog's form that makes a token, and then gives way to it. The token lives only as long as the dialog. */
export function TokenForm({ setup, ...form }: TokenFormProps) {
  const [made, setMade] = useState<{ token: string }>();
  if (made) return <ShownOnce token={made.token}>{setup(made.token)}</ShownOnce>;
  return <DialogForm<{ token: string }> {...form} onDone={setMade} />;
}

/** How to connect an agent that exists already. */
export function Reconnect({ agent }: { agent: AgentView }) {
  const url = useMcpUrl();
  return (
    <div className="grid grid-cols-1 gap-3">
      {agent.token ? (
        <>
          <p className="text-muted">
            Put the token that you copied, which starts with <code>{agent.token.prefix}</code>, in place of{' '}
            <code>YOUR_TOKEN</code>.
          </p>
          <HarnessSetup token="YOUR_TOKEN" first={agent.origin === 'claude_code' ? 'claudeCode' : 'hermes'} />
        </>
      ) : (
        <Code label="MCP server URL" text={url} />
      )}
      <p className="text-muted">
        In Claude, ChatGPT or another product that signs in, add the URL as a connector. On the consent page, choose{' '}
        <strong className="font-medium text-ink">{agent.name}</strong> under Connect as.
      </p>
    </div>
  );
}
