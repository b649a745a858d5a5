import { z } from 'zod';
import { capability, done, noInput, webAddress } from './capability.ts';

/** The console's pages that GitHub sends a browser back to, and the app's webhook. */
export const githubPaths = {
  settings: '/settings/github',
  created: '/settings/github/created',
  connect: '/settings/github/connect',
  authorized: '/settings/github/authorized',
  webhook: '/api/webhooks/github-app',
} as const;

const text = z.string().trim().max(2000);
const returned = z.object({ code: text, state: text });
const goTo = z.object({ url: z.string().describe('Where the browser goes next') });

export const getGithubApp = capability({
  name: 'get_github_app',
  description: "This Graft's GitHub app, if it has one, and the GitHub account that you connected to it.",
  route: 'GET /github-app',
  access: { person: 'person' },
  effect: 'read',
  input: noInput,
  output: z.object({
    app: z.object({ name: z.string(), url: z.string(), installUrl: z.string(), webhook: z.boolean() }).nullable(),
    user: z.object({ login: z.string(), accounts: z.array(z.string()) }).nullable(),
  }),
});

export const draftGithubApp = capability({
  name: 'draft_github_app',
  description: 'A manifest for this browser to post to `url`, where GitHub offers to create the app.',
  route: 'POST /github-app/manifest',
  access: { person: 'admin' },
  effect: 'write',
  input: z.object({
    baseUrl: webAddress.default('https://github.com'),
    organization: text
      .regex(/^@?[\w-]{1,100}$/, "Enter the organization's name as it stands in its address.")
      .optional()
      .describe('Its owner, if not your own account'),
    allowHost: z.boolean().optional(),
  }),
  output: goTo.extend({ manifest: z.string() }),
});

export const createGithubApp = capability({
  name: 'create_github_app',
  description: 'Takes the keys of the app that GitHub just created from the manifest.',
  route: 'POST /github-app',
  access: { person: 'admin' },
  effect: 'write',
  input: returned,
  output: goTo,
});

export const removeGithubApp = capability({
  name: 'remove_github_app',
  description: "Forgets the app's keys and everyone's connected account. The app itself stays on GitHub.",
  route: 'DELETE /github-app',
  access: { person: 'admin' },
  effect: 'destructive',
  input: noInput,
  output: done,
});

export const startGithubSignIn = capability({
  name: 'start_github_sign_in',
  description: 'Where this browser signs in at GitHub, to prove which account is yours.',
  route: 'POST /github-app/sign-in',
  access: { person: 'person' },
  effect: 'write',
  input: z.object({ installed: z.boolean().default(false).describe('The browser comes from installing the app') }),
  output: goTo,
});

export const connectGithubUser = capability({
  name: 'connect_github_user',
  description: 'Connects the GitHub account that signed in, and answers the pending actions that the app now covers.',
  route: 'PUT /github-app/user',
  access: { person: 'person' },
  effect: 'write',
  input: returned,
  output: goTo,
});

export const disconnectGithubUser = capability({
  name: 'disconnect_github_user',
  description: 'Stops your syncs from using the app.',
  route: 'DELETE /github-app/user',
  access: { person: 'person' },
  effect: 'destructive',
  input: noInput,
  output: done,
});
