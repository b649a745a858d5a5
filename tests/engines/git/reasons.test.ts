import { expect, test } from 'vitest';
import { readReason } from '../../../core/git/reasons.ts';

test.each([
  ['Subject', { why: '' }],
  ['Fix: the parser\n', { subject: 'Fix: the parser', why: '' }],
  ['Subject\r\n\r\nOne.\r\n\r\nTwo.\r\n', { why: 'One.\n\nTwo.' }],
  ['Subject\nNo blank line.', { why: 'No blank line.' }],
  ['Subject\n\nSigned-off-by: A\nCo-authored-by: B', { why: '' }],
  ['Subject\n\nNote: prose here.\n\nbug: 12\nBug: 13', { why: 'Note: prose here.', bug: '12, 13' }],
  ['Subject\n\nSee\nhttps://example.com\nForwarded: no', { why: 'See\nhttps://example.com', forwarded: 'no' }],
  [
    'Subject\n\nOrigin: upstream,\n  https://example.com\nApplied-Upstream: 2.0',
    { why: '', origin: 'upstream, https://example.com', appliedUpstream: '2.0' },
  ],
  [`Subject\n\nWhy.\n\nBug: 1\n\n(cherry picked from commit ${'a'.repeat(40)})`, { why: 'Why.', bug: '1' }],
])('the reason in %j', (message, reason) => expect(readReason(message)).toEqual({ subject: 'Subject', ...reason }));
