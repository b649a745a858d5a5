/** `a, b` lists words that can stand for each other; `a, b > c, d` says that an API may call a or b by c or d. */
export const relatedNouns = `
my, mine, myself > me, authenticated, current, self, own
who am, whoami > whoami, me, authenticated, current, user, profile, identity
who, everyone, everybody > user, member, person, participant, collaborator, permission
someone, somebody, anyone > user, member, person
user, member, person, account, profile
person, contact, individual
coworker, colleague, teammate, staff, employee, worker, rep, agent > user, member, employee, staff, person, worker, agent
customer, client, buyer, shopper, payer, guest
customer, client > contact, account, user
vendor, supplier, merchant, seller, payee
company, organization, business, account, firm
workspace, organization, team, tenant
team, group, squad, department
attendee, participant, guest, invitee, registrant
subscriber, recipient, contact, member
owner, author, creator
candidate, applicant, application
student, learner, pupil
teacher, instructor, tutor
course, class, lesson
friend, follower, connection, contact
administrator, moderator, role
permission, access, role, acl, privilege, grant, collaboration, collaborator
password, credential, passphrase, secret
token, key, credential, secret
2fa, mfa, two factor, otp > mfa, factor, otp, totp, verification
avatar, photo, picture, image, icon, logo, thumbnail
screenshot, gif > image
video, clip, movie, film, recording, media
issue, ticket, bug, problem, defect, case, incident
task, todo, to do, card, item, chore, ticket
subtask, child, checklist
project, board, repository, workspace
column, section, lane, stage, list
milestone, sprint, iteration, cycle, version
label, tag, category
category, genre, type, kind, topic
deadline, due
priority, urgent, severity, important
comment, note, reply, remark, annotation, feedback
comment, discussion > story, message, post, thread
history, activity, log, event, timeline, audit, story
goal, objective, okr, target
progress > status, metric, value, percent
depend, blocker, until, wait > dependency, block
hour, minute, timesheet, duration > time, worklog, duration
state, status
risk, health, healthy, alive > status, health, ping
message, email, mail
sms, text, mms > message, sms
inbox, mailbox > message, thread, mail, inbox, folder
dm, direct message, private message, privately > dm, direct, private, message, conversation, im
chat, conversation, thread, channel, room, discussion
thread, topic, post, reply
tweet, toot, post, status
feed, timeline, stream, home
notification, alert, alarm, reminder
newsletter, campaign, broadcast, blast
mailing list, audience, segment > list, audience, segment, group
out of office, ooo, autoreply, auto reply, away > vacation, auto, absence, presence
online, offline, away > presence, status, availability
do not disturb > dnd, snooze
spam, junk, complaint
bounce, undelivered, undeliverable, delivered > bounce, delivery, suppression
unread > read, seen
read > open, seen
attachment, file, upload, asset
document, file, page, spreadsheet, sheet, pdf, presentation, slide > file, document
contract, agreement, envelope > document, sign, envelope, agreement
signature > sign
folder, directory
content, body, text
wording, typo > content, text, edit, update
readme > file, content
version, revision
row, record, entry, item
column, field, property, attribute
table, collection, dataset, sheet
article, post, page, blog, story
template, layout, theme
link, url, permalink
public > share, visibility, public
private > visibility, private
storage, disk, space, quota, usage, capacity
meeting, event, appointment, booking, reservation, session
call, conference, meeting
standup, lunch, interview > event, meeting
agenda, schedule, calendar > event, calendar, schedule
invitation, invite
available, availability, free, busy, slot
recurring, repeat, recurrence
vacation, holiday, leave, pto, time off, absence > leave, vacation, absence, holiday, time
salary, wage, pay, compensation, payroll
job, position, opening, vacancy, posting
payment, charge, transaction
purchase, order, sale, transaction
invoice, bill, receipt, statement
money, fund, cash, left, credit > balance, fund, amount, payout
much > balance, amount, usage, price, total
price, cost, pricing, rate, fee
plan, subscription, membership, tier
discount, coupon, promo, promotion, voucher
chargeback, dispute
card, wallet > card, payment, source, method
bank > payout, bank, account, transfer
payout, transfer, settlement, deposit
tax, vat
currency, forex, fx, exchange
quote, estimate, proposal, offer
revenue, income, earning, profit, sale > revenue, report, income, sale, profit
product, item, sku, goods, listing, merchandise, variant
menu, catalog > catalog, product, item
stock, inventory, quantity
stock, share, ticker, symbol, equity
cart, basket, checkout
store, shop, branch, venue, office > location, store, shop, merchant
shipment, shipping, delivery, package, parcel, fulfillment
deal, opportunity
lead, prospect
pipeline, funnel
call, meeting, touchpoint > activity, engagement
review, rating, feedback
survey, form, questionnaire, poll, quiz
response, submission, answer, result
song, track, tune, music
podcast, show, episode
artist, band, singer, musician
speaker, headphone, tv, phone, laptop > device
series, show, tv
actor, cast, credit
library, saved, collection
popular, top, trending, best, hot
latest, recent, newest, last, lately, current
previous, earlier, older, past, old > previous, past, history, version
upcoming, next, future, scheduled
server, instance, vm, machine, droplet, host, node, box
virtual machine > vm, instance, server
container, pod
service, application, workload
site, website, application, page
function, lambda, serverless
bucket, blob, object
volume, disk, drive
snapshot, backup, image
region, location, zone, datacenter
domain, dns, zone, hostname
ip, address
port, firewall > firewall, rule, port, security
network, vpc, subnet
https, ssl, tls, certificate > ssl, tls, certificate
cpu, ram, memory, load > metric, statistics, usage, size, type, memory
metric, statistics, analytics, insight, report, usage, performance, traffic
error, exception, failure, crash
crash, broken, outage > issue, bug, incident
monitor, check, probe
ci, pipeline, workflow, build > workflow, run, build, pipeline, check, status, action, job
job, run, execution, task
output, log, stdout
command, shell, script > exec, command, run
branch, tag > reference
main, master, trunk > branch
pull request, merge request > pull, merge
webhook, callback, subscription
plugin, extension, addon, integration, application
setting, configuration, preference, option
variable, environment, secret
flag, feature, toggle
rule, policy, filter
limit, quota
unused, stale, dangling > prune, unused
database, cluster, datastore
name, title, subject
description, summary, bio, about
address, location, place
coordinate, latitude, longitude, gps, geocode
near, nearby, closest, around > nearby, location, radius, search
direction, route, itinerary, trip, journey
weather, forecast, temperature, rain
car, vehicle, truck
hotel, property, accommodation, room, lodging
phone, number, mobile, telephone
language, locale, translation
transcript, transcription, caption, subtitle
speech, voice, audio
recipe, meal, dish, food
game, match, fixture
score, result, standing
news, article, headline
meaning, definition
batch, bulk
`;
