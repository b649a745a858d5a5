/** Verbs that say no more than the method does. */
export const plainVerbs = {
  read: `get, list, receive, show, fetch, retrieve, read, view, see, display, return, look up, lookup, describe, inspect, browse,
    enumerate, obtain, give me, show me, tell me, look at, pull up, grab`,
  create: 'create, add, make, insert, new',
  update: 'update, edit, modify, change, patch, amend, alter',
  delete: 'delete, remove, destroy, erase, get rid',
};

/** Verbs that are often, but not always, just another word for the plain one: "set up a webhook". */
export const nearlyPlainVerbs = {
  read: 'find, query, check, look for, find out, load, tail',
  create: 'post, set up, setup, spin up, provision, generate, define, write, compose, place, file',
  update: 'set, rename, configure',
};

/** Verbs with a meaning of their own, by what an API most likely does for them. `act` is any change. */
export const ownVerbs = {
  read: `search, find, query, check, count, download, export, compare, look, look for, find out, suggest, recommend, locate,
    filter, preview, summarize, tail, audit, load, know, discover, explore, identify, determine, estimate, geocode`,
  create: `send, post, open, file, submit, upload, write, compose, draft, register, invite, schedule, book, reserve, order,
    place, buy, purchase, charge, pay, bill, issue, raise, report, log, record, generate, provision, launch, spin up, set up,
    setup, sign up, enroll, subscribe, comment, reply, respond, answer, tell, notify, remind, text, email, message, dm, call,
    ask, request, share, grant, give, let, allow, import, fork, clone, copy, duplicate, refund, transfer, onboard, hire,
    define, leave, attach, append, save, store, tweet, announce, react, rate, vote, take, jot, note, capture, trigger,
    build, deploy, ship, release, cut, mint, declare, enter, put, plan, arrange, host, kick off, clock in, top up,
    warn, alert, back up`,
  update: `set, rename, mark, move, fix, correct, adjust, replace, overwrite, close, reopen, resolve, complete, finish, assign,
    reassign, reschedule, postpone, delay, extend, bump, increase, decrease, reduce, lower, scale, resize, upgrade, downgrade,
    switch, toggle, turn, configure, customize, rewrite, revise, reorder, prioritize, promote, demote, archive, unarchive,
    deactivate, activate, hide, unhide, swap, tweak, accept, decline, rsvp, upsert, recategorize, retitle, snooze`,
  delete: `cancel, revoke, drop, purge, wipe, clear, discard, trash, terminate, uninstall, unsubscribe, kick, unassign,
    unfollow, unlike, unstar, unpin, unblock, unmute, unlink, detach, disconnect, deregister, unregister, withdraw, empty,
    prune, clean, clean up, tear down, take down, take off, throw away, call off, dismiss, forget, unshare, retract, evict,
    flush, throw out, kick out, take out, take away, opt out, offboard`,
  act: `merge, land, approve, reject, start, stop, restart, reboot, pause, resume, play, skip, run, rerun, retry, execute,
    enable, disable, lock, unlock, block, ban, suspend, mute, follow, like, star, pin, watch, join, publish, unpublish,
    verify, validate, confirm, test, sync, refresh, reset, restore, recover, revert, rollback, roll back, undo, void,
    finalize, connect, link, install, apply, convert, translate, calculate, push, pull, kill, end, shut, shutdown, tag,
    label, flag, bookmark, favorite, sign, redeem, renew, rotate, acknowledge, escalate, fulfill, migrate, dispatch,
    turn on, turn off, log in, log out, login, logout, authorize, authenticate, scan, print, keep, protect, abort,
    forward, hang up, hand, restrict, prevent, convert, rebuild, reinstall, resend, reactivate, silence, freeze, boot,
    route, reroute, redirect, point, bind, mount, encrypt, decrypt, moderate, claim, redo, replay, wake, hold, throw, bring`,
};

