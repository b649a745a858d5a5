import { z } from 'zod';
import { capability, done, id, listOf, moment, name, noInput, pageOf, paging } from './capability.ts';
import { allowedHost } from './environment.ts';
import { limits } from './limits.ts';

const { passwordMin, passwordMax } = limits.persons;
const email = z.string().trim().toLowerCase().max(254).pipe(z.email('Enter an email address.'));
const newPassword = z.string().min(passwordMin, `Use at least ${passwordMin} characters.`).max(passwordMax);

export const personView = z.object({
  id: z.string(),
  name: z.string(),
  email: z.string(),
  admin: z.boolean(),
  disabled: z.boolean(),
  createdAt: moment,
});
export type PersonView = z.infer<typeof personView>;

export const getSession = capability({
  name: 'get_session',
  description: 'Who is signed in, whether sign-up is open, and the address of this Graft.',
  route: 'GET /session',
  access: { person: 'visitor' },
  effect: 'read',
  input: noInput,
  output: z.object({ person: personView.nullable(), signUpOpen: z.boolean(), url: z.string() }),
});

export const signIn = capability({
  name: 'sign_in',
  description: 'Opens a session and sets its cookie.',
  route: 'POST /session',
  access: { person: 'visitor' },
  effect: 'write',
  input: z.object({ email, password: z.string().max(passwordMax) }),
  output: personView,
});

export const signOut = capability({
  name: 'sign_out',
  description: 'Ends this session.',
  route: 'DELETE /session',
  access: { person: 'person' },
  effect: 'write',
  input: noInput,
  output: done,
});

export const signUp = capability({
  name: 'sign_up',
  description: 'Creates an account, while sign-up is open, and signs it in.',
  route: 'POST /persons',
  access: { person: 'visitor' },
  effect: 'write',
  input: z.object({ name, email, password: newPassword }),
  output: personView,
});

export const changePassword = capability({
  name: 'change_password',
  description: 'Changes your password and ends your other sessions.',
  route: 'POST /password',
  access: { person: 'person' },
  effect: 'write',
  input: z.object({ current: z.string().max(passwordMax), password: newPassword }),
  output: done,
});

export const listSessions = capability({
  name: 'list_sessions',
  description: 'The browsers in which you are signed in.',
  route: 'GET /sessions',
  access: { person: 'person' },
  effect: 'read',
  input: noInput,
  output: listOf(z.object({ id: z.string(), browser: z.string(), createdAt: moment, current: z.boolean() })),
});

export const endSession = capability({
  name: 'end_session',
  description: 'Signs one of your browsers out.',
  route: 'DELETE /sessions/:id',
  access: { person: 'person' },
  effect: 'write',
  input: z.object({ id: z.string().max(100) }),
  output: done,
});

export const listPersons = capability({
  name: 'list_persons',
  description: 'Every account on this Graft, or those with `query` in their name or email.',
  route: 'GET /persons',
  access: { person: 'admin' },
  effect: 'read',
  input: z.object({ ...paging, query: z.string().trim().max(254).optional() }),
  output: pageOf(personView),
});

export const updatePerson = capability({
  name: 'update_person',
  description: 'Disables a person, with their sessions and agents, or enables them again.',
  route: 'PATCH /persons/:id',
  access: { person: 'admin' },
  effect: 'write',
  input: z.object({ id, disabled: z.boolean() }),
  output: personView,
});

const settingsView = z.object({
  signUpOpen: z.boolean(),
  allowedHosts: z.array(z.string()),
  /** From `GRAFT_ALLOW_HOSTS`, which the console cannot change. */
  operatorHosts: z.array(z.string()),
  ca: z.string(),
});

export const getSettings = capability({
  name: 'get_settings',
  description: 'Sign-up and the network settings.',
  route: 'GET /settings',
  access: { person: 'admin' },
  effect: 'read',
  input: noInput,
  output: settingsView,
});

export const updateSettings = capability({
  name: 'update_settings',
  description: 'Opens or closes sign-up, and sets the allowed private hosts and private CA certificates (PEM).',
  route: 'PATCH /settings',
  access: { person: 'admin' },
  effect: 'write',
  input: z.object({
    signUpOpen: z.boolean().optional(),
    allowedHosts: z.array(allowedHost).max(limits.egress.allowedHosts).optional(),
    ca: z.string().trim().max(limits.request.textLength).optional(),
  }),
  output: settingsView,
});

export const allowHost = capability({
  name: 'allow_host',
  description: 'Adds one private `host` or `host:port` to the allowed hosts.',
  route: 'POST /allowed-hosts',
  access: { person: 'admin' },
  effect: 'write',
  input: z.object({ host: allowedHost }),
  output: settingsView,
});
