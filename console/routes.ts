import { index, layout, type RouteConfig, route } from '@react-router/dev/routes';

export default [
  index('screens/home.ts'),
  route('sign-in', 'screens/account/sign-in.tsx'),
  route('sign-up', 'screens/account/sign-up.tsx'),
  route('sign-out', 'screens/account/sign-out.ts'),
  route('pulse', 'screens/pulse.ts'),
  layout('screens/frame.tsx', [
    layout('screens/boundary.tsx', [
      route('agents', 'screens/agents/agents.tsx'),
      route('agents/:id', 'screens/agents/agent.tsx'),
      route('actions', 'screens/actions/actions.tsx'),
      route('actions/:id', 'screens/actions/action.tsx'),
      route('connections', 'screens/connections/connections.tsx'),
      route('connections/callback', 'screens/connections/callback.tsx'),
      route('connections/:id/consent', 'screens/connections/consent.tsx'),
      route('connections/:id', 'screens/connections/connection.tsx'),
      route('tools/:id', 'screens/connections/tool.tsx'),
      route('jobs/:id', 'screens/jobs/job.tsx'),
      route('copies', 'screens/copies/copies.tsx'),
      route('copies/:id', 'screens/copies/copy.tsx'),
      route('syncs/:id', 'screens/copies/sync.tsx'),
      route('conflicts/:id', 'screens/copies/conflict.tsx'),
      route('settings', 'screens/settings/settings.tsx', [
        index('screens/settings/tokens.tsx'),
        route('account', 'screens/settings/account.tsx'),
        route('model', 'screens/settings/model.tsx'),
        route('usage', 'screens/settings/usage.tsx'),
        route('git-hosts', 'screens/settings/git-hosts.tsx'),
        route('github', 'screens/settings/github.tsx'),
        route('github/:step', 'screens/settings/github-return.ts'),
        route('webhook', 'screens/settings/webhook.tsx'),
        route('persons', 'screens/settings/persons.tsx'),
        route('network', 'screens/settings/network.tsx'),
      ]),
    ]),
  ]),
] satisfies RouteConfig;
