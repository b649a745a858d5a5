// The official suite, as each protocol version requires it.

import { globSync, readFileSync } from 'node:fs';
import { request } from 'node:http';
import { join } from 'node:path';
import { execa } from 'execa';
import { expect, inject, test } from 'vitest';
import { newPerson } from '../support/callers.ts';
import { scratchFolder } from '../support/scratch.ts';
import { serve } from '../support/servers.ts';

const graft = inject('graft');

/** Scenarios, or single checks, that call for a tool, prompt or resource of the suite's own reference server. */
const needFixtures = [
  /^(tools-call|prompts-get|resources-read|elicitation|input-required-result|tasks)-/,
  /^(resources-templates-read|resources-subscribe|resources-unsubscribe|completion-complete):/,
  /^(json-schema-2020-12|http-custom-header-server-validation):/,
  /^server-stateless:sep-2575-(server-rejects-undeclared-capability|missing-capability-http-400)$/,
];

const inBoth = ['tools-list', 'resources-list', 'prompts-list', 'dns-rebinding-protection'];
const mustRun = {
  '2025-11-25': [...inBoth, 'server-initialize', 'ping', 'logging-set-level'],
  '2026-07-28': [
    ...inBoth,
    ...['server-stateless', 'caching', 'http-header-validation', 'server-sse-multiple-streams'],
    'sep-2164-resource-not-found',
  ],
};

/** The suite sends no token, so this adds one. A Host header that the suite made up reaches Graft as it is. */
async function signingProxy(token: string) {
  const { host: own } = await serve((incoming, outgoing) => {
    const { method, url, headers } = incoming;
    const host = headers.host === own ? new URL(graft.url).host : headers.host;
    const onward = request(graft.url + url, {
      method,
      headers: { ...headers, host, authorization: `Bearer ${token}` },
    });
    onward.on('response', (reply) => reply.pipe(outgoing.writeHead(reply.statusCode, reply.headers)));
    onward.on('error', () => outgoing.destroy());
    outgoing.on('close', () => onward.destroy());
    incoming.pipe(onward);
  });
  return `http://${own}/mcp`;
}

// The suite gives some replies half a second, which one stall of a busy machine outlasts.
test.for(Object.keys(mustRun))('Graft conforms to %s', { retry: 2 }, async (version) => {
  const { token } = await (await newPerson(graft)).newAgent();
  const [url, results] = [await signingProxy(token), scratchFolder()];
  const options = { preferLocal: true, reject: false };
  await execa('conformance', ['server', '--url', url, '--requirements', version, '--output-dir', results], options);

  const checks = globSync('*/checks.json', { cwd: results }).flatMap((file) => {
    const [, scenario] = /^server-(.+)-\d{4}-\d\d-\d\dT/.exec(file);
    return JSON.parse(readFileSync(join(results, file), 'utf8')).map((check) => ({ scenario, ...check }));
  });
  const excused = ({ scenario, id }) =>
    id !== 'wire-schema-valid' && needFixtures.some((pattern) => pattern.test(`${scenario}:${id}`));
  expect(checks.filter((check) => check.status === 'FAILURE' && !excused(check))).toEqual([]);
  const passed = checks.filter(({ status, id }) => status === 'SUCCESS' && id !== 'wire-schema-valid');
  expect(passed.map(({ scenario }) => scenario)).toEqual(expect.arrayContaining(mustRun[version]));
});
