/** The words of particular lines of work, written as in nouns.ts. */
export const tradeWords = `
checkout, till, pay link > checkout, session, link, payment
installment, monthly, yearly, annual, recurring > subscription, recurring, plan, schedule
declined, bounced, rejected > failure, decline, bounce
hold, preauthorize > authorization, capture, hold
write off > uncollectible, void, credit
ledger, bookkeeping, books > journal, ledger, account, transaction
reconcile, match > reconciliation, transaction
budget, allowance, cap > budget, limit
iban, routing, swift > bank, account
beneficiary, payee, recipient, counterparty
direct debit, autopay > mandate, debit
commission, affiliate, referral, referrer
sold out, out of stock, restock, in stock > stock, inventory, quantity, available
sale, markdown, percent > discount, promotion, price
abandoned > cart, checkout
fulfill, pack, dispatch, shipped > fulfillment, shipment, order
return, rma, exchange > return, refund
warehouse, depot, facility, location
brand, manufacturer, vendor
collection, category, department
size, color, option > variant, option
wishlist, watchlist, shortlist > watchlist, wishlist, list, favorite
loyalty, reward, point, perk
outreach, sequence, cadence, drip, nurture, automation, journey
follow up, next step, todo > task, activity, reminder
win, lose, closed > opportunity, deal, stage, status
territory, region, area, zone
dedupe, duplicate, combine > merge, duplicate
enrich, research > lookup, profile, enrichment
sender, from address > sender, identity, domain
dkim, spf, dmarc > domain, authentication, dns, verify
suppress, blocklist, blacklist, denylist, do not contact > suppression, block, unsubscribe
click, open, engagement > click, open, statistics, activity
cc, bcc > recipient
draft, unsent, unpublished
forward, pass on > forward, send
dial, ring, phone > call
voicemail, recording
mute, quiet > mute, notification, snooze
typing > indicator, action, typing
guild, server, community, workspace
subreddit, forum, board > community, category, forum, subreddit
hashtag > tag, search
story, reel, short > media, video, story
album, gallery, playlist, collection, set
lyrics, words > lyric
film, movie, flick
season, episode, chapter
watched, seen, viewed, finished, played > history, watch, progress, played
airing, premiere, coming out > calendar, schedule, upcoming, release
book, novel, title, volume, work
writer, author, poet
player, athlete, roster, squad
league, tournament, competition, championship
table, leaderboard, ranking, standing
odds, bet, wager
ticket, seat, admission, pass
concert, gig, festival, conference > event
restaurant, cafe, bar, shop > place, business, venue, restaurant
map, route, navigation
house, apartment, flat, rental, home > property, listing
patient, client > patient
lab, test > result, observation
resume, cv > candidate, resume, attachment
interview, screening
org chart, reports to > manager, department, hierarchy
benefit, insurance, pension
outage, downtime, incident, alert, problem
acknowledge, on it > acknowledge
escalate, reroute, hand off > escalation, reroute, assign
cover, swap, stand in, take over > override, schedule, shift
maintenance, silence, downtime, mute
trace, span, latency, slow > trace, latency, performance
log, logging, logged > log, event
tail, stream, follow > log, stream
kubernetes, k8s, kube > kubernetes, cluster
replica, copy, worker > replica, node, scale
autoscale, autoscaling > scale, pool
load balancer, lb, proxy, gateway, ingress > balancer, proxy, gateway, ingress
subdomain, cname, mx, txt > record, dns, domain
operating system, os, distro, distribution > image, distribution, os
ubuntu, debian, linux, windows > image, os
postgres, postgresql, mysql, redis, mongo, mongodb, sql > database, query
bandwidth, egress, traffic, transfer
cron, nightly, daily, weekly, hourly, periodic > schedule, cron, recurring
rescue, repair, recovery
power, reboot, boot > power, action
console, terminal, shell, ssh
sso, saml, oidc, oauth > sso, identity, provider, authentication
scope, privilege, right, allowed, entitlement > permission, scope, role
locked out > unlock, reset, password
impersonate, act as > impersonation, token
index, reindex > index, document
embedding, vector
prompt, completion, chat, generate
train, fine tune, finetune > training, tune, model
predict, infer, classify > prediction, inference, classification
dataset, corpus, data
migration, schema, structure
commit, changeset, revision, change
blame, who changed, who wrote > blame, commit, history
cherry pick, rebase > commit, merge, branch
review, lgtm, request changes > review, approve
gist, snippet, paste
release, changelog, version, tag
runner, agent, executor, worker
green, red, failing, flaky > status, check, test, build
coverage, lint, quality > report, analysis, check
epic, story, initiative, feature > issue, epic, story
backlog, kanban > board, issue, card
estimate, points, effort > estimate, point
attach, screenshot > attachment, file, upload
wiki, notebook, space, knowledge base > wiki, space, page, notebook
cell, range, formula > value, range, cell
tab, worksheet > sheet
signer, signatory, signature, esign > recipient, signer, signature, sign
watermark, stamp
zip, unzip, archive > archive, zip
recycle, deleted, trashed > trash, deleted
permalink, slug, address > url, link
seo, keyword, rank
ad, advert, advertisement, campaign, creative
conversion, funnel, retention, cohort
consent, privacy, opt > consent, preference
country, nation, region
holiday, public holiday > holiday, calendar
brief, short, summary
random, surprise, any > random
unique, distinct > unique
exist, taken, available > check, exists, availability
`;
