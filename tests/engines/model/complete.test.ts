import { describe, expect, onTestFinished, test } from 'vitest';
import { Egress } from '../../../core/egress/egress.ts';
import { complete } from '../../../core/model/complete.ts';
import { endpointOf } from '../../../core/model/endpoint.ts';
import { limits } from '../../../proto/limits.ts';
import { type Answer, startModel, TOKENS } from '../../support/model.ts';

async function modelThat(answer: Answer, choice = {}, allowed = true) {
  const model = await startModel(() => answer);
  const egress = new Egress({ allowedHosts: allowed ? [model.host] : [], ownPorts: [] });
  onTestFinished(async () => void (await Promise.all([egress.close(), model.stop()])));
  const endpoint = endpointOf({ ...model.settings, ...choice });
  return { ...model, ask: (prompt = 'Hello') => complete(egress, endpoint, { system: 'Be brief.', prompt }) };
}

describe.each([{ provider: 'anthropic' }, { provider: 'openai' }, { provider: 'compatible', model: 'local' }])(
  '$provider',
  (choice) => {
    test('answers within a bound on tokens, and is priced', async () => {
      const model = await modelThat('Hi', choice);
      const completion = await model.ask();
      expect(completion).toMatchObject({ text: 'Hi', whole: true, inputTokens: 1000, outputTokens: 200 });
      expect(completion.costUsd).toBeGreaterThan(0.001);
      expect(model.turns).toMatchObject([{ system: 'Be brief.', prompt: 'Hello' }]);
      const { max_tokens, max_output_tokens } = model.turns[0].body;
      expect(max_tokens ?? max_output_tokens).toBe(limits.model.outputTokens);
    });

    test('an answer that ran out of tokens is not whole', async () => {
      expect(await (await modelThat({ cut: 'Hi th' }, choice)).ask()).toMatchObject({ whole: false });
    });

    test('a 429 is sent once and can be retried after the time that it names', async () => {
      const model = await modelThat({ status: 429, retryAfter: '7' }, choice);
      await expect(model.ask()).rejects.toMatchObject({ details: { retryable: true, retryAfter: 7 } });
      expect(model.turns).toHaveLength(1);
    });

    test('a wrong key is final and is not quoted', async () => {
      const failure = await (await modelThat('Hi', { ...choice, key: 'sk-wrong' })).ask().catch((error) => error);
      expect(failure).toMatchObject({ code: 'model_failed', details: { retryable: false, status: 401 } });
      expect(failure.message).toMatch(/\[secret\].*Check its key/);
    });
  },
);

test.each([
  [{ status: 529 }, true],
  [{ status: 404 }, false],
  [{ status: 429, message: 'insufficient_quota' }, false],
  [{ status: 429, message: 'enforced_spend_limit_reached' }, false],
])('%j is retryable: %s', async (answer, retryable) => {
  await expect((await modelThat(answer)).ask()).rejects.toMatchObject({ details: { retryable } });
});

test('a model that is down can be retried', async () => {
  const model = await modelThat('Hi');
  await model.stop();
  await expect(model.ask()).rejects.toMatchObject({ code: 'model_failed', details: { retryable: true } });
});

test('a private address that no admin allowed gets nothing', async () => {
  const model = await modelThat('Hi', {}, false);
  await expect(model.ask()).rejects.toMatchObject({ code: 'address_refused' });
  expect(model.turns).toEqual([]);
});

test('a prompt past the limit is refused unsent', async () => {
  const model = await modelThat('Hi');
  await expect(model.ask('x'.repeat(limits.model.promptLength))).rejects.toMatchObject({ code: 'too_large' });
  expect(model.turns).toEqual([]);
});

test("the operator's price replaces the list price", async () => {
  const { costUsd } = await (await modelThat('Hi', { price: [1, 10] })).ask();
  expect(costUsd).toBeCloseTo((TOKENS.input + 10 * TOKENS.output) / 1e6, 9);
});

test.each(['https://llm.example', 'https://llm.example/v1/', 'https://llm.example/v1/chat/completions'])(
  '%s names the same endpoint',
  (baseUrl) => {
    expect(endpointOf({ provider: 'compatible', model: 'm', baseUrl }).baseUrl).toBe('https://llm.example/v1');
  },
);
