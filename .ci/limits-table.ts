// Writes docs/limits.md from proto/limits.ts, so that the two cannot differ: `npm run docs`.
import { readFileSync, writeFileSync } from 'node:fs';
import { day, hour, limits, minute, second } from '../proto/limits.ts';

const units: [RegExp, Record<string, number>][] = [
  [/(^b|B)ytes$/, { GB: 2 ** 30, MB: 2 ** 20, kB: 2 ** 10, bytes: 1 }],
  [/Ms$/, { d: day, h: hour, min: minute, s: second, ms: 1 }],
];

function shown(name: string, value: number): string {
  const scale = Object.entries(units.find(([ending]) => ending.test(name))?.[1] ?? {});
  const [unit, size] = scale.find(([, size]) => value % size === 0) ?? ['', 1];
  return `${(value / size).toLocaleString('en')} ${unit}`.trim();
}

const source = readFileSync(new URL('../proto/limits.ts', import.meta.url), 'utf8');

function commentOn(part: string, name: string): string {
  const [block = ''] = source.slice(source.indexOf(`\n  ${part}: {`)).split('\n  }');
  return new RegExp(`/\\*\\* (.*) \\*/\\n +${name}:`).exec(block)?.[1] ?? '';
}

const rows = Object.entries(limits).flatMap(([part, values]) =>
  Object.entries(values).map(
    ([name, value]) => `| ${part} | \`${name}\` | ${shown(name, value)} | ${commentOn(part, name)} |`,
  ),
);

writeFileSync(
  new URL('../docs/limits.md', import.meta.url),
  `# Limits

Every limit of size, nesting, time and rate. Input past one is refused with a message that names it. A length is in
characters. The rates of an agent's requests and changes are [settings](configuration.md#agents).

\`npm run docs\` writes this page from \`proto/limits.ts\`.

| Part | Limit | Value | Note |
|---|---|---|---|
${rows.join('\n')}
`,
);
