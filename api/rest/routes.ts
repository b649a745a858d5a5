import { match } from 'path-to-regexp';
import type { Capability } from '../../proto/capability.ts';

export const REST_ROOT = '/api/v1';

export function routeOf({ route }: Capability) {
  const [method = '', path = ''] = route.split(' ');
  return { method, path, parameters: [...path.matchAll(/:(\w+)/g)].map(([, name = '']) => name) };
}

/** Gives the function that finds a request's capability. A fixed segment wins over a parameter. */
export function routeFinder(capabilities: Capability[]) {
  const routes = capabilities
    .map((capability) => ({ capability, ...routeOf(capability) }))
    .map((route) => ({ ...route, matches: match(REST_ROOT + route.path) }))
    .sort((a, b) => a.parameters.length - b.parameters.length);
  return (method: string, path: string) => {
    for (const route of routes) {
      const found = route.method === method && route.matches(path);
      if (found) return { capability: route.capability, parameters: found.params };
    }
  };
}
