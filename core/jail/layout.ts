import type { Toolchains } from './toolchains.ts';

/** Where things are, as the jail sees them. */
export const CHECKOUT = '/jail/checkout';
export const HOME = '/jail/home';
export const CACHE = '/jail/cache';
export const RUN = '/jail/run';
export const PROXY_PORT = 3128;

const each = (names: string, value: string) => Object.fromEntries(names.split(' ').map((name) => [name, value]));

export const variables = ({ path, env }: Toolchains): Record<string, string> => ({
  ...env,
  PATH: [`${HOME}/venv/bin`, `${HOME}/.local/bin`, ...path].join(':'),
  HOME,
  USER: 'graft',
  LANG: 'C.UTF-8',
  CI: 'true',
  npm_config_prefix: `${HOME}/.local`,
  ...each('npm_config_audit npm_config_fund npm_config_update_notifier', 'false'),
  // A cache that is written once and never read only costs time.
  NODE_DISABLE_COMPILE_CACHE: '1',
  PIP_DISABLE_PIP_VERSION_CHECK: '1',
  UV_PROJECT_ENVIRONMENT: `${HOME}/venv`,
  RUSTUP_AUTO_INSTALL: '0',
  GOFLAGS: '-modcacherw',
});

const PROXIES = 'http_proxy https_proxy HTTP_PROXY HTTPS_PROXY YARN_HTTP_PROXY YARN_HTTPS_PROXY';
const BUNDLES = 'SSL_CERT_FILE NODE_EXTRA_CA_CERTS REQUESTS_CA_BUNDLE CURL_CA_BUNDLE GIT_SSL_CAINFO CARGO_HTTP_CAINFO';

export const installVariables: Record<string, string> = {
  ...each(PROXIES, `http://127.0.0.1:${PROXY_PORT}`),
  ...each(`${BUNDLES} PIP_CERT`, `${RUN}/ca.pem`),
  NODE_USE_ENV_PROXY: '1',
  npm_config_cache: `${CACHE}/npm`,
  PIP_CACHE_DIR: `${CACHE}/pip`,
  // The guard's refusal is final, and installers would try it again for minutes.
  npm_config_fetch_retries: '1',
  npm_config_fetch_retry_mintimeout: '1000',
  PIP_RETRIES: '2',
};

/** Tools that would look for the network are told that there is none. */
export const testVariables: Record<string, string> = {
  npm_config_offline: 'true',
  CARGO_NET_OFFLINE: 'true',
  GOPROXY: 'off',
  UV_NO_SYNC: '1',
};
