import type { Choice, ShownRequest } from '../../proto/actions.ts';
import type { Card } from '../../proto/cards.ts';
import { visible } from '../screens/actions/visible.ts';

export interface Shown {
  url: string;
  /** Missing until Graft has told what is asked, and if it will not. */
  card?: Card;
  dismissed?: boolean;
  busy?: boolean;
  problem?: string;
}

export interface Controls {
  answer(choice: Choice): void;
  dismiss(dismissed: boolean): void;
  openConsole(): void;
}

type Child = Node | string | false | undefined;

/** A string only ever becomes a text node, so nothing that an agent or a vendor wrote is read as markup. */
function el<Tag extends keyof HTMLElementTagNameMap>(
  tag: Tag,
  properties: Partial<HTMLElementTagNameMap[Tag]>,
  ...children: Child[]
) {
  const element = Object.assign(document.createElement(tag), properties);
  for (const child of children) if (child) element.append(typeof child === 'string' ? visible(child) : child);
  return element;
}

const muted = (...children: Child[]) => el('p', { className: 'muted' }, ...children);
const quietButton = (label: string, onclick: () => void) => el('button', { className: 'quiet', onclick }, label);

function consoleLink(url: string, { openConsole }: Controls) {
  // A sandboxed frame cannot open a page by itself.
  const onclick = (event: Event) => {
    event.preventDefault();
    openConsole();
  };
  return el('a', { href: url, onclick }, url);
}

function exactRequest({ method, url, headers, body, bodyEncoding }: ShownRequest) {
  const lines = Object.entries(headers).map(([name, value]) => `\n${name}: ${value}`);
  const text = [el('b', {}, method), ` ${url}`, el('span', { className: 'muted' }, ...lines), body && `\n\n${body}`];
  return el(
    'figure',
    {},
    el('figcaption', { className: 'muted' }, 'The exact request', bodyEncoding && ', with its body in base64'),
    el('pre', { tabIndex: 0 }, ...text),
  );
}

function buttons({ choices }: Card, disabled: boolean | undefined, { answer }: Controls) {
  return choices.map(({ choice, label }, at) => {
    const className = choice === 'deny' ? 'danger' : at ? '' : 'primary';
    return el('button', { className, disabled, onclick: () => answer(choice) }, label);
  });
}

function question(card: Card, { url, busy }: Shown, controls: Controls): Child[] {
  const { title, allows, facts, request, fields, nonce } = card;
  const why = fields.some(({ type }) => type === 'secret') ? 'A secret is never entered in a chat. ' : '';
  const toConsole = el('button', { className: 'primary', onclick: controls.openConsole }, 'Open in Graft');
  return [
    el('header', {}, muted(`${card.agent?.name} asks, through Graft`), el('h1', {}, title), muted(allows)),
    el('dl', {}, ...facts.flatMap(({ label, value }) => [el('dt', {}, label), el('dd', {}, value)])),
    request && exactRequest(request),
    !nonce && muted(why, 'Answer this in Graft: ', consoleLink(url, controls)),
    el(
      'footer',
      {},
      ...(nonce ? buttons(card, busy, controls) : [toConsole]),
      quietButton('Dismiss', () => controls.dismiss(true)),
    ),
  ];
}

function outcome({ title, state, choice, choices }: Card): Child[] {
  const answered = `Answered: ${choices.find((offer) => offer.choice === choice)?.label}`;
  const ended = state === 'expired' ? 'Expired unanswered. The agent can ask again.' : 'Cancelled. It needs no answer.';
  const className = choice && choice !== 'deny' ? 'good' : 'muted';
  const line = el('p', { className, role: 'status' }, state === 'answered' ? answered : ended);
  return [el('header', {}, el('h1', {}, title), line)];
}

function linkAlone({ url, card }: Shown, controls: Controls): Child[] {
  const link = muted('Answer this in Graft: ', consoleLink(url, controls));
  return [
    el('header', {}, el('h1', {}, card?.title ?? 'Graft waits for your answer'), link),
    card && el('footer', {}, el('button', { onclick: () => controls.dismiss(false) }, 'Show again')),
  ];
}

function content(shown: Shown, controls: Controls): Child[] {
  const { card, dismissed } = shown;
  if (card && card.state !== 'open') return outcome(card);
  return card && !dismissed ? question(card, shown, controls) : linkAlone(shown, controls);
}

export function draw(shown: Shown, controls: Controls): void {
  const { problem, url } = shown;
  const alert = problem && el('p', { className: 'bad', role: 'alert' }, `${problem} `, consoleLink(url, controls));
  document.body.replaceChildren(el('main', {}, ...content(shown, controls), alert));
}
