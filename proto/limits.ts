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
    /** In all of a request's JSON. */
    values: 250_000,
    /** Fields of one call or form, and entries of any list or object that is one of them. */
    entries: 10_000,
    /** Of what is said of one field at fault, which may quote it. */
    faultLength: 300,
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
    signUpsPerAddress: 500,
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
    headers: 50,
    /** Leaves room for a number and a tool's name within 64 characters. */
    vendorLength: 24,
    secretLength: 16 * kB,
    /** One request to a vendor's token endpoint. */
    tokenMs: 15 * second,
    /** An access token is renewed this long before it expires. */
    renewEarlyMs: minute,
    /** How long the person has for a vendor's consent. */
    consentMs: 30 * minute,
  },
  egress: {
    /** What git or an install step may hold open at once, so that neither can use up the worker's descriptors. */
    proxyConnections: 512,
    allowedHosts: 1000,
    hostLength: 300,
    redirects: 5,
    connectMs: 10 * second,
    replyMs: 60 * second,
    replyBytes: 32 * MB,
  },
  specs: {
    bytes: 64 * MB,
    /** Files that one spec may refer to. */
    files: 1000,
    /** Operations of one spec. */
    operations: 50_000,
    /** Inputs of all its operations together, and the time that compiling them may take. */
    inputs: 1_000_000,
    compileMs: 2 * minute,
    /** Nodes of a YAML spec once its anchors are written out. */
    yamlNodes: 20_000_000,
    /** How long one guess at a spec's address may take. */
    probeMs: 20 * second,
    /** The size past which an input's schema gives up nested detail. */
    schemaBytes: 8 * kB,
    /** Characters of an operation's summary and description, and of an input's. */
    summary: 120,
    description: 600,
    fieldDescription: 240,
  },
  calls: {
    toolNameLength: 64,
    toolsPerPerson: 20_000,
    /** A pattern's size times its text's length, past which the vendor judges the text. */
    patternSteps: 100_000,
    /** Values of one input that are held to their patterns. */
    patternsPerInput: 50,
    /** Tokens of a GraphQL document that is parsed. */
    graphqlTokens: 20_000,
    /** In the JSON of a vendor's reply. */
    replyValues: 2_000_000,
    /** Characters of a vendor's error that are passed on. */
    vendorMessage: 1000,
  },
  results: {
    /** Characters of JSON that a result, or a part of one, may take of an agent's context. */
    wholeSize: 40 * kB,
    /** The start that is shown of a larger one: enough to see which fields to select. */
    previewSize: 12 * kB,
    /** A binary reply up to this comes with the result. */
    inlineBytes: 16 * kB,
    /** A reply past this is parsed in a thread, beside other calls. */
    asideBytes: 128 * kB,
    /** Fields that one `select` may name. */
    paths: 100,
    pathLength: 4 * kB,
    keptMs: day,
    /** Past either of these, an agent's oldest results make room. */
    keptPerAgent: 1000,
    keptBytesPerAgent: 256 * MB,
    /** How long a result that is being read stays parsed. */
    openMs: 5 * minute,
  },
  repairs: {
    /** The gap between checks of a failing tool, which doubles while its spec stays the same. */
    firstGapMs: second,
    longestGapMs: 15 * minute,
    /** The largest failing input that is kept to prove the repair with. */
    inputLength: 64 * kB,
  },
  search: {
    candidates: 10,
    /** Operations listed for one part of an outline. */
    listed: 80,
    /** Characters in an API's outline. */
    outlineLength: 6000,
    /** Characters of a goal that are searched for; a longer goal is never a clear match. */
    goalLength: 1000,
  },
  sandbox: {
    /** One run's whole WebAssembly memory. */
    memoryBytes: 128 * MB,
    stackBytes: 1 * MB,
    /** Time spent computing; waiting for a vendor does not count. */
    computeMs: 5 * second,
    /** A whole run, waiting included. */
    runMs: 60 * second,
    requests: 100,
    /** One run's requests that are under way together; the rest wait their turn. */
    requestsAtOnce: 8,
    /** The bodies of one run's requests and replies, together. */
    trafficBytes: 32 * MB,
    /** A result, as JSON. */
    outputBytes: 8 * MB,
    logLength: 8 * kB,
    /** Runs under way in one process, and for one agent; the rest wait their turn. */
    threads: 12,
    threadsPerAgent: 6,
    waitingPerAgent: 256,
    /** A thread with no work for this long is ended. */
    idleMs: 30 * second,
  },
  docs: {
    pageBytes: 8 * MB,
    pageMs: 15 * second,
    /** The first page and the links followed from it. */
    pages: 5,
    /** Nesting of HTML elements. */
    depth: 200,
    /** Sections, and links, that are ranked for a goal. */
    sections: 20_000,
    /** What an agent or a model is handed, in characters. */
    excerptLength: 12_000,
  },
  model: {
    /** Modules that a model may write for one job. */
    attempts: 3,
    /** Tries of one turn that meets a 429, a 5xx or a network fault. */
    tries: 5,
    /** The longest `Retry-After` that a job waits out before it turns to its agent. */
    waitMs: minute,
    promptLength: 400_000,
    outputTokens: 16_000,
    turnMs: 5 * minute,
    replyBytes: 4 * MB,
  },
  jobs: {
    openPerAgent: 50,
    goalLength: 2000,
    /** How long a job waits for its agent's input. */
    inputMs: day,
  },
  git: {
    /** A copy's own commits. */
    changes: 10_000,
    /** One git process, a fetch included. */
    commandMs: 30 * minute,
    /** A transfer that makes no progress. */
    stallMs: 2 * minute,
    /** What one git process may print in one reply. */
    outputBytes: 400 * MB,
    /** One pack that a fetch brings. */
    packBytes: 8192 * MB,
    /** A larger file is never merged by hand: one side is chosen. */
    fileBytes: 8 * MB,
    /** Changes tried together as one that upstream squashed. */
    squashedChanges: 25,
    /** An upstream commit that touches more files is not searched for a change. */
    searchedFiles: 1000,
    /** Lines that a resolution in a test file may differ by before the person has to look. */
    combinedLines: 4000,
    /** A tag pattern, a version range, a branch name or an address. */
    nameLength: 500,
    /** A longer tag is never a release. */
    tagLength: 150,
  },
  jail: {
    /** How long each step may run. */
    installMs: 15 * minute,
    testMs: 30 * minute,
    /** What all of a step's processes may hold, write and print together. */
    memoryBytes: 8192 * MB,
    sharedMemoryBytes: 512 * MB,
    diskBytes: 16_384 * MB,
    outputBytes: 256 * MB,
    processes: 512,
    /** The kernel counts threads, and refuses more than this many for each allowed process. */
    threadsPerProcess: 8,
    /** A step is stopped before it leaves the database less free space than this. */
    diskReserveBytes: 128 * MB,
    /** How often a step's use is measured. */
    watchMs: 100,
    /** What is kept of a step's log, and shown as its failing part. */
    logBytes: 512 * kB,
    failingLines: 80,
    failingLineLength: 300,
    /** Values of a person's variables from this length up are masked in the log. */
    maskedLength: 12,
    /** The largest manifest or lock file that is read from a checkout. */
    fileBytes: 64 * MB,
    /** How long a package manager may take to list the operator's settings. */
    configMs: 30 * second,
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
    watchedAtOnce: 8,
    /** Reading a copy whose pull request is open has it looked at, if it was not within this time. */
    freshMs: 15 * second,
    /** The model starts on no further file after this long, so that its work is recorded in time. */
    modelRoundMs: 4 * minute,
    /** The latest pushes whose merge is looked for. */
    deliveriesFollowed: 5,
    /** The steps that a sync's story keeps. */
    steps: 200,
  },
  worker: {
    /** Steps of git work and tests, and so jails, that run at once: one for each core, and at least this many. */
    slots: 4,
    /** The part of those that one person's syncs may hold; their others wait their turn. */
    personShare: 0.5,
    /** One person's repositories, packages and checkouts on one worker, and how often they are measured. */
    cacheBytesPerPerson: 65_536 * MB,
    measuredMs: 10 * minute,
  },
  githubApp: {
    /** How long a browser may stay at GitHub; its own limit for a manifest is the same. */
    visitMs: hour,
    /** How long a repository's token is used before GitHub is asked again who may write there. */
    tokenKeptMs: 5 * minute,
    tokensKept: 1000,
    /** Pages of a hundred, of the accounts that are shown to a person. */
    installationPages: 10,
  },
  oauth: {
    accessTokenMs: hour,
    codeMs: 5 * minute,
    /** How long the person has to sign in and consent. */
    consentMs: hour,
    /** How long a refresh token that was just renewed may be renewed again. */
    repeatMs: 2 * minute,
    /** How long a retired refresh token is remembered, so that its reuse ends the grant. */
    retiredTokenMs: 30 * day,
    /** How long a registration that nobody consented to is kept. */
    unusedClientMs: 7 * day,
    /** Of such registrations, the hourly sweep keeps only this many, the newest. */
    unusedClients: 5000,
    /** How far ahead a client's signed assertion may expire, as it is remembered until then. */
    assertionMs: day,
    /** A client's name is cut to this. */
    nameLength: 60,
    /** A client's metadata document or key set. */
    documentBytes: 32 * kB,
    documentMs: 5 * second,
    /** Requests from one address within `windowMs`. A chat product's users share a few addresses. */
    registrationsPerAddress: 300,
    authorizationsPerAddress: 600,
    exchangesPerAddress: 6000,
    windowMs: 10 * minute,
  },
  data: {
    /** Free space on the data folder's disk, below which Graft does not start and a fetch is stopped. */
    freeBytes: 256 * MB,
  },
} as const;
