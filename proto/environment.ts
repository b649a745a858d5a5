import { z } from 'zod';
import { Refusal } from './errors.ts';
import { limits } from './limits.ts';

const text = z.string().trim();
const count = z.coerce.number('must be a whole number').int('must be a whole number').min(1, 'must be 1 or more');
const port = count.max(65_535, 'must be a port, from 1 to 65535');
const key = text.min(32, 'must have at least 32 characters; try `openssl rand -base64 32`');
const list = text.transform((value) => value.split(/[\s,]+/).filter(Boolean));

export const isLocalhost = (hostname: string): boolean => ['localhost', '127.0.0.1', '[::1]'].includes(hostname);

const origin = text
  .pipe(z.url({ protocol: /^https?$/i, error: 'must be an address such as https://graft.example.com', abort: true }))
  .transform((value) => new URL(value))
  .refine((url) => url.protocol === 'https:' || isLocalhost(url.hostname), 'must be https unless it is localhost')
  .refine((url) => url.href === `${url.origin}/`, 'must be an origin, with no path')
  .transform((url) => url.origin);

/** `host` or `host:port`, as an admin allows it; a pasted URL gives its host. */
export const allowedHost = text.transform((value, context) => {
  const authority = value.replace(/^https?:\/\//i, '').replace(/\/$/, '');
  const url = authority.length > limits.egress.hostLength ? null : URL.parse(`tcp://${authority}`);
  const hostname = url && URL.parse(`http://${url.hostname}`)?.hostname;
  if (hostname && url.href === `tcp://${url.host}`) return url.port ? `${hostname}:${url.port}` : hostname;
  context.addIssue(`has "${value.slice(0, 100)}", which is not a host or host:port`);
  return z.NEVER;
});

export const modelProvider = z.enum(['anthropic', 'openai', 'compatible'], 'must be anthropic, openai or compatible');
const dollars = z.coerce.number<string>('must be an amount in dollars').min(0, 'must be 0 or more');

/** Every setting, by its variable. The launcher fills in those that it embeds or generates. */
const variables = z.object({
  GRAFT_PORT: port.default(3000),
  GRAFT_HOST: text.default('127.0.0.1'),
  GRAFT_URL: origin.optional(),
  GRAFT_DATA_DIR: text.optional(),
  GRAFT_ADMIN_EMAIL: text.toLowerCase().pipe(z.email('must be an email address')).optional(),
  GRAFT_ADMIN_PASSWORD: z
    .string()
    .min(limits.persons.passwordMin, `must have at least ${limits.persons.passwordMin} characters`)
    .optional(),
  GRAFT_ALLOW_HOSTS: list.pipe(z.array(allowedHost)).default([]),
  /** Chat hosts that keep a card's click apart from a model's call. */
  GRAFT_CHAT_HOSTS: list.pipe(z.array(allowedHost)).default(['claude.ai', 'claude.com', 'chatgpt.com']),
  GRAFT_RATE_LIMIT: count.default(120),
  GRAFT_CHANGE_LIMIT: count.default(30),
  GRAFT_SECRET_KEY: key.optional(),
  /** What `graft rotate-key` changes the key to. */
  GRAFT_NEW_SECRET_KEY: key.optional(),
  /** The bearer token for /metrics, which is off without one. */
  GRAFT_METRICS_TOKEN: key.optional(),
  GRAFT_LOG_LEVEL: text
    .toLowerCase()
    .pipe(z.enum(['debug', 'info', 'warn', 'error']))
    .default('info'),
  /** The operator's model, which is off until a provider is named. */
  GRAFT_MODEL_PROVIDER: text.toLowerCase().pipe(modelProvider).optional(),
  GRAFT_MODEL_KEY: text.optional(),
  GRAFT_MODEL_NAME: text.optional(),
  GRAFT_MODEL_URL: text.pipe(z.url({ protocol: /^https?$/i, error: 'must be an http or https address' })).optional(),
  /** Dollars per million input and output tokens, in place of the list price. */
  GRAFT_MODEL_PRICE: list.pipe(z.tuple([dollars, dollars], 'must be two amounts, such as 3,15')).optional(),
  /** What one person may spend on the operator's key in a month, unless their plan says otherwise. */
  GRAFT_MODEL_MONTHLY_USD: text.pipe(dollars).default(20),
  /** Loopback ports of the embedded servers, which no allowance can open. */
  GRAFT_OWN_PORTS: list.transform((ports) => ports.map(Number)).default([]),
  DATABASE_URL: text.pipe(z.url({ protocol: /^postgres(ql)?$/, error: 'must be a postgres:// address' })).optional(),
  TEMPORAL_ADDRESS: text.optional(),
  TEMPORAL_NAMESPACE: text.default('default'),
  TEMPORAL_API_KEY: text.optional(),
  TEMPORAL_TLS: z.stringbool('must be true or false').optional(),
  /** The PEM file of a private authority that signed the server's certificate. */
  TEMPORAL_TLS_CA: text.optional(),
  TEMPORAL_UI_URL: text.pipe(z.url('must be an http address')).optional(),
});

export type Environment = z.output<typeof variables> & { GRAFT_URL: string };

/** Reads the settings; an empty variable counts as unset. */
export function readEnvironment(source: Record<string, string | undefined>): Environment {
  const parsed = variables.safeParse(Object.fromEntries(Object.entries(source).filter(([, value]) => value?.trim())));
  if (!parsed.success) {
    const faults = parsed.error.issues.map(({ path, message }) => `${String(path[0])} ${message}`);
    throw new Refusal('invalid_input', `${faults.join('; ')}. Correct it and start again.`);
  }
  return { ...parsed.data, GRAFT_URL: parsed.data.GRAFT_URL ?? `http://localhost:${parsed.data.GRAFT_PORT}` };
}
