import { once } from 'node:events';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { connect, createSecureServer } from 'node:http2';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { DataFolder } from '../../cli/data/folder.ts';
import { Child } from '../../cli/serve/child.ts';
import { embeddedPostgres } from '../../cli/serve/postgres.ts';
import { embeddedTemporal } from '../../cli/serve/temporal.ts';
import { selfSigned } from './servers.ts';

const UNAUTHENTICATED = 16;
const UNAVAILABLE = 14;

/** Puts TLS and an API key in front of a gRPC server, as Temporal Cloud has them. */
async function guarded(address: string, pem: string, apiKey: string) {
  const server = createSecureServer({ key: pem, cert: pem });
  let session;
  server.on('stream', (stream, headers) => {
    const refuse = (code) => {
      if (stream.destroyed || stream.headersSent) return stream.close();
      stream.respond({ 'content-type': 'application/grpc', 'grpc-status': code }, { endStream: true });
    };
    stream.on('error', () => {});
    if (headers.authorization !== `Bearer ${apiKey}`) return refuse(UNAUTHENTICATED);
    if (!session || session.destroyed || session.closed) session = connect(`http://${address}`).on('error', () => {});
    const onward = session.request({ ...headers, ':scheme': 'http' });
    const trailers = {};
    onward.on('error', () => refuse(UNAVAILABLE));
    onward.on('trailers', (sent) => Object.assign(trailers, sent));
    onward.on('response', (reply) => {
      if (stream.destroyed || stream.closed) return;
      if ('grpc-status' in reply) return stream.respond(reply, { endStream: true });
      stream.respond(reply, { waitForTrailers: true });
      onward.pipe(stream.on('wantTrailers', () => stream.sendTrailers(trailers)));
    });
    stream.on('close', () => onward.close(8)).pipe(onward);
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return server.unref();
}

/** A PostgreSQL and a Temporal that belong to no Graft, with the settings by which one finds them. */
export async function startOutsideServers() {
  const data = new DataFolder(mkdtempSync(join(tmpdir(), 'graft-outside-')));
  const [postgres, temporal] = await Promise.all([embeddedPostgres(data), embeddedTemporal(data, 'production')]);
  const children = [postgres, temporal].map(({ program }) => new Child(program));
  for (const child of children) void child.keepRunning();
  // The worker's TLS library takes no authority's certificate as a server's.
  const pem = selfSigned('localhost', '-addext', 'basicConstraints=critical,CA:FALSE');
  const apiKey = crypto.randomUUID();
  writeFileSync(data.file('ca.pem'), pem);
  const front = await guarded(temporal.address, pem, apiKey);
  return {
    env: {
      DATABASE_URL: postgres.url,
      TEMPORAL_ADDRESS: `localhost:${front.address().port}`,
      TEMPORAL_NAMESPACE: 'production',
      TEMPORAL_API_KEY: apiKey,
      TEMPORAL_TLS_CA: data.file('ca.pem'),
    },
    async stop() {
      await Promise.all(children.map((child) => child.stop()));
      rmSync(data.path, { recursive: true, force: true });
    },
  };
}
