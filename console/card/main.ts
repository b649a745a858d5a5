import type { AwaitingApproval, Choice } from '../../proto/actions.ts';
import type { Card, CardInput, CardTool } from '../../proto/cards.ts';
import './card.css';
import { connect, request, type ToolResult } from './host.ts';
import { draw, type Shown } from './view.ts';

/** Graft gives every result twice, and a host may pass on only the text. */
const dataOf = ({ structuredContent, content }: ToolResult) =>
  structuredContent ?? JSON.parse(content?.[0]?.text ?? '{}');

async function call<Name extends CardTool>(name: Name, input: CardInput<Name>): Promise<Card> {
  const result = await request<ToolResult>('tools/call', { name, arguments: input });
  if (result.isError) throw new Error(dataOf(result).message);
  return dataOf(result);
}

function present({ actionId, url }: AwaitingApproval): void {
  let shown: Shown = { url };

  function show(change: Partial<Shown>): void {
    shown = { ...shown, ...change };
    draw(shown, {
      answer,
      dismiss: (dismissed) => show({ dismissed, problem: undefined }),
      openConsole: () => request('ui/open-link', { url }).catch(() => show({ problem: 'Copy this address:' })),
    });
  }

  /** Where the host or Graft refuses, the link is still there. */
  const current = () => call('open_card', { actionId }).catch(() => shown.card);

  async function answer(choice: Choice): Promise<void> {
    show({ busy: true, problem: undefined });
    try {
      show({ busy: false, card: await call('answer_card', { actionId, choice, nonce: shown.card?.nonce ?? '' }) });
    } catch (error) {
      const card = await current();
      const problem = `Your answer was not taken. ${(error as Error).message} Answer in Graft:`;
      return show({ busy: false, card, problem: card?.state === 'open' ? problem : undefined });
    }
    // The model may have ended its turn. This goes in the person's name, so it holds no word of the agent's.
    const text = `I answered Graft's action ${actionId}: ${choice}. Go on, and repeat nothing that is already done.`;
    // A host may take no messages. The answer stands all the same.
    await request('ui/message', { role: 'user', content: [{ type: 'text', text }] }).catch(() => {});
  }

  async function refresh(): Promise<void> {
    const card = await current();
    if (!shown.card || card?.state !== 'open') show({ card });
  }

  // The person may be back from answering in the console.
  document.onvisibilitychange = () => !document.hidden && shown.card?.state === 'open' && refresh();
  void refresh();
}

void connect((result) => {
  const data = dataOf(result);
  if (data.status === 'awaiting_approval') present(data);
});
