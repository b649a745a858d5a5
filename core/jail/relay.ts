// Runs inside the jail, alone, around the install step. Installers cannot use a proxy on a unix socket,
// so this offers it on the jail's own loopback.
import { spawn } from 'node:child_process';
import { connect, createServer } from 'node:net';
import { constants } from 'node:os';
import { pipeline } from 'node:stream';

const [socket = '', port, script = ''] = process.argv.slice(2);

createServer({ allowHalfOpen: true, noDelay: true }, (client) => {
  pipeline(client, connect({ path: socket, allowHalfOpen: true }), client, () => {});
}).listen(Number(port), '127.0.0.1', () => {
  spawn('/bin/sh', [script], { stdio: 'inherit' }).on('exit', (code, signal) => {
    process.exit(signal ? 128 + constants.signals[signal] : code);
  });
});
