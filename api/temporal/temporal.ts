import { readFileSync } from 'node:fs';
import { Injectable, type OnApplicationShutdown } from '@nestjs/common';
import { Client, Connection } from '@temporalio/client';
import { messageOf, Refusal } from '../../proto/errors.ts';
import { second } from '../../proto/limits.ts';
import { environment, required } from '../platform/environment.ts';

function authority(file: string): Buffer {
  try {
    return readFileSync(file);
  } catch (error) {
    throw new Refusal('invalid_input', `TEMPORAL_TLS_CA cannot be read (${messageOf(error)}). Name a PEM file.`);
  }
}

/** A server that is starting is worth waiting for; one with the wrong key or certificate is not. */
export function refuseCredentials(error: unknown): never {
  if (messageOf(error).includes('InvalidCertificate')) {
    throw new Refusal(
      'invalid_input',
      "Temporal's certificate is not trusted. Check TEMPORAL_ADDRESS and TEMPORAL_TLS_CA.",
    );
  }
  if (!/does not have (valid authentication|permission)/.test(messageOf(error))) throw error;
  throw new Refusal('invalid_input', 'Temporal refused the connection. Check TEMPORAL_API_KEY and TEMPORAL_NAMESPACE.');
}

export const temporalServer = () => ({
  address: required('TEMPORAL_ADDRESS'),
  apiKey: environment.TEMPORAL_API_KEY,
  tls: environment.TEMPORAL_TLS_CA
    ? { serverRootCACertificate: authority(environment.TEMPORAL_TLS_CA) }
    : environment.TEMPORAL_TLS,
});

/** The connection to Temporal. It opens on first use, so the API serves tool calls while Temporal is away. */
@Injectable()
export class Temporal implements OnApplicationShutdown {
  private readonly connection = Connection.lazy({
    ...temporalServer(),
    channelArgs: { 'grpc.initial_reconnect_backoff_ms': 100, 'grpc.max_reconnect_backoff_ms': 500 },
  });
  readonly client = new Client({ connection: this.connection, namespace: environment.TEMPORAL_NAMESPACE });

  /** Bounds a call, which would otherwise retry for as long as Temporal is away. */
  within<T>(call: (client: Client) => Promise<T>, ms = 20 * second): Promise<T> {
    return this.connection.withDeadline(Date.now() + ms, () => call(this.client));
  }

  onApplicationShutdown(): Promise<void> {
    return this.connection.close();
  }
}
