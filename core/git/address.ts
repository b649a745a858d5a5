import { Refusal } from '../../proto/errors.ts';
import { limits } from '../../proto/limits.ts';

export interface RepoAddress {
  origin: string;
  /** `owner/name`, after any folder that the host is served under. */
  path: string;
  /** What git fetches. Hosts find `name.git` under either spelling, and some only redirect to it. */
  url: string;
  /** Equal however one repository is typed. */
  key: string;
  /** An ssh address does not say on which port, or in which scheme, its host serves the web. */
  form: 'short' | 'http' | 'ssh';
}

const invalid = (message: string) => new Refusal('invalid_input', message);

/** Reads a repository as people type or paste it. Graft reaches every one by http(s). */
export function parseRepo(typed: string, defaultOrigin = 'https://github.com'): RepoAddress {
  const text = typed.trim().replace(/^git\+(?=\w+:)/i, '');
  const refuse = () =>
    invalid(
      'That is not the address of a repository on a git host. Give owner/name, an https address or git@host:owner/name.',
    );
  if (text.length > limits.git.nameLength || /^[-./~]|[\s\\\p{Cc}]|^\w+::|(^|\/)(\.|%2e){1,2}(\/|$)/iu.test(text))
    throw refuse();

  const ssh =
    /^(?:ssh|git):\/\/(?:[\w.-]+@)?(\w[\w.-]*)(?::\d+)?[/:](.+)$/i.exec(text) ??
    /^[\w.-]+@(\w[\w.-]*):\/?(.+)$/.exec(text);
  let form: RepoAddress['form'] = 'http';
  let url: URL | null = null;
  if (/^https?:\/\/[^/]/i.test(text)) url = URL.parse(text);
  else if (ssh) [form, url] = ['ssh', URL.parse(`https://${ssh[1]}/${ssh[2]}`)];
  else if (/^[\w.-]+\/[\w.-]+\/?$/.test(text))
    [form, url] = ['short', URL.parse(`${defaultOrigin.replace(/\/+$/, '')}/${text}`)];
  else if (/^[\w-]+(\.[\w-]+)+(:\d+)?\/[^:]+$/.test(text)) url = URL.parse(`https://${text}`);
  if (!url) throw refuse();
  if (url.password) throw invalid('The address holds a credential. Leave it out, and add a git host in the console.');

  if (url.hostname === 'www.github.com') url.hostname = 'github.com';
  const names = url.pathname
    .replace(/\/-\/.*/, '')
    .split('/')
    .filter(Boolean);
  // A page of a repository on GitHub stands for the repository.
  const spelled = (url.hostname === 'github.com' ? names.slice(0, 2) : names).join('/');
  const path = spelled.replace(/\.git$/i, '');
  if (!path || (url.hostname === 'github.com' && names.length < 2)) throw refuse();
  const { origin, host } = url;
  return { origin, path, url: `${origin}/${path}.git`, key: `${host}/${path.toLowerCase()}`, form };
}

/** A branch or tag name by git's rules, which also keep it from being read as an option or a refspec. */
export function checkBranch(name: string): string {
  const broken = /^$|^[-/]|^@$|[\p{Cc} ~^:?*[\\]|\.\.|@\{|\/\/|(^|\/)\.|\.lock(\/|$)|[/.]$/u;
  if (name.length <= limits.git.nameLength && !broken.test(name)) return name;
  throw invalid(`"${name.slice(0, 100)}" cannot be the name of a branch or tag. Check how it is spelled.`);
}

export const sameRepo = (one: string, other: string): boolean => parseRepo(one).key === parseRepo(other).key;
