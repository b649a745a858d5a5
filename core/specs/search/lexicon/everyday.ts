/** Everyday ways of putting things (left of `>`), and the words that APIs use for them. */
export const everydayWords = `
warn, alert, alarm, page > alert, notification, monitor, alarm, incident, trigger
go down, goes down, downtime, uptime, is up > uptime, health, monitor, status, ping, check
back up > backup, snapshot, export
processor, busy, slow, overloaded > cpu, load, metric, performance, usage
type, size, flavor, model > type, size, plan, tier
point > record, dns, target, route
throw out, kick out, boot out, get rid > kick, remove, ban, delete
take off, take out, take away > remove, revoke
troll, spammer, abuser, bot > user, member
offensive, abusive, inappropriate, abuse, harassment > abuse, report, flag, moderation, spam
vote, ballot > poll, vote, survey
group > chat, channel, conversation
admin, administrator > promote, permission, role
poll, consume, incoming, receive, inbound > receive, inbound, incoming, update, message
outgoing, outbound > outbound, send
wait, pending, backlog, queued > pending, queue, count
owe > receivable, payable, debt
reimburse, expense, receipt, mileage > expense, claim, receipt
move, send, wire > transfer
contribute, author > contributor, commit, author
visit, visitor, view, hit, watched, impression > view, traffic, visit, analytics, statistics, session
left, remain, remaining > limit, remaining, balance, quota, usage
vulnerable, cve, insecure, exploit, threat > vulnerability, alert, security, advisory, scan, finding
dependency, library, module > dependency, package
inbox > notification
by hand, manually > dispatch, trigger, manual
hand, give, pass > assign, assignee, transfer, grant
paragraph, heading, section, snippet > block, content, text
subscribe, opt in > subscription, member, subscriber
opt out, unsubscribe, stop get, stop receive > unsubscribe, suppression, subscription, watcher, status
change, happen, modified, edited > history, changelog, change, event, activity, audit, revision
worked, spent, log > worklog, time, timesheet, entry
move, advance, progress, in review, in progress, stage > transition, status, state, stage
duplicate, relate, depend > link, relation
shipped, launched, live > release, publish
notice, banner, announcement, bulletin
am i, logged in, signed in > me, myself, current, authenticated, user
preview, try, dry run, trial, sample > test, preview, validate, simulate
copy, clone, duplicate > replicate
grow, trend, over time > growth, history, statistics, trend
gdpr, forever, permanently, for good > permanent, erase, anonymize, redact, purge
mailing, mailshot > campaign, email
cover, artwork, poster > thumbnail, image, cover, banner
thumbs, dislike, stars > rate, rating
creator, profile, page > channel, account
go live, livestream > live, broadcast, stream
cook, bake, eat, dinner, breakfast > recipe, meal, food
calorie, protein, carb, fat, vitamin > nutrition, nutrient
instead, alternative, replacement, swap > substitute, alternative, replace
go with, match, pair > pairing, match, recommendation
step, guide, how to > instruction, step
gram, cup, ounce, mile, kilometer, celsius, unit > convert, unit, amount
barcode, isbn, upc, ean, gtin
grocery > shopping, product
scrape, pull out, extract, parse, recognize, detect
where > location, tracking, address, position
postage, stamp > label, shipping
courier, carrier, shipper
collect, pick up > pickup, collection
send back, give back > return, refund
top up, recharge, deposit, fund > fund, topup, balance, credit, deposit
payslip, paycheck, paystub > payroll, payslip, pay
day off, sick, off > leave, absence, time
raise, promotion > compensation, salary, employee
joiner, newcomer, starter, recruit > employee, user, member, candidate
fire, offboard, leaver > terminate, deactivate, delete, employee
shift, rota, roster, working > schedule, shift
why, reason, cause, debug, wrong > log, error, detail, status
word, phrase, term, keyword
synonym, thesaurus, antonym > synonym, related, thesaurus
pronounce, sound > pronunciation, audio
speak, read aloud, narrate > speech, voice, audio, synthesize
transcribe, dictate > transcription, transcript, speech
summarize, tldr, overview, digest, recap > summary, overview
mood, tone, feeling, emotion > sentiment
draw, paint, illustrate > image, generate
crop, trim, shrink, compress > resize, transform, compress
shorten, short > link, url, shorten
flight, fly, airline, plane > flight, airport, airline
train, bus, tram, subway, metro > transit, route, line, stop, station, departure
leave, depart, arrive, eta > departure, arrival, time
ride, taxi, cab > ride, trip
drive, walk, cycle, commute, far > route, direction, distance
stay, night, check in > booking, reservation, hotel
hot, cold, sunny, snow, wind, umbrella > weather, forecast, temperature
light, lamp, thermostat, plug, sensor, gadget > device
dim, bright > brightness, level
doctor, physician, clinician, provider, practitioner
medicine, drug, medication, prescription
workout, exercise, run, training > activity, workout
grade, mark, score > grade, score, result
homework, coursework, assignment
exam, test, quiz, assessment
worth, valuation, trading > price, quote, value
portfolio, holding, position, investment
coin, crypto, bitcoin > currency, asset, coin
loan, mortgage, debt, borrow > loan, liability, credit
fraud, suspicious, scam > fraud, risk
identity, kyc, passport > verification, identity
donate, donor, gift, tip > donation, payment
renew, extend, prolong, expire > renew, expiration, extend
trial, billing > subscription, billing
on call, oncall, duty > oncall, schedule, rotation, escalation
helpdesk, support, complaint, inquiry > ticket, conversation, case
faq, help, knowledge, wiki, guide > article, page, wiki, document
chart, graph, plot, panel > dashboard, chart, graph, widget
experiment, rollout, split, variant > experiment, flag, variation, split
login, session, signed > session
whoever, folk, guy, man, woman, kid > user, person, member
boss, manager, supervisor, lead
assistant, secretary, deputy > delegate, assistant
fan, audience, viewer, listener, reader > follower, subscriber, user
mention, tagged > mention, notification
repost, retweet, reblog, boost, reshare
later, saved, reading list > bookmark, save, favorite
pin, sticky, highlight, feature
nickname, handle, username, alias
birthday, age > birth, date, profile
home, street, zip, postcode, postal, city > address, postal, location
timezone, zone, clock > timezone, time, zone
redirect, forward, route > redirect, forward, route, rule
cache, cdn > cache, purge, invalidation
artifact, binary, bundle > artifact, asset, file, package
source, code > code, repository, content
sandbox, staging, production, prod > environment
seat, license, entitlement
many, count, tally > count, total, statistics, summary
big, large, small > size, usage
join, enter > add, invite
`;
