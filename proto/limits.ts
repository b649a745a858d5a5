const kB = 1024;
const MB = 1024 * kB;
export const second = 1000;
export const minute = 60 * second;
export const hour = 60 * minute;
export const day = 24 * hour;

/** Every limit of size, nesting, time and rate. Sizes are in bytes and times in milliseconds. */
export const limits = {
  request: {
    bytes: 16 * MB,
    depth: 64,
    /** One field of free text: a module, a certificate, an answer. */
    textLength: 256 * kB,
    holdMs: 20 * second,
    pageSize: 50,
  },
  persons: {
    passwordMin: 8,
    passwordMax: 256,
    sessionMs: 30 * day,
    signInsPerAccount: 10,
    signInsPerAddress: 100,
    signInWindowMs: 10 * minute,
  },
  agents: {
    perPerson: 5000,
    workingSetCap: 20,
    workingSetCapMax: 500,
    idleDays: 21,
    idleDaysMax: 3650,
    streams: 32,
    useKeptMs: 90 * day,
  },
  actions: {
    openPerAgent: 100,
    expiryMs: day,
  },
  connections: {
    perPerson: 1000,
    hosts: 20,
    /** Leaves room for a number and a tool's name within 64 characters. */
    vendorLength: 24,
    secretLength: 16 * kB,
  },
  egress: {
    allowedHosts: 1000,
    redirects: 5,
    connectMs: 10 * second,
    replyMs: 60 * second,
    replyBytes: 32 * MB,
  },
  specs: {
    bytes: 64 * MB,
  },
  calls: {
    toolNameLength: 64,
  },
  search: {
    candidates: 10,
  },
  sandbox: {
    memoryBytes: 64 * MB,
  },
  model: {
    attempts: 3,
  },
  jobs: {
    openPerAgent: 50,
    goalLength: 2000,
    /** How long a job waits for its agent's input. */
    inputMs: day,
  },
  git: {
    changes: 10_000,
  },
  jail: {
    testMs: 30 * minute,
  },
  copies: {
    perPerson: 1000,
    gitHosts: 200,
    /** A repository's address, a branch, a pattern, a path. */
    settingLength: 2000,
    commandLength: 16 * kB,
    testVariables: 100,
    /** The syncs that `status` returns. */
    latestSyncs: 10,
    /** A conflicting file comes whole to an agent up to this size, and in parts of this size past it. */
    partBytes: 24 * kB,
    /** The files of a change that breaks the tests that are offered for a resolution. */
    filesToFix: 20,
    /** GitHub takes 65,536 characters. */
    pullRequestLength: 60_000,
    /** How often upstreams and open pull requests are looked at. */
    watchMs: 5 * minute,
  },
  oauth: {
    accessTokenMs: hour,
  },
} as const;
