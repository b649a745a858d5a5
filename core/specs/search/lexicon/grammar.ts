/** Words that end the phrase that a verb acts on. */
export const prepositions = `of in on at to for from by with into onto about across within under between over as via per
that which who whose where when so if until after before since because inside using through against toward towards`;

export const determiners =
  'a an the this that these those my our your his her their its all every each some any another';

/** Words that name nothing. */
export const fillers = `i we you he she it they us him them me mine is are was were be been being am do does did done
has have had having can could should would will shall may might must and or but not no nor then than there here what
how why whether s t d m ll re ve don doesn didn isn please just also too very really only up down out off back away one
ones something anything everything given specified specific particular certain single existing new
several multiple many much more again ago yet still already right now api endpoint json xml http https www com`;

/** Words that ask for a thing itself, as in "the details of an order". */
export const wrappers = 'detail details info information object resource id ids identifier data';

/** Words of time, which are nearly always a value. */
export const times = `today tomorrow yesterday tonight morning afternoon evening monday tuesday wednesday thursday friday
saturday sunday january february march april june july august september october november december week month year`;

/** Words that only say which one is meant. Not every participle does: "remove a blocked user" unblocks. */
export const states = `running pending ongoing failing failed finished completed stopped expired unused outdated leaked
old stale stuck broken obsolete duplicate wrong bad empty`;

/** Short forms, spellings and irregular forms. Both a spec and a goal are read with the right-hand side. */
export const spellings = `
repo, repos = repository
org, orgs, organisation, organisations = organization
pr = pull request
prs = pull requests
mr = merge request
mrs = merge requests
hook = webhook
hooks = webhooks
config, configs, conf, cfg = configuration
env, envs = environment
var, vars = variable
msg, msgs = message
app, apps = application
db, dbs = database
doc, docs = document
dir, dirs = directory
pic, pics = picture
img = image
cert, certs = certificate
stat, stats = statistics
param, params = parameter
pref, prefs = preference
admin, admins = administrator
ref, refs = reference
txn, tx = transaction
acct = account
addr = address
qty = quantity
pkg = package
authed, authenticated = authenticated
favourite, favourites, fave = favorite
colour, colours = color
licence, licences = license
catalogue = catalog
cancelled, cancelling, cancellation = cancel
analyse = analyze
authorise = authorize
deployment, deployments = deploy
people, persons = person
children = child
indices, indexes = index
statuses = status
aliases = alias
addresses = address
analyses = analysis
sent = send
paid = pay
bought = buy
sold = sell
spent = spend
built = build
wrote, written = write
made = make
said = say
ran = run
took, taken = take
gave, given = give
got = get
held = hold
hidden = hide
forgot, forgotten = forget
heard = hear
won = win
`;
