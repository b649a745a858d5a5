import type { z } from 'zod';
import type { Capability, Output } from '../../proto/capability.ts';
import { Refusal, type RefusalBody } from '../../proto/errors.ts';

/** The person's REST routes, with the cookie that signing in sets. */
export class Person {
  private readonly url: string;
  private cookie = '';

  constructor(url: string) {
    this.url = url;
  }

  async call<C extends Capability>({ route, output }: C, input: z.input<C['input']>): Promise<Output<C>> {
    const [method, path] = route.replace(/:(\w+)/g, (_, name: string) => String(input[name])).split(' ');
    const reply = await fetch(`${this.url}/api/v1${path}`, {
      method,
      headers: { 'content-type': 'application/json', cookie: this.cookie },
      body: JSON.stringify(input),
    });
    this.cookie = reply.headers.getSetCookie()[0]?.split(';')[0] ?? this.cookie;
    const body: unknown = await reply.json();
    if (reply.ok) return output.parse(body) as Output<C>;
    const { error, message } = body as RefusalBody;
    throw new Refusal(error, message);
  }
}
