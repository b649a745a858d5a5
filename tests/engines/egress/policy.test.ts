import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { refusalFor, targetOf } from '../../../core/egress/policy.ts';

const judge = (url: string, addresses: string[], allowedHosts: string[] = [], ownPorts: number[] = []) =>
  refusalFor({ allowedHosts, ownPorts }, targetOf(new URL(url)), addresses);
const PUBLIC = '93.184.215.14';

test.each([
  ...['10.0.0.1', '172.16.0.1', '192.168.1.1', '100.64.0.1', '169.254.169.254', '127.0.0.2', '0.0.0.0', '0.1.2.3'],
  ...['198.18.0.1', '224.0.0.1', '255.255.255.255', '::', '::1', 'fe80::1%eth0', 'fd00::1', 'fec0::1', 'ff02::1'],
  ...['::ffff:10.0.0.1', '::ffff:7f00:1', '::7f00:1', '64:ff9b::a00:1', '64:ff9b:1::1', '2002:a00:1::', '2001::1'],
])('a name that resolves to %s is refused, even beside a public address', (address) => {
  expect(judge('https://api.example', [PUBLIC, address])).toMatchObject({
    code: 'address_refused',
    details: { allowHost: 'api.example:443' },
  });
});

test.each([PUBLIC, '2606:2800:21f:cb07::1', `::ffff:${PUBLIC}`, `64:ff9b::${PUBLIC}`])('%s is public', (address) => {
  expect(judge('https://api.example', [address])).toBeUndefined();
});

test('an IPv4 address is judged the same inside an IPv6 one', () => {
  const refused = (address: string) => judge('https://api.example', [address]) !== undefined;
  fc.assert(
    fc.property(fc.ipV4(), fc.constantFrom('::ffff:', '64:ff9b::'), (ip, wrap) => refused(wrap + ip) === refused(ip)),
    { seed: 1 },
  );
});

test('plain http is for allowed hosts only', () => {
  expect(judge('http://api.example', [PUBLIC])?.message).toContain('plain http');
  expect(judge('http://api.example', [PUBLIC], ['api.example'])).toBeUndefined();
});

test('an allowance opens its own host, and its own port if it names one', () => {
  expect(judge('https://git.corp:8443', ['10.0.0.1'], ['git.corp'])).toBeUndefined();
  expect(judge('https://git.corp:8443', ['10.0.0.1'], ['git.corp:443'])).toBeDefined();
  expect(judge('https://a.git.corp', ['10.0.0.1'], ['git.corp'])).toBeDefined();
});

test("this machine opens one port at a time, and never one of Graft's", () => {
  expect(judge('http://localhost:8080', ['127.0.0.1'], ['localhost'])).toBeDefined();
  expect(judge('http://localhost:8080', ['127.0.0.1'], ['localhost:8080'])).toBeUndefined();
  expect(judge('http://alias:5432', ['0.0.0.0'], ['alias:5432'], [5432])).toMatchObject({ details: {} });
  expect(judge('https://db.corp:5432', ['10.0.0.1'], ['db.corp'], [5432])).toBeUndefined();
});

test.each(['file:///etc/hosts', 'ftp://api.example', 'ws://api.example'])('%s is not followed', (url) => {
  expect(() => targetOf(new URL(url))).toThrow('Use an https address');
});
