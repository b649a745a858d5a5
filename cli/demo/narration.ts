import { styleText } from 'node:util';

type Style = Parameters<typeof styleText>[0];

function line(indent: number, style: Style, text: string): void {
  console.log(styleText(style, text.replace(/^/gm, ' '.repeat(indent))));
}

/** The demo's voice. Colour is left out where the output is no terminal. */
export const say = {
  heading: (text: string) => line(0, 'bold', `\n${text}`),
  plain: (text: string) => line(2, [], text),
  /** A tool that the agent calls, and why. */
  call: (tool: string, why: string) => console.log(`  ${styleText('cyan', `→ ${tool}`)}  ${why}`),
  detail: (text: string) => line(6, 'dim', text),
  result: (text: string) => line(6, [], text),
  done: (text: string) => line(4, 'green', `✓ ${text}`),
  turn: (text: string) => line(4, 'yellow', `● ${text}`),
  failure: (text: string) => line(4, 'red', `✗ ${text}`),
};
