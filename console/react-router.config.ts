import type { Config } from '@react-router/dev/config';

export default {
  appDirectory: '.',
  buildDirectory: '../dist/console',
  routeDiscovery: { mode: 'initial' },
  splitRouteModules: false,
} satisfies Config;
