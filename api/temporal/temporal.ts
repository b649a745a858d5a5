import { Injectable, type OnApplicationShutdown } from '@nestjs/common';
import { Client, Connection } from '@temporalio/client';
import { second } from '../../proto/limits.ts';
import { environment, required } from '../platform/environment.ts';

export const temporalServer = () => ({
  address: required('TEMPORAL_ADDRESS'),
  apiKey: environment.TEMPORAL_API_KEY,
  tls: environment.TEMPORAL_TLS,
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