/** `a, b` lists words that can stand for each other; `a, b > c, d` says that an API may call a or b by c or d. */
export const relatedVerbs = `
search, find, query, lookup, filter
look for, look up, locate, discover > search, find, query
send, post, submit, deliver, dispatch
tell, announce, notify, inform, ping, say > message, send, post, notification, comment
say, discuss, talk > message, history, comment
reply, respond, answer > reply, comment, message, post, send
write, compose, jot > post, draft, note
upload > file, attachment, content, import, media, asset
download > content, export, file, archive, raw, attachment
copy, duplicate, clone, fork
rename, retitle > name, title
move > transfer, parent, position
close, resolve, complete, finish > close, complete, resolve, state, status
done, finished > complete, close, resolve, status
reopen > open, state, status
mark > status, state, modify, flag
assign, reassign, hand over, delegate > assignee, assign, owner
reschedule, postpone, delay, push back > start, time, date, schedule, due
schedule, book, reserve, arrange > event, booking, appointment, meeting, reservation, schedule
cancel, abort, void, terminate, call off
stop, halt, end, kill, terminate, pause
start, begin, launch, run, trigger, kick off > start, run, trigger, dispatch, execute, launch
run, execute, exec, invoke
restart, reboot, reset
rerun, retry, redo, resend, rebuild > rerun, retry, run, build, trigger
reinstall > rebuild, install, reset
resume, continue, unpause, play
skip > next
turn on, switch on, power on, boot > enable, activate, start, poweron, set
turn off, switch off, shut down, power off, shut > disable, deactivate, stop, shutdown, poweroff, end
turn up, turn down, louder, quieter > volume, level
enable, activate, reactivate
disable, deactivate, suspend
deactivate, activate > status, active
ban, block, suspend, silence, blacklist, blocklist, deny
unblock, unban > activate, block, allow
allow, permit, whitelist, allowlist
mute, silence, snooze
lock, freeze, protect
prevent, forbid, restrict, stop from > protection, restriction, block, rule, lock
approve, accept, confirm, sign off > approve, accept, confirm, review
reject, decline, deny, refuse, dismiss
rsvp, accept, decline > response, attendee
look over, review > review, reviewer
ask > request
land, combine, squash > merge
restore, recover, undelete, untrash, get back, bring back, undo
revert, rollback, roll back, go back, undo > revert, rollback, restore, version, previous
archive, hide
trash, bin, discard, throw away > trash, delete
clean, clean up, purge, prune, clear, wipe, empty, flush
kick, evict, expel > remove, kick, member
leave, quit, exit
share, give access, grant, let, allow > share, permission, collaborator, access, acl, invite, delegate, grant
revoke, unshare > permission, access, revoke
invite > invitation, member, collaborator, user
join > member
sign up, register, enroll > register, registrant, subscribe, subscription, signup, user
onboard, hire > user, employee, member
subscribe, follow, watch
notified, notify, loop, alerted > webhook, subscription, follower, watch, notification, subscriber
like, favorite, star, save, bookmark
like, upvote, thumbs, react, emoji > reaction, vote, like
rate > rating, review
publish, release, push, deploy, ship, go live
buy, purchase, order > order, purchase, transaction, checkout, provision
charge, pay, bill > payment, charge, invoice
refund, reimburse, money back, pay back > refund, reversal, credit
spend, cost, expense > transaction, expense, usage, price, cost, billing
owe, due, outstanding, unpaid, overdue > invoice, balance, due
withdraw, cash out, pay out > payout, withdrawal, transfer
sell > order, sale, listing
log in, sign in, login, authenticate > login, session, token, auth, authenticated
log out, sign out, logout > logout, session, revoke
verify, validate, check, test, confirm
scale, resize, upgrade, downgrade, grow, enlarge, bigger > resize, scale, size, type, replica, plan
increase, raise, bump, decrease, lower, reduce > set, value, amount, adjust
import, migrate, ingest
sync, synchronize, refresh, mirror
attach, link, connect, associate, mount, bind
detach, unlink, disconnect, unmount
switch > transfer, change
suggest, recommend, similar, related > recommendation, suggestion, related, similar
compare, diff, difference
count, many, number, total
convert, transform, exchange
calculate, compute, estimate, quote
listen, hear > play, playback, track
attend, show up > participant, attendee, attendance, absentee
hang up > call, end, complete
clock in, clock out > shift, timesheet, time
remind > reminder
track, trace > tracking, status
ship > shipment, fulfillment, label
fix, correct > update, edit
report, file, raise > issue, ticket, incident
acknowledge, ack
rotate, regenerate, renew, refresh, reset
reorder, sort, rearrange > order, position, move
categorize, recategorize, classify > category, label
pass, succeed, fail, work > status, state, result, conclusion
forget, lose, lost > reset, forget
encrypt, secure > encryption, ssl, key
`;
